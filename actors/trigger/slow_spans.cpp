#include "actors/trigger/slow_spans.hpp"

#include <algorithm>

namespace ringtail::actors {

std::vector<SlowSpan> SlowSpans::take_until(std::uint64_t time) {
  if (std::exchange(has_lost_, false)) {
    std::erase_if(open_, [](const auto& open) { return open.first.process != 0; });
    std::erase_if(arrived_, [](const SpanEdge& edge) {
      return edge.key.process != 0 && edge.kind != SpanEdge::Kind::timed_end;
    });
  }
  // A span may take no time that the clock can see.
  std::ranges::sort(arrived_, {},
                    [](const SpanEdge& edge) { return std::pair(edge.time, edge.kind); });
  std::vector<SlowSpan> slow;
  std::vector<SpanEdge> later;
  for (SpanEdge& edge : arrived_) {
    if (edge.time > time && edge.kind != SpanEdge::Kind::timed_end) {
      later.push_back(std::move(edge));
    } else if (edge.kind == SpanEdge::Kind::beginning) {
      begin(std::move(edge));
    } else if (std::optional<SlowSpan> span = end(std::move(edge))) {
      slow.push_back(std::move(*span));
    }
  }
  arrived_ = std::move(later);
  return slow;
}

void SlowSpans::begin(SpanEdge edge) {
  if (open_.size() == kMostOpen) {
    std::vector<std::uint64_t> times;
    times.reserve(kMostOpen);
    for (const auto& [key, open] : open_) {
      times.push_back(open.time);
    }
    std::ranges::nth_element(times, times.begin() + kMostOpen / 2);
    std::erase_if(open_,
                  [&](const auto& open) { return open.second.time <= times[kMostOpen / 2]; });
    has_forgotten_ = true;
  }
  open_.insert_or_assign(edge.key, Open{edge.time, std::move(edge.captures)});
}

std::optional<SlowSpan> SlowSpans::end(SpanEdge edge) {
  Open begun{.time = edge.key.id};
  if (edge.kind == SpanEdge::Kind::end) {
    auto found = open_.extract(edge.key);
    if (!found) {
      return std::nullopt;
    }
    begun = std::move(found.mapped());
  }
  if (edge.time <= begun.time + threshold_) {
    return std::nullopt;
  }
  for (std::size_t index = 0; index < begun.captures.size(); ++index) {
    if (begun.captures[index].kind != CapturedValue::Kind::unavailable) {
      edge.captures.at(index) = std::move(begun.captures[index]);
    }
  }
  return SlowSpan{edge.key.span, edge.time, edge.time - begun.time, std::move(edge.captures)};
}

}  // namespace ringtail::actors
