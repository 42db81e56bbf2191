#pragma once

// What a lake has of a trace. Adding takes only what is not covered, so the same chunk, a snapshot
// that overlaps another and a trace that has grown all give each row once.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "apps/analysis/lake/lake.hpp"
#include "protocol/ctf/reader/event.hpp"

namespace ringtail::analysis {

class Coverage {
 public:
  using Ranges = std::vector<reader::TimeRange>;
  enum class Of : std::uint8_t { events, open_spans, gaps };

  static Result<Coverage> load(const Lake& lake, const reader::Trace& trace);

  /// In order, and on the timeline that the stream now has.
  Ranges covered(Of what, const reader::Stream& stream) const;
  /// The parts of `range` that are not covered.
  Ranges missing(Of what, const reader::Stream& stream, reader::TimeRange range) const;
  void cover(Of what, const reader::Stream& stream, reader::TimeRange range);

  /// A mark is any text that stands for something that has been added. False if it is not new.
  bool mark(const std::string& text) { return marks_.insert(text).second; }

  Result<> store_in(LakeChange& change) const;
  /// False if another process has changed it since it was loaded.
  bool is_current(const Lake& lake) const;

  /// Of the traces that ended before `day`.
  static void remove_before(const Lake& lake, Day day, LakeChange& change);

 private:
  Result<> parse();

  std::string path_;
  std::string loaded_;
  reader::Time latest_ = reader::TimeRange().begin;
  std::set<std::string> marks_;
  /// By the stream's own clock, which no correction changes.
  std::map<std::string, std::map<std::int64_t, std::int64_t>> ranges_;
};

/// 16 hexadecimal digits, the same in every release.
std::string digest_of(std::string_view text);

}  // namespace ringtail::analysis
