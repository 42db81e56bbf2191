#include "apps/analysis/model/span_statistics.hpp"

#include <algorithm>
#include <numeric>

namespace ringtail::analysis {
namespace {

SpanStatistics::Slow slow_span(const Span& span, const Work* work) {
  if (work == nullptr) {
    return {span};
  }
  SpanStatistics::Slow slow{span, work->piece_count, work->queued};
  for (const Piece& piece : work->pieces) {
    if (piece.end > span.begin || piece.begin >= span.begin) {
      slow.pieces.push_back(
          {piece.thread, std::max(piece.begin, span.begin), std::min(piece.end, span.end)});
    }
  }
  return slow;
}

}  // namespace

void SpanStatistics::add(const Span& span, const Work* work) {
  // Without a thread each of the two events is told of alone.
  if (span.outcome == SpanOutcome::without_thread && !span.has_beginning()) {
    return;
  }
  ++outcomes[static_cast<std::size_t>(span.outcome)];
  if (!span.is_measured()) {
    return;
  }
  durations.add(span.duration());
  without_fields += span.has_beginning() ? 0 : 1;
  nests = nests && (span.nests || !span.has_beginning());
  if (const std::optional<std::uint64_t> own = span.self_time()) {
    self_time += *own;
    ++self_count;
  }
  if (work != nullptr) {
    queued.add(work->queued);
    worked.add(span.duration() - work->queued);
    piece_count += work->piece_count;
  }
  const auto duration_of = [](const Slow& slow) { return slow.span.duration(); };
  if (slowest.size() < kSlowestKept || span.duration() > duration_of(slowest.back())) [[unlikely]] {
    slowest.insert(std::ranges::upper_bound(slowest, span.duration(), std::greater(), duration_of),
                   slow_span(span, work));
    slowest.resize(std::min(slowest.size(), kSlowestKept));
  }
}

std::uint64_t SpanStatistics::count() const {
  return std::accumulate(outcomes.begin(), outcomes.end(), std::uint64_t{0});
}

std::array<SpanStatistics::LeftOut, 5> SpanStatistics::left_out() const {
  return {{{"without_end", "without an end", count_of(SpanOutcome::without_end)},
           {"without_beginning", "without a beginning", count_of(SpanOutcome::without_beginning)},
           {"during_loss", "during a loss", count_of(SpanOutcome::during_loss)},
           {"reused_id", "with a reused id", count_of(SpanOutcome::reused_id)},
           {"without_thread", "without a known thread", count_of(SpanOutcome::without_thread)}}};
}

}  // namespace ringtail::analysis
