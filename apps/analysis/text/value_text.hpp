#pragma once

// Values in babeltrace2's notation.

#include "apps/analysis/text/text_buffer.hpp"
#include "protocol/ctf/reader/event.hpp"

namespace ringtail::analysis {

void append_value_text(TextBuffer& out, const reader::Value& value, bool for_terminal);

/// The labels that an enumeration's value has, unescaped and joined by '|'.
void append_labels(TextBuffer& out, const reader::Value& value);

/// Whether a field is in the payload, and is not part of the call stack that may end that.
bool is_own_field(const reader::Field& field);

/// An event's own fields as "id = 7, item = "tea"", cut to about 200 bytes.
void append_payload_text(TextBuffer& out, const reader::Event& event);

}  // namespace ringtail::analysis
