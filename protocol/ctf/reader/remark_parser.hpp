#pragma once

#include <string_view>

#include "protocol/ctf/reader/metadata.hpp"

namespace ringtail::reader {

/// Adds what the remarks in `text` say to the bound `metadata` made from it. Since they are
/// comments, one that makes no sense is passed over.
void apply_remarks(std::string_view text, Metadata& metadata);

}  // namespace ringtail::reader
