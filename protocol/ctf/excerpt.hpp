#pragma once

// How a trace that was cut from another says what it stands for, in a comment of its metadata:
//
//   // ringtail: cut BEGIN END DETAIL_BEGIN DETAIL_END IS_CHOICE FLAW

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ringtail {

/// Times are nanoseconds by the trace's own clock, without any correction.
struct Excerpt {
  static constexpr std::string_view kOpening = "\n// ringtail: cut ";

  /// The range that was asked for. Events outside it are only there to explain those inside.
  std::int64_t begin = INT64_MIN;
  std::int64_t end = INT64_MAX;
  /// The wider range in which it has every span and every step of the scheduler.
  std::int64_t detail_begin = INT64_MIN;
  std::int64_t detail_end = INT64_MAX;
  /// Patterns or a filter have left events out, even there.
  bool is_choice = false;
  /// Why the original was incomplete; empty if it was not.
  std::string flaw;

  std::string line() const {
    std::string text;
    for (const std::int64_t number :
         {begin, end, detail_begin, detail_end, std::int64_t{is_choice}}) {
      text += std::to_string(number) + ' ';
    }
    text += flaw;
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
    return std::string(kOpening) + text + '\n';
  }

  /// It is the last line of `metadata`, which is without its mark and seal.
  static std::optional<Excerpt> find_in(std::string_view metadata) {
    if (!metadata.ends_with('\n')) {
      return std::nullopt;
    }
    const std::size_t at = metadata.rfind('\n', metadata.size() - 2);
    if (at == std::string_view::npos || !metadata.substr(at).starts_with(kOpening)) {
      return std::nullopt;
    }
    Excerpt found;
    std::int64_t is_choice = 0;
    std::string_view rest = metadata.substr(at + kOpening.size());
    for (std::int64_t* number :
         {&found.begin, &found.end, &found.detail_begin, &found.detail_end, &is_choice}) {
      std::from_chars(rest.begin(), rest.end(), *number);
      rest.remove_prefix(rest.find(' ') + 1);
    }
    found.is_choice = is_choice != 0;
    found.flaw = rest.substr(0, rest.size() - 1);
    return found.line() == metadata.substr(at) ? std::optional(found) : std::nullopt;
  }
};

}  // namespace ringtail
