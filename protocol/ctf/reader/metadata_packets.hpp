#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "protocol/ctf/reader/fault.hpp"

namespace ringtail::reader {

struct UnpackedMetadata {
  /// As far as it could be read.
  std::string text;
  std::optional<Fault> fault;
};

/// The text in a packetized metadata file; nothing if the file is not packetized.
std::optional<UnpackedMetadata> unpack_metadata(std::string_view file);

}  // namespace ringtail::reader
