#pragma once

// Which thread a span depended on at each moment.

#include <span>
#include <vector>

#include "apps/analysis/model/tasks.hpp"

namespace ringtail::analysis {

/// A part of a span's time.
struct Leg {
  /// The thread that worked for the span or, while it was queued, that took it up next. Null if
  /// that is not known.
  const Task* task = nullptr;
  Time begin = 0;
  Time end = 0;
  bool is_queued = false;
};

/// Appends legs that cover `time` exactly, the last first. Where pieces overlap they follow the one
/// that ends last, since the request had to wait for that. `after` is for the time after all
/// pieces.
void append_legs(std::vector<Leg>& legs, std::span<const Piece> pieces, reader::TimeRange time,
                 const Leg& after, const Tasks& tasks);

}  // namespace ringtail::analysis
