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

/// How far a span can be followed from thread to thread.
struct Course {
  /// Whether it went from thread to thread, or may have, with nothing to say when.
  bool has_moved = false;
  /// Whether no thread is known to have worked for it.
  bool is_blind = false;
  /// Whether it is a request whose pieces are all listed.
  bool has_all_pieces = false;
};

/// What the spans of one name have shown of their courses so far.
struct CoursesOfName {
  /// Takes each that is measured. The tasks had its first and its last event, and may be null.
  Course add(const Span& span, const Work* work, const Task* first, const Thread& last_thread,
             const Task* last);

  bool has_moved = false;
  bool has_pieces = false;
};

/// Appends legs that cover `time` exactly, the last first. Where pieces overlap they follow the one
/// that ends last, since the request had to wait for that. `after` is for the time after all
/// pieces.
void append_legs(std::vector<Leg>& legs, std::span<const Piece> pieces, reader::TimeRange time,
                 const Leg& after, const Tasks& tasks);

}  // namespace ringtail::analysis
