#pragma once

#include <lttng/ust-events.h>
#include <ringtail/abi.h>

#include <cstdint>
#include <list>
#include <string>
#include <vector>

#include "protocol/wire/result.hpp"

namespace ringtail::ust_runtime {

/// One value that a probe hands over, and where libringtail expects it; see ringtail_shape.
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

  Kind kind = scalar;
  /// Of a scalar, or of one element.
  std::uint8_t size = 0;
  /// In the staged bytes.
  std::uint16_t offset = 0;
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
  std::vector<ringtail_field> fields;
  /// What `fields` point to.
  std::list<std::vector<ringtail_label>> labels;
  /// In the order in which the probe writes.
  std::vector<Step> written;
  std::vector<HiddenField> hidden;
  std::uint16_t staged_size = 0;
};

/// Fails, saying why, if the event has a field that Ringtail cannot record.
Result<EventLayout> layout_of(const lttng_ust_event_desc& event);

/// Such as "shop:order".
inline std::string full_name(const char* provider, const char* event) {
  return std::string(provider).append(":").append(event);
}

}  // namespace ringtail::ust_runtime
