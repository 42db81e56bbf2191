#pragma once

// Values in babeltrace2's notation.

#include "apps/analysis/text/text_buffer.hpp"
#include "protocol/ctf/reader/event.hpp"

namespace ringtail::analysis {

void append_value_text(TextBuffer& out, const reader::Value& value, bool for_terminal);

/// The labels that an enumeration's value has, unescaped and joined by '|'.
void append_labels(TextBuffer& out, const reader::Value& value);

/// An event's payload as "id = 7, item = "tea"", cut to about 200 bytes.
void append_payload_text(TextBuffer& out, const reader::Event& event);

}  // namespace ringtail::analysis
