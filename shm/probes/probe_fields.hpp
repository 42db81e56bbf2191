#pragma once

// What a field of a rule's list is at one probe or function.

#include "protocol/session/probe_spec.hpp"
#include "shm/probes/signature.hpp"

namespace ringtail::probes {

struct CapturedField {
  FieldSchema schema;
  Capture capture;
};

/// Both fail with `not_found` if there is no such argument.
Result<CapturedField> field_of_probe(const ProbeField& field, ProbedFile& file,
                                     const UsdtNote& note);
Result<CapturedField> field_of_function(const ProbeField& field, const Signature& signature);

}  // namespace ringtail::probes
