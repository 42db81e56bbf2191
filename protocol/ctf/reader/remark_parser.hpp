#pragma once

#include <string_view>

#include "protocol/ctf/trace_schema.hpp"

namespace ringtail::reader {

/// Adds what the remarks in `text` say to the `schema` made from it. Since they are comments, one
/// that makes no sense is passed over.
void parse_remarks(std::string_view text, ctf::TraceSchema& schema);

}  // namespace ringtail::reader
