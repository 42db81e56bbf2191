#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "protocol/ctf/seal.hpp"

namespace ringtail::reader {

/// Why a trace may lack events that it does not count as lost.
struct Shortcoming {
  /// The trace's directory.
  std::string path;
  std::string reason;
  /// Nothing is known to be wrong: its session has yet to finish it.
  bool is_being_written = false;
  /// Its writer has gone without a word, and so may yet come back.
  bool is_unsealed = false;
};

/// Holds the seal of the trace in `directory` against the size of its stream files. Nothing if the
/// trace is whole, or its writer does not say.
std::optional<Shortcoming> check_seal(const std::string& directory, const MarkedMetadata& metadata,
                                      std::uint64_t stream_bytes);

}  // namespace ringtail::reader
