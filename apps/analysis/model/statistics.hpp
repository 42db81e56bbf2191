#pragma once

#include <string>
#include <vector>

#include "apps/analysis/model/durations.hpp"
#include "apps/analysis/model/histogram.hpp"
#include "apps/analysis/model/model.hpp"

namespace ringtail::analysis {

struct Tally {
  std::uint64_t events = 0;
  /// Of the events with their headers and contexts.
  std::uint64_t bits = 0;

  std::uint64_t bytes() const { return (bits + 7) / 8; }
  Tally& operator+=(const Tally& other) {
    events += other.events;
    bits += other.bits;
    return *this;
  }
};

template <class Subject>
struct TallyOf {
  Subject subject;
  Tally tally;
};

struct SpanStatistics {
  static constexpr std::size_t kSlowestKept = 3;

  SpanName name;
  /// As in Span.
  std::uint32_t name_index = 0;
  Durations durations;
  /// The slowest first.
  std::vector<Span> slowest;
  /// Neither of these is among `durations`.
  std::uint64_t unfinished = 0;
  std::uint64_t unmatched = 0;
  /// Finished spans during which events were lost, so that their ends may be those of others.
  std::uint64_t overlapping_loss = 0;
};

struct FieldHistogram {
  std::string field;
  Histogram histogram;
};

/// The sums of one pass over a model. Lists have the largest first.
struct Statistics {
  Tally total;
  /// As `Model::read` returns it.
  reader::TimeRange extent;
  std::vector<TallyOf<std::string>> by_event;
  std::vector<TallyOf<const Process*>> by_process;
  std::vector<TallyOf<const Thread*>> by_thread;
  /// By total duration.
  std::vector<SpanStatistics> by_span;
  std::vector<FieldHistogram> histograms;
  Heaps::Rows heaps;

  std::uint64_t duration() const { return elapsed(extent.begin, extent.end); }
  /// Events per second over the whole duration.
  double rate(const Tally& tally) const;
};

/// Fails unless each of `fields` is a number in some selected event.
Result<> check_histogram_fields(Source& source, const std::vector<std::string>& fields);

/// Reads the model once.
Statistics gather_statistics(Model& model, const std::vector<std::string>& histogram_fields = {});

}  // namespace ringtail::analysis
