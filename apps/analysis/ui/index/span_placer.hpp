#pragma once

// Finding each span a lane and a row as the model tells of it, so that no two overlap.

#include <array>
#include <map>

#include "apps/analysis/model/spans.hpp"
#include "apps/analysis/ui/index/call_tree.hpp"
#include "apps/analysis/ui/index/lanes.hpp"

namespace ringtail::analysis::ui {

/// A span that nests goes on its thread, one row below the span around it. The others go in a lane
/// for their name and process, in the first row that is free.
class SpanPlacer {
 public:
  /// The last row takes all that are deeper, or for which no other is free.
  static constexpr std::int32_t kMostNestedRows = 256;
  static constexpr std::int32_t kMostOverlappingRows = 64;
  /// Further names of a process share a lane.
  static constexpr std::size_t kMostOverlapLanes = 32;

  struct Place {
    std::uint32_t track = 0;
    std::uint32_t path = 0;
  };

  SpanPlacer(Lanes& lanes, CallTree& paths, std::size_t stream_count)
      : lanes_(lanes), paths_(paths), gaps_(stream_count) {}

  void start(const Spans& spans) { spans_ = &spans; }
  void take(const reader::Gap& gap) { ++gaps_[gap.stream->index]; }

  /// `name` is the span's among the names of the index.
  void begin(const Span& span, std::uint32_t name);
  Place end(const Span& span, std::uint32_t name);
  /// In the place of `end`, for one that is not drawn.
  void drop(const Span& span);

 private:
  struct OverlapLane {
    std::uint32_t lane = 0;
    /// A bit for each row that an open span has.
    std::uint64_t taken = 0;
    std::array<Time, kMostOverlappingRows> free_since{};
  };
  struct Open {
    /// Null if it is expected to nest.
    OverlapLane* apart = nullptr;
    bool is_on_thread = false;
    std::int32_t row = 0;
    std::uint32_t path = 0;
    /// How many its stream had had when it began.
    std::uint64_t gaps = 0;
  };
  struct OfName {
    /// Whether one has been seen not to nest.
    bool is_apart = false;
    const Process* last_process = nullptr;
    OverlapLane* last_lane = nullptr;
  };

  OfName& of_name(const Span& span);
  [[gnu::noinline]] OverlapLane& overlap_lane(const Span& span, std::uint32_t name);
  /// Null if there is none, or none that is certain to be still open.
  const Open* parent_of(const Span& span);
  static std::int32_t free_row(const OverlapLane& lane, Time begin);
  static void release(Open& open);

  Lanes& lanes_;
  CallTree& paths_;
  const Spans* spans_ = nullptr;
  /// By stream, by slot and by name.
  std::vector<std::uint64_t> gaps_;
  std::vector<Open> open_;
  std::vector<OfName> names_;
  /// By thread: spans with a lower number have lost their rows to later ones.
  std::vector<std::uint64_t> first_in_place_;
  std::map<const Process*, std::map<std::uint32_t, OverlapLane>> overlap_lanes_;
};

}  // namespace ringtail::analysis::ui
