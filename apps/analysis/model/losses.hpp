#pragma once

// Until when, as far as a pass has come, events may be missing.

#include <algorithm>
#include <map>
#include <vector>

#include "protocol/ctf/reader/event.hpp"

namespace ringtail::analysis {

/// A thread may move between the streams of a channel, so a gap in one of them counts for all.
class Losses {
 public:
  explicit Losses(const reader::TraceSet& traces) {
    std::map<std::pair<const reader::Trace*, std::uint64_t>, std::size_t> channels;
    for (const reader::Stream& stream : traces.streams()) {
      channel_of_.push_back(
          channels.try_emplace({stream.trace, stream.ids.first}, channels.size()).first->second);
      until_.resize(channels.size(), reader::TimeRange().begin);
      // Its first packets were overwritten, while other streams may still have that time.
      if (!stream.files.empty() && stream.files.front().sequence > 0) {
        take({.stream = &stream, .end = stream.files.front().begin - 1});
      }
    }
  }

  /// Gaps come among the events, in order of their beginnings.
  void take(const reader::Gap& gap) {
    reader::Time& until = until_[channel_of_[gap.stream->index]];
    until = std::max(until, gap.end);
    any_until_ = std::max(any_until_, gap.end);
  }

  bool in_channel_since(const reader::Stream& stream, reader::Time time) const {
    return until_[channel_of_[stream.index]] >= time;
  }
  bool anywhere_since(reader::Time time) const { return any_until_ >= time; }

 private:
  std::vector<std::size_t> channel_of_;
  std::vector<reader::Time> until_;
  reader::Time any_until_ = reader::TimeRange().begin;
};

}  // namespace ringtail::analysis
