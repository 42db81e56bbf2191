#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/ctf/reader/value.hpp"

namespace ringtail::analysis::otlp {

/// The encoded attributes of one message, each with a key of its own.
class Attributes {
 public:
  /// What would take more is dropped, so that no span is too large for a request.
  static constexpr std::size_t kMostBytes = 256 << 10;

  /// `field` is their number in that message.
  explicit Attributes(unsigned field) : field_(field) {}

  void clear();
  bool has(std::string_view key) const;

  void add_text(std::string_view key, std::string_view text);
  void add_number(std::string_view key, std::int64_t number);
  /// An enumeration also gets KEY_label.
  void add(std::string_view key, const reader::Value& value);

  const std::string& bytes() const { return bytes_; }
  std::uint32_t dropped() const { return dropped_; }

 private:
  template <class WriteValue>
  void add_with(std::string_view key, WriteValue write_value);

  unsigned field_;
  std::string bytes_;
  std::vector<std::string> keys_;
  std::uint32_t dropped_ = 0;
};

}  // namespace ringtail::analysis::otlp
