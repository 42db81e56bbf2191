#pragma once

// What is kept of a trace to compare it with another: figures by name, whatever the process.

#include <map>
#include <string>

#include "apps/analysis/diff/cause_changes.hpp"
#include "apps/analysis/diff/significance.hpp"
#include "apps/analysis/model/durations.hpp"
#include "apps/analysis/source/source.hpp"

namespace ringtail::analysis {

/// The first three are as in `SpanKind`.
enum class Topic : std::uint8_t { spans, functions, system_calls, rates, counters };

struct Subject {
  Topic topic = Topic::spans;
  std::string name;
  auto operator<=>(const Subject&) const = default;
};

struct Measurements {
  std::uint64_t count = 0;
  Durations durations;
  /// Of a counter.
  double mean = 0;
  /// Durations, or a counter's means over stretches of time.
  Samples samples;
  /// Of one span on average, if the trace has the scheduler's events.
  NamedCauses causes;
};

struct Summary {
  /// Reads the source.
  explicit Summary(Source& source);

  /// Empty for a subject that the trace lacks.
  const Measurements& operator[](const Subject& subject) const;

  std::uint64_t events = 0;
  std::uint64_t duration = 0;
  LossTotals loss;
  bool is_complete = false;
  std::map<Subject, Measurements> subjects;
  /// Of all threads together, if the trace has the scheduler's events and no spans.
  NamedCauses causes;
};

}  // namespace ringtail::analysis
