#pragma once

#include <array>
#include <vector>

#include "apps/analysis/model/durations.hpp"
#include "apps/analysis/model/grouping.hpp"
#include "apps/analysis/model/span.hpp"

namespace ringtail::analysis {

/// The figures of the spans of one name.
struct SpanStatistics {
  static constexpr std::size_t kSlowestKept = 3;

  struct Slow {
    Span span;
    /// As in Work, with the pieces cut to the request. The count is 0 if there was none.
    std::uint64_t piece_count = 0;
    std::uint64_t queued = 0;
    std::vector<Piece> pieces;
  };
  /// Spans that are in no figure, and why.
  struct LeftOut {
    std::string_view key;
    std::string_view reason;
    std::uint64_t count = 0;
  };

  void add(const Span& span, const Work* work);

  /// Of all outcomes.
  std::uint64_t count() const;
  std::uint64_t count_of(SpanOutcome outcome) const {
    return outcomes[static_cast<std::size_t>(outcome)];
  }
  std::array<LeftOut, 5> left_out() const;
  /// If spans of this name interleave or change threads, what lies inside one need not be its own.
  bool has_self_time() const { return nests && self_count > 0; }

  SpanName name;
  /// As in Span.
  std::uint32_t name_index = 0;
  /// Of those that were measured.
  Durations durations;
  /// The slowest first.
  std::vector<Slow> slowest;
  /// How many were measured by their end alone.
  std::uint64_t without_fields = 0;
  /// Whether all that were measured between two events nest on their thread.
  bool nests = true;
  /// The sum of the self times that are known, and their number.
  std::uint64_t self_time = 0;
  std::uint64_t self_count = 0;

  /// Of the requests whose pieces are all known.
  Durations queued;
  Durations worked;
  std::uint64_t piece_count = 0;

  /// If a field was asked for, the most time first.
  std::vector<Group> groups;

  /// By `SpanOutcome`.
  std::array<std::uint64_t, 6> outcomes{};
};

}  // namespace ringtail::analysis
