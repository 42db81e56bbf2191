#pragma once

// How a stored trace says whether it is whole. Whoever stores it ends its metadata with a mark, and
// adds a seal once the trace is finished. Both are comments, which other readers pass over:
//
//   // ringtail: unfinished unless sealed below
//   // ringtail: sealed at 81920 bytes; incomplete: REASON

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ringtail {

inline constexpr std::string_view kUnfinishedMark =
    "\n// ringtail: unfinished unless sealed below\n";

struct Seal {
  static constexpr std::size_t kLongestFlaw = 512;
  static constexpr std::string_view kOpening = "// ringtail: sealed at ";
  static constexpr std::string_view kBeforeFlaw = " bytes; incomplete: ";

  /// Of all the stream files, so that what a power cut or a copy leaves is not taken for whole.
  std::uint64_t bytes = 0;
  /// Why events are missing that the trace does not count; empty if none are.
  std::string flaw;

  std::string line() const {
    std::string text = std::string(kOpening) + std::to_string(bytes);
    text += flaw.empty() ? " bytes" : std::string(kBeforeFlaw) + flaw.substr(0, kLongestFlaw);
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
    return text + '\n';
  }

  /// Nothing unless `line` is a whole seal.
  static std::optional<Seal> parse(std::string_view line) {
    if (!line.starts_with(kOpening) || !line.ends_with('\n')) {
      return std::nullopt;
    }
    Seal seal;
    const char* end = std::from_chars(line.begin() + kOpening.size(), line.end(), seal.bytes).ptr;
    if (const std::string_view rest(end, line.end() - 1); rest.starts_with(kBeforeFlaw)) {
      seal.flaw = rest.substr(kBeforeFlaw.size());
    }
    return seal.line() == line ? std::optional(seal) : std::nullopt;
  }
};

/// A metadata file, or the end of one, cut at its mark.
struct MarkedMetadata {
  /// The mark and a seal are within this many bytes of the end.
  static constexpr std::size_t kLongestEnding = 1024;

  explicit MarkedMetadata(std::string_view file) : text(file) {
    const std::size_t ending = file.size() - std::min(file.size(), kLongestEnding);
    if (const std::size_t at = file.substr(ending).rfind(kUnfinishedMark); at != file.npos) {
      is_marked = true;
      text = file.substr(0, ending + at);
      after_mark = file.substr(text.size() + kUnfinishedMark.size());
    }
  }

  /// False for the traces of other writers, which do not say whether they are whole.
  bool is_marked = false;
  std::string_view text;
  std::string_view after_mark;
};

/// Whether a file beside a trace's metadata is taken for one of its streams.
inline bool names_a_stream_file(std::string_view name) {
  return !name.starts_with('.') && name != "metadata" && !name.starts_with("metadata.");
}

}  // namespace ringtail
