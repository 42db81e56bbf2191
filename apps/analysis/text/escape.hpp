#pragma once

// Strings from a trace hold any bytes. Each of these keeps them mere text in one kind of output.

#include <string>
#include <string_view>

#include "apps/analysis/text/text_buffer.hpp"

namespace ringtail::analysis {

/// In quotes with C's escapes, as babeltrace2 prints it. Bytes above 127 pass unchanged, except
/// that a terminal is given only those that are printable UTF-8.
void append_quoted(TextBuffer& out, std::string_view text, bool for_terminal);

/// With \xNN for control characters and for bytes that are not UTF-8.
void append_printable(TextBuffer& out, std::string_view text);
std::string printable_text(std::string_view text);

/// With U+FFFD for each byte that is not UTF-8.
std::string with_invalid_bytes_replaced(std::string_view text);

/// A JSON string that is valid UTF-8 and has no control character and no '<', so that it is safe
/// on a terminal and inside a script element too. Not nlohmann's, since this runs for every string
/// of every event: for 32 plain bytes it takes 280 instructions, and `dump` 2,900.
void append_json_string(TextBuffer& out, std::string_view text);

/// A CSV cell, quoted if need be. One that a spreadsheet would run as a formula gets a leading
/// apostrophe. Tabs and line ends are kept, and the rest is as for `append_printable`.
void append_csv_cell(TextBuffer& out, std::string_view text);

}  // namespace ringtail::analysis
