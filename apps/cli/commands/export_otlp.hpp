#pragma once

// The part of `export` that is OpenTelemetry's protocol.

#include <optional>
#include <string>

#include "apps/cli/invocation/invocation.hpp"

namespace ringtail::cli {

/// --endpoint, and those that go with it.
FlagTable endpoint_flags();

/// Whether the flags or the name of `file` ask for OTLP. Fails if they do not go together.
Result<bool> wants_otlp(const Flags& flags, const std::optional<std::string>& file);

/// No `file` means the endpoint, or else standard output.
Result<> export_otlp(Invocation& call, const std::optional<std::string>& file);

}  // namespace ringtail::cli
