#pragma once

// The probes and functions that a rule names. Where there are none, the error has the nearest name.

#include "protocol/session/probe_spec.hpp"
#include "shm/probes/call_path.hpp"

namespace ringtail::probes {

struct MatchedProbe {
  std::shared_ptr<ProbedFile> file;
  const UsdtNote* note = nullptr;
};

/// One for each site.
Result<std::vector<MatchedProbe>> match_probes(const Rule& rule, const ProbeSpec& spec,
                                               const ProbedFiles& files);

struct MatchedFunction {
  CodePlace place;
  std::string name;
};

/// One for each address.
Result<std::vector<MatchedFunction>> match_functions(const Rule& rule, const ProbeSpec& spec,
                                                     const ProbedFiles& files);

/// Whether a rule for calls selects their events with this suffix. Its pattern may name just one.
bool selects_edge(const Rule& rule, const ProbeSpec& spec, std::string_view suffix);

}  // namespace ringtail::probes
