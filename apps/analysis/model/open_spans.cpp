#include "apps/analysis/model/open_spans.hpp"

#include <algorithm>

namespace ringtail::analysis {

OpenSpan& OpenSpans::add(const Span& span) {
  if (by_time_.size() > 2 * size() + 64) [[unlikely]] {
    std::erase_if(by_time_, std::mem_fn(&Entry::has_ended));
    first_ = 0;
  }
  if (free_.empty()) [[unlikely]] {
    free_.push_back(&slots_.emplace_back());
    free_.back()->span.slot = static_cast<std::uint32_t>(slots_.size() - 1);
  }
  OpenSpan& open = *free_.back();
  free_.pop_back();
  const std::uint32_t slot = open.span.slot;
  open.span = span;
  open.span.slot = slot;
  open.serial = ++serial_;
  by_time_.push_back({span.begin, serial_, &open});
  return open;
}

void OpenSpans::remove(OpenSpan& open) {
  open.serial = 0;
  free_.push_back(&open);
  while (by_time_.size() > first_ && by_time_.back().has_ended()) {
    by_time_.pop_back();
  }
}

OpenSpan* OpenSpans::oldest() {
  while (first_ < by_time_.size() && by_time_[first_].has_ended()) {
    ++first_;
  }
  return first_ < by_time_.size() ? by_time_[first_].open : nullptr;
}

OpenSpan* OpenSpans::find_by_time(Time begin, std::uint32_t name, const Thread& thread) {
  OpenSpan* found = nullptr;
  auto entry = std::ranges::upper_bound(by_time_, begin, {}, &Entry::begin);
  for (std::size_t left = kMostAtOneTime;
       left > 0 && entry != by_time_.begin() && (--entry)->begin == begin; --left) {
    OpenSpan& open = *entry->open;
    if (entry->has_ended() || !open.pairs_by_time || open.key != name) {
      continue;
    }
    if (open.span.thread == &thread) {
      return &open;
    }
    // A context that is added to a running session gives the process to the end alone.
    const Process& process = *open.span.thread->process;
    if (&process == thread.process ||
        (process.pid == kUnknownId && process.host == thread.process->host)) {
      found = &open;
    }
  }
  return found;
}

}  // namespace ringtail::analysis
