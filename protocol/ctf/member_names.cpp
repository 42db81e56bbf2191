#include "protocol/ctf/member_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "protocol/wire/utf8.hpp"

namespace ringtail {
namespace {

bool is_ascii_letter(std::uint32_t code) { return (code | 0x20) >= 'a' && (code | 0x20) <= 'z'; }

bool is_keyword(std::string_view word) {
  constexpr auto kKeywords = std::to_array<std::string_view>(
      {"align", "callsite", "char",    "clock",    "const",          "double",   "enum",
       "env",   "event",    "float",   "int",      "floating_point", "integer",  "long",
       "short", "signed",   "stream",  "string",   "struct",         "trace",    "typealias",
       "void",  "typedef",  "variant", "unsigned", "_Bool",          "_Complex", "_Imaginary"});
  return std::ranges::find(kKeywords, word) != kKeywords.end();
}

/// Other ASCII becomes an underscore, and the rest such as "_u00e9".
std::string in_word_characters(std::string_view name) {
  std::string word;
  while (!name.empty()) {
    const Utf8Character next = first_character(name);
    if (next.code >= 0x80) {
      word += fmt::format("_u{:04x}", next.code);
    } else {
      const bool is_digit = next.code >= '0' && next.code <= '9';
      word += is_digit || is_ascii_letter(next.code) ? name.front() : '_';
    }
    name.remove_prefix(next.length);
  }
  return word;
}

}  // namespace

MemberNames::Name MemberNames::take(const std::string& wanted) {
  return given_.contains(wanted) ? make_up(wanted) : spell(wanted);
}

MemberNames::Name MemberNames::make_up(const std::string& wanted) {
  std::string name = wanted;
  for (int copy = 2; given_.contains(name) || reserved_.contains(name); ++copy) {
    name = fmt::format("{}_{}", wanted, copy);
  }
  return spell(name);
}

MemberNames::Name MemberNames::spell(std::string name) {
  given_.insert(name);
  const std::string base = in_word_characters(name);
  std::string shown = base;
  for (int copy = 2;; shown = fmt::format("{}_{}", base, copy++)) {
    if (shown_.contains(shown) || (shown != name && reserved_.contains(shown))) {
      continue;
    }
    // babeltrace2 compares a new name as it is written with the earlier ones as they are shown.
    const bool takes_underscore = !is_keyword("_" + shown) && !shown_.contains("_" + shown);
    // The preamble's names for types end in "_t".
    if (takes_underscore ||
        (is_ascii_letter(shown.front()) && !is_keyword(shown) && !shown.ends_with("_t"))) {
      shown_.insert(shown);
      return {takes_underscore ? "_" + shown : shown, std::move(name)};
    }
  }
}

}  // namespace ringtail
