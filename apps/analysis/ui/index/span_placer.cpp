#include "apps/analysis/ui/index/span_placer.hpp"

#include <algorithm>

namespace ringtail::analysis::ui {

void SpanPlacer::begin(const Span& span, std::uint32_t name) {
  if (span.slot >= open_.size()) [[unlikely]] {
    open_.resize(span.slot + 1);
  }
  Open& open = open_[span.slot];
  // The model does not tell of the end of a span that turned out not to be selected.
  release(open);
  open.is_on_thread = !span.is_request && !of_name(span).is_apart && span.thread->tid != kUnknownId;
  const Open* parent = open.is_on_thread ? parent_of(span) : nullptr;
  open.path = paths_.child(parent != nullptr ? parent->path : CallTree::kRoot, name);
  open.gaps = gaps_[span.stream->index];
  if (open.is_on_thread) {
    open.row = parent != nullptr ? std::min(parent->row + 1, kMostNestedRows - 1) : 0;
  } else {
    open.apart = &overlap_lane(span, name);
    open.row = free_row(*open.apart, span.begin);
    open.apart->taken |= std::uint64_t{1} << open.row;
  }
}

const SpanPlacer::Open* SpanPlacer::parent_of(const Span& span) {
  const OpenSpan* outer = spans_->innermost(*span.thread);
  for (int left = 64; outer != nullptr && left > 0; outer = outer->nesting.outer, --left) {
    if (outer->verdict != Selection::Verdict::no && open_[outer->span.slot].is_on_thread) {
      // Its end may be lost, and each such span would push all later ones a row further down.
      if (open_[outer->span.slot].gaps != gaps_[outer->span.stream->index]) {
        break;
      }
      return &open_[outer->span.slot];
    }
  }
  if (outer != nullptr) {
    first_in_place_.resize(std::max(first_in_place_.size(), span.thread->index + 1));
    first_in_place_[span.thread->index] = span.number;
  }
  return nullptr;
}

SpanPlacer::Place SpanPlacer::end(const Span& span, std::uint32_t name) {
  Open alone;
  Open& open = span.has_beginning() ? open_[span.slot] : alone;
  const std::size_t thread = span.thread->index;
  if (open.is_on_thread && span.nests &&
      (thread >= first_in_place_.size() || span.number >= first_in_place_[thread])) [[likely]] {
    return {lanes_.track(lanes_.of(*span.thread), open.row), open.path};
  }
  if (open.is_on_thread && !span.nests && span.is_measured() && !span.overlaps_loss &&
      span.kind == SpanKind::span) {
    of_name(span).is_apart = true;
  }
  OverlapLane& lane = open.apart != nullptr ? *open.apart : overlap_lane(span, name);
  const std::int32_t row = open.apart != nullptr ? open.row : free_row(lane, span.begin);
  const bool is_for_loss =
      !span.has_beginning() || (open.is_on_thread && (span.nests || span.overlaps_loss));
  lanes_.all[lane.lane].is_for_loss &= is_for_loss;
  release(open);
  lane.free_since[row] = std::max(lane.free_since[row], span.end);
  return {lanes_.track(lane.lane, row),
          span.has_beginning() ? open.path : paths_.child(CallTree::kRoot, name)};
}

void SpanPlacer::drop(const Span& span) {
  if (span.has_beginning()) {
    release(open_[span.slot]);
  }
}

void SpanPlacer::release(Open& open) {
  if (OverlapLane* lane = std::exchange(open.apart, nullptr)) {
    lane->taken &= ~(std::uint64_t{1} << open.row);
  }
}

std::int32_t SpanPlacer::free_row(const OverlapLane& lane, Time begin) {
  std::int32_t row = 0;
  while (row < kMostOverlappingRows - 1 &&
         ((lane.taken >> row & 1) != 0 || lane.free_since[row] > begin)) {
    ++row;
  }
  return row;
}

SpanPlacer::OfName& SpanPlacer::of_name(const Span& span) {
  if (span.name >= names_.size()) [[unlikely]] {
    names_.resize(span.name + 1);
  }
  return names_[span.name];
}

SpanPlacer::OverlapLane& SpanPlacer::overlap_lane(const Span& span, std::uint32_t name) {
  OfName& known = of_name(span);
  if (known.last_process != span.thread->process) {
    auto& of_process = overlap_lanes_[span.thread->process];
    name = of_process.size() < kMostOverlapLanes || of_process.contains(name) ? name : kNone;
    const auto [entry, is_new] = of_process.try_emplace(name);
    if (is_new) {
      entry->second.lane = lanes_.add(
          {.kind = Lane::Kind::overlaps, .thread = span.thread, .name = name, .is_for_loss = true});
      entry->second.free_since.fill(INT64_MIN);
    }
    known.last_process = span.thread->process;
    known.last_lane = &entry->second;
  }
  return *known.last_lane;
}

}  // namespace ringtail::analysis::ui
