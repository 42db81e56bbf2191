#pragma once

// A source that several threads read at once.

#include <atomic>
#include <mutex>
#include <set>
#include <vector>

#include "apps/analysis/source/source.hpp"
#include "protocol/ctf/reader/stream_cursor.hpp"

namespace ringtail::analysis {

/// The events of one stream in a range of time.
struct Slice {
  const reader::Stream* stream = nullptr;
  reader::TimeRange range;
};
using Slices = std::vector<Slice>;

inline reader::TimeRange overlap(const reader::TimeRange& first, const reader::TimeRange& second) {
  return {std::max(first.begin, second.begin), std::min(first.end, second.end)};
}

/// What `widen_to` starts from.
inline constexpr reader::TimeRange kNoTime{reader::TimeRange().end, reader::TimeRange().begin};

inline void widen_to(reader::TimeRange& range, const reader::TimeRange& more) {
  range = {std::min(range.begin, more.begin), std::max(range.end, more.end)};
}

class SharedSource {
 public:
  /// Reads the head of each packet, so the source knows its loss whatever is read later.
  explicit SharedSource(Source& shared);

  /// In parts that threads can read side by side.
  void append_parts(const Slice& slice, Slices& parts) const;
  /// Of all streams, in the source's range.
  Slices parts() const;
  /// From the beginning of its first packet to the end of its last.
  reader::TimeRange extent(const reader::Stream& stream) const {
    return outlines_[stream.index].extent;
  }
  /// As UTF-8 that lasts as long as this.
  const std::string& host(const reader::Stream& stream) const {
    return outlines_[stream.index].host;
  }
  /// Those in the source's range.
  const std::vector<reader::Gap>& gaps() const { return gaps_; }

  // Any thread may call these two. What they find waits for `tell_findings`.
  std::unique_ptr<Source> for_thread();
  void note(const reader::Damage& damage);

  /// Gives the source the damage and the warnings that other threads have met.
  void tell_findings();

  Source& source;
  /// Once this is set, reading ends early. A signal handler may set it.
  static inline std::atomic<bool> is_interrupted = false;

 private:
  struct Outline {
    std::string host;
    reader::TimeRange extent;
    /// The times after which a new part begins.
    std::vector<reader::Time> cuts;
  };

  Outline outline_of(const reader::Stream& stream, std::uint64_t part_bytes);

  reader::Observer observer_;
  std::vector<Outline> outlines_;
  std::vector<reader::Gap> gaps_;
  std::mutex mutex_;
  std::set<std::pair<std::string, std::uint64_t>> damaged_places_;
  std::vector<reader::Damage> new_damage_;
  std::vector<std::string> new_warnings_;
};

/// Reads the selected events of slices, on one thread.
class SliceReader {
 public:
  explicit SliceReader(SharedSource& shared);

  void open(const Slice& slice);
  /// The next event of the slice that is selected and for which `sieve` is true; null at its end.
  template <class Sieve>
  [[gnu::always_inline]] const reader::Event* next(Sieve sieve) {
    using Item = reader::StreamCursor::Item;
    while (cursor_) {
      const Item item = cursor_->advance();
      if (item == Item::end) [[unlikely]] {
        cursor_.reset();
      } else if (item == Item::event && sieve(cursor_->event()) &&
                 own_->selection.admits(cursor_->event())) {
        return &cursor_->event();
      }
    }
    return nullptr;
  }

 private:
  std::unique_ptr<Source> own_;
  reader::CursorSettings settings_;
  std::optional<reader::StreamCursor> cursor_;
};

/// Calls `visit` for each selected event of `slices`.
template <class Visit>
void for_each_event(SharedSource& shared, const Slices& slices, Visit visit) {
  SliceReader events(shared);
  for (std::size_t index = 0; index < slices.size() && !SharedSource::is_interrupted; ++index) {
    events.open(slices[index]);
    while (const reader::Event* event = events.next([](const auto&) { return true; })) {
      visit(*event);
    }
  }
}

}  // namespace ringtail::analysis
