#pragma once

#include <string>
#include <string_view>

namespace ringtail::ust {

/// The argument list without what C and C++ spell differently.
inline std::string canonical_signature(std::string_view signature) {
  std::string text(signature);
  std::erase(text, ' ');
  for (std::size_t at = 0; (at = text.find("_Bool", at)) != std::string::npos;) {
    text.replace(at, 2, "b");
  }
  return text;
}

/// Whether a probe with the one argument list may be called with the other.
inline bool are_same_signature(std::string_view one, std::string_view other) {
  return one == other || canonical_signature(one) == canonical_signature(other);
}

}  // namespace ringtail::ust
