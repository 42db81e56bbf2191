#pragma once

#include <utf8cpp/utf8.h>

#include <cstdint>
#include <string_view>

namespace ringtail {

struct Utf8Character {
  std::uint32_t code = 0;
  /// In bytes. What is not valid is taken one byte at a time.
  std::uint8_t length = 1;
  bool is_valid = false;

  /// Whether a terminal would show it rather than obey it.
  bool is_printable() const { return is_valid && code >= 0x20 && (code < 0x7f || code >= 0xa0); }
};

/// `text` must not be empty.
inline Utf8Character first_character(std::string_view text) {
  if (const auto lead = static_cast<unsigned char>(text.front()); lead < 0x80) {
    return {lead, 1, true};
  }
  text = text.substr(0, 4);
  auto next = text.begin();
  if (utf8::find_invalid(next, text.end()) == next) {
    return {};
  }
  const std::uint32_t code = utf8::unchecked::next(next);
  return {code, static_cast<std::uint8_t>(next - text.begin()), true};
}

}  // namespace ringtail
