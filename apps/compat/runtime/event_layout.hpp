#pragma once

#include <lttng/ust-events.h>
#include <ringtail/abi.h>

#include <cstdint>
#include <list>
#include <string>
#include <vector>

#include "protocol/wire/result.hpp"

namespace ringtail::ust_runtime {

/// One value that a probe hands over. ringtail_shape says what is staged for it.
struct Step {
  enum Kind : std::uint8_t {
    scalar,
    /// That of the sequence which follows. libringtail records its own.
    length,
    string,
    array,
    sequence,
    /// An array of text, which is recorded as a string.
    text_array,
    text_sequence,
  };

  /// Whether a count is staged after the pointer.
  bool has_count() const { return kind == sequence || kind == text_array || kind == text_sequence; }

  std::uint16_t staged_size() const {
    return kind == scalar ? size : sizeof(void*) + (has_count() ? sizeof(std::size_t) : 0);
  }

  Kind kind = scalar;
  /// Of a scalar, or of one element.
  std::uint8_t size = 0;
};

/// A field that only filters see. A probe gives those apart, in a block that holds all its fields.
struct HiddenField {
  Step step;
  std::uint16_t offset_in_block = 0;
};

/// One event of a provider, in libringtail's terms. It refers to the provider's texts.
struct EventLayout {
  /// "provider:event".
  std::string name;
  const lttng_ust_tracepoint_class* event_class = nullptr;
  std::uint8_t level = RINGTAIL_DEBUG_LINE;
  const char* model_uri = nullptr;
  /// The hidden ones come last.
  std::vector<ringtail_field> fields;
  /// What `fields` point to.
  std::list<std::vector<ringtail_label>> labels;
  /// What the probe writes, in order, but for strings, which have a call of their own.
  std::vector<Step> steps;
  std::vector<HiddenField> hidden;
  /// The bytes that are staged without the hidden fields, and with them.
  std::uint16_t written_size = 0;
  std::uint16_t staged_size = 0;
};

/// Fails, saying why, if the event has a field that Ringtail cannot record.
Result<EventLayout> layout_of(const lttng_ust_event_desc& event);

/// Such as "shop:order".
inline std::string full_name(const char* provider, const char* event) {
  return std::string(provider).append(":").append(event);
}

}  // namespace ringtail::ust_runtime
