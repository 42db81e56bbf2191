#pragma once

// Marks stored traces as unfinished or whole; protocol/ctf/seal.hpp has the format.

#include <string>
#include <string_view>

#include "protocol/wire/result.hpp"

namespace ringtail::sinks {

/// Replaces the metadata file at `path` with `text`, marked as unfinished. One that already has
/// that text is left as it is, with its seal.
Result<> store_metadata(const std::string& path, std::string_view text);

/// Seals the traces of the output, chunk or snapshot at `directory`. `flaw` is as in Seal.
Result<> seal_traces(const std::string& directory, const std::string& flaw);

Result<> unseal_traces(const std::string& directory);

}  // namespace ringtail::sinks
