#pragma once

// A span as the model tells of it.

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "apps/analysis/model/threads.hpp"
#include "apps/analysis/source/edge_names.hpp"
#include "apps/analysis/text/time_text.hpp"

namespace ringtail::analysis {

struct SpanName {
  SpanKind kind = SpanKind::span;
  std::string text;
  auto operator<=>(const SpanName&) const = default;
};

/// Only a span that is `measured` has a length that the model vouches for.
enum class SpanOutcome : std::uint8_t {
  measured,
  without_end,
  without_beginning,
  /// Events were lost meanwhile, so the end may be another span's.
  during_loss,
  /// Two spans of one name and id were open at once, so the end may be either's.
  reused_id,
  /// It can only be paired within its thread, which the trace does not give.
  without_thread,
};

/// A time for which one thread worked for a request.
struct Piece {
  const Thread* thread = nullptr;
  Time begin = 0;
  Time end = 0;
  /// False if it ended on another thread, or after a span that was open around it.
  bool nests = true;
};

/// What threads did for a request.
struct Work {
  std::uint64_t piece_count = 0;
  /// The part of the request in which no thread worked for it.
  std::uint64_t queued = 0;
  /// In order of their beginnings, and not cut to the request. The last of very many are missing.
  std::span<const Piece> pieces;
};

/// Enough of a span to name it and to find its first event again.
struct SpanMark {
  Time begin = 0;
  /// As the indexes of the `Span`'s.
  std::uint32_t stream = UINT32_MAX;
  std::uint32_t thread = 0;
  std::uint32_t name = 0;

  explicit operator bool() const { return stream != UINT32_MAX; }
  bool operator==(const SpanMark&) const = default;
};

struct Span {
  /// Of the event that began it or, without that, of the one that ended it.
  const Thread* thread = nullptr;
  /// Of the event that began it; null if that is not in the trace.
  const reader::Stream* stream = nullptr;
  Time begin = 0;
  /// For one whose end was never seen, when it was given up.
  Time end = 0;
  /// Counts the beginnings that a listener hears of, and is the same in every pass.
  std::uint64_t number = 0;
  /// Shared by a request and its pieces, and 0 for other spans.
  std::uint64_t flow = 0;
  /// The total length of the spans that nest directly in it.
  std::uint64_t nested = 0;
  /// The length and the name of the longest of those.
  std::uint64_t longest_nested = 0;
  std::uint32_t longest_nested_name = 0;
  /// Small, and no other open span's, for tables kept beside the model.
  std::uint32_t slot = 0;
  /// An index into `SpanRoles::names()`.
  std::uint32_t name = 0;
  SpanKind kind = SpanKind::span;
  SpanOutcome outcome = SpanOutcome::measured;
  /// Whether it is paired by an id.
  bool is_request = false;
  /// Whether it ended on the thread that began it, and before the spans that were open around it.
  bool nests = false;
  /// Whether any stream lost events meanwhile.
  bool overlaps_loss = false;
  /// Whether it is in a cut that may have left out spans inside it.
  bool lacks_inner_spans = false;

  bool has_beginning() const { return stream != nullptr; }
  /// Requires a beginning.
  SpanMark mark() const {
    return {begin, static_cast<std::uint32_t>(stream->index),
            static_cast<std::uint32_t>(thread->index), name};
  }
  bool is_measured() const { return outcome == SpanOutcome::measured; }
  /// Whether a timeline may show it as lasting. After a loss, a missing end says nothing of that.
  bool can_be_drawn() const {
    return is_measured() ||
           (outcome == SpanOutcome::without_end && (!overlaps_loss || end == begin));
  }
  std::uint64_t duration() const { return elapsed(begin, end); }
  /// Unknown after a loss, which may hide spans inside it.
  std::optional<std::uint64_t> self_time() const {
    return is_measured() && nests && !overlaps_loss && !lacks_inner_spans
               ? std::optional(duration() - std::min(duration(), nested))
               : std::nullopt;
  }
};

/// Hears of spans in order of time.
class SpanListener {
 public:
  /// A span that may turn out to be selected. It has no end yet.
  virtual void began(const Span& /*span*/, const reader::Event& /*event*/) {}
  /// A selected span, with whatever outcome. `event` is null if its end was never seen, and `work`
  /// unless it is a request that has pieces, of which none can have been lost.
  virtual void ended(const Span& /*span*/, const reader::Event* /*event*/, const Work* /*work*/) {}

 protected:
  ~SpanListener() = default;
};

}  // namespace ringtail::analysis
