#pragma once

#include <string>
#include <string_view>

namespace ringtail {

/// Whether `pattern` matches all of `text`. `*` matches any run of characters, and a backslash
/// makes the next character stand for itself. Time is at most the product of the two lengths.
bool glob_match(std::string_view pattern, std::string_view text) noexcept;

/// Where the first `*` that is not escaped is, or npos.
std::size_t find_wildcard(std::string_view pattern) noexcept;

/// The same pattern, with one `*` for each run of them.
std::string without_repeated_stars(std::string_view pattern);

}  // namespace ringtail
