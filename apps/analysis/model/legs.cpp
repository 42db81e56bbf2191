#include "apps/analysis/model/legs.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "apps/analysis/model/requests.hpp"

namespace ringtail::analysis {

Course CoursesOfName::add(const Span& span, const Work* work, const Task* first,
                          const Thread& last_thread, const Task* last) {
  if (work != nullptr) {
    has_pieces = true;
    return {.has_all_pieces = work->pieces.size() >= work->piece_count &&
                              work->pieces.size() < Requests::kMostPiecesOfOne};
  }
  const bool has_tasks = first != nullptr && last != nullptr;
  const bool ends_elsewhere =
      has_tasks ? first != last : last_thread.tid != kUnknownId && span.thread != &last_thread;
  has_moved = has_moved || ends_elsewhere;
  // Where some spans of a name move, one that interleaves with others may have left and come back.
  const bool may_have_moved = ends_elsewhere || (has_moved && !span.nests);
  // After a loss, the model does not vouch for a request's pieces.
  return {may_have_moved, may_have_moved || (span.is_request && has_pieces && span.overlaps_loss)};
}

void append_legs(std::vector<Leg>& legs, std::span<const Piece> pieces, reader::TimeRange time,
                 const Leg& after, const Tasks& tasks) {
  // Those that end after all earlier ones, so their ends are in order too.
  boost::container::small_vector<const Piece*, 16> outer;
  for (const Piece& piece : pieces) {
    if (piece.begin < time.end && piece.end > (outer.empty() ? time.begin : outer.back()->end)) {
      outer.push_back(&piece);
    }
  }
  Leg gap = after;
  Time until = time.end;
  const auto add = [&](const Task* task, Time begin, bool is_queued) {
    begin = std::max(begin, time.begin);
    if (begin < until) {
      legs.push_back({task, begin, until, is_queued});
      until = begin;
    }
  };
  for (; !outer.empty(); outer.pop_back()) {
    if (outer.size() > 1 && outer[outer.size() - 2]->end >= until) {
      continue;
    }
    const Piece& piece = *outer.back();
    const Task* task = piece.thread->tid != kUnknownId ? tasks.of(*piece.thread) : nullptr;
    add(gap.task, piece.end, gap.is_queued);
    add(piece.nests ? task : nullptr, piece.begin, false);
    gap = {.task = task, .is_queued = true};
  }
  add(gap.task, time.begin, gap.is_queued);
}

}  // namespace ringtail::analysis
