#pragma once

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
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) {
    return {lead, 1, true};
  }
  const std::uint8_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) {
    return {};
  }
  std::uint32_t code = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) {
      return {};
    }
    code = code << 6 | (next & 0x3f);
  }
  const std::uint32_t least = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= least && code <= 0x10ffff && !is_surrogate ? Utf8Character{code, length, true}
                                                            : Utf8Character{};
}

}  // namespace ringtail
