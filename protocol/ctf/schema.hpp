#pragma once

// What an event type looks like, as a program declares it and a trace describes it.

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/ctf/log_level.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail {

inline constexpr std::size_t kMaxEventNameLength = 255;
inline constexpr std::size_t kMaxFieldNameLength = 255;
inline constexpr std::size_t kMaxFields = 128;
inline constexpr std::size_t kMaxLabels = 4096;
inline constexpr std::size_t kMaxLabelLength = 1024;
inline constexpr std::uint32_t kMaxArrayLength = 1 << 28;

/// How many values a field holds. In a record, a string ends with a zero byte and a sequence is
/// preceded by its 32-bit count, which readers see as the field `_NAME_length`.
enum class Shape : std::uint8_t { scalar, string, array, sequence };
RINGTAIL_WIRE_ENUM(Shape, sequence)

enum class ValueType : std::uint8_t { signed_integer, unsigned_integer, floating, boolean };
RINGTAIL_WIRE_ENUM(ValueType, boolean)

enum class Display : std::uint8_t { decimal, hex, text };
RINGTAIL_WIRE_ENUM(Display, text)

/// Names the values from `first` to `last`, which hold a signed field's values sign-extended.
struct Label {
  std::string name;
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  RINGTAIL_WIRE(name, first, last)
  bool operator==(const Label&) const = default;
};

struct FieldSchema {
  std::string name;
  Shape shape = Shape::scalar;
  /// `type` and `size` (in bytes) describe one element; a string's are unsigned and 1.
  ValueType type = ValueType::unsigned_integer;
  std::uint8_t size = 1;
  Display display = Display::decimal;
  /// The elements of an array.
  std::uint32_t length = 0;
  bool big_endian = false;
  /// Filters and probes see the field; the trace does not.
  bool filter_only = false;
  std::vector<Label> labels;
  RINGTAIL_WIRE(name, shape, type, size, display, length, big_endian, filter_only, labels)
  bool operator==(const FieldSchema&) const = default;
};

/// Call sites whose schemas are equal are one event type.
struct EventSchema {
  /// "provider:event".
  std::string name;
  LogLevel level = kDefaultLogLevel;
  std::vector<FieldSchema> fields;
  std::string model_uri;
  RINGTAIL_WIRE(name, level, fields, model_uri)
  bool operator==(const EventSchema&) const = default;
};

/// Checks sizes, limits and combinations. Names may hold any bytes: the metadata writer escapes.
Result<> validate(const EventSchema& untrusted);

/// A field's type for people, such as "int32", "string" or "uint8[] (hex)".
std::string describe_type(const FieldSchema& field);

}  // namespace ringtail
