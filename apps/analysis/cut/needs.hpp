#pragma once

// What a cut needs beside the chosen events, so that the model makes the same of it.

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "apps/analysis/model/model.hpp"

namespace ringtail::analysis {

/// Finds one event again in a later pass.
struct EventPlace {
  EventPlace() = default;
  explicit EventPlace(const reader::Event& event)
      : time(event.time), stream(event.stream->index), position(event.anchors[0]) {}

  Time time = 0;
  std::size_t stream = 0;
  std::uint64_t position = 0;

  auto operator<=>(const EventPlace&) const = default;
};

struct CutNeeds {
  /// Reads the source once or twice. The spans that reach at most `margin` beyond its range are
  /// kept with all that happens meanwhile.
  static CutNeeds gather(Model& model, std::uint64_t margin);

  /// Whether patterns or a filter choose.
  bool is_choice = false;
  bool has_chosen_any = false;
  /// The range, widened to hold those spans.
  reader::TimeRange detail;
  /// And to hold all others that have an end.
  reader::TimeRange reach;
  std::uint64_t longer_spans = 0;

  /// Sorted. Mostly the two ends of spans.
  std::vector<EventPlace> events;
  /// The times of the scheduler's events that begin or end a state which reaches into `detail`.
  std::set<Time> state_changes;
  /// The times at which threads ended before it.
  std::set<Time> exits;
  /// For the ids of the chosen requests, when their pieces begin.
  std::multimap<std::pair<const Process*, std::uint64_t>, reader::TimeRange> pieces;
  /// By host, the ids of the processes whose mappings are needed.
  std::set<std::pair<std::string_view, std::int64_t>> processes;
};

}  // namespace ringtail::analysis
