#include "protocol/rules/pattern.hpp"

#include <algorithm>

namespace ringtail {

bool glob_match(std::string_view pattern, std::string_view text) noexcept {
  // Only the latest star is ever retried: it can absorb whatever an earlier one could.
  std::size_t after_star = std::string_view::npos;
  std::size_t retry_from = 0;
  std::size_t at = 0;
  for (std::size_t position = 0; position < text.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = ++at;
      retry_from = position;
      if (at == pattern.size()) {
        return true;
      }
      continue;
    }
    const std::size_t literal = at + 1 < pattern.size() && pattern[at] == '\\' ? at + 1 : at;
    if (literal < pattern.size() && pattern[literal] == text[position]) {
      at = literal + 1;
      ++position;
    } else if (after_star != std::string_view::npos) {
      at = after_star;
      position = ++retry_from;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

std::size_t find_wildcard(std::string_view pattern) noexcept {
  for (std::size_t at = 0; at < pattern.size(); at += pattern[at] == '\\' ? 2 : 1) {
    if (pattern[at] == '*') {
      return at;
    }
  }
  return std::string_view::npos;
}

std::string without_repeated_stars(std::string_view pattern) {
  std::string result;
  for (std::size_t star = 0; (star = find_wildcard(pattern)) != std::string_view::npos;) {
    result += pattern.substr(0, star + 1);
    pattern.remove_prefix(std::min(pattern.find_first_not_of('*', star), pattern.size()));
  }
  return result += pattern;
}

}  // namespace ringtail
