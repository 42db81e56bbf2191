#include "apps/analysis/model/legs.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>

namespace ringtail::analysis {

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
