#pragma once

// The tables that present the model: spans, threads, thread_states, samples and gaps.

#include "apps/analysis/model/task.hpp"
#include "apps/analysis/tables/shared_source.hpp"
#include "apps/analysis/tables/table.hpp"

namespace ringtail::analysis {

/// A thread's state where the events that were read end, and whose rows it has.
struct OpenState {
  EarlierState state;
  std::int64_t pid = kUnknownId;
  std::int64_t tid = kUnknownId;
  std::uint64_t instance = 0;
};

/// A span that may have had a row when only one of its ends was known.
struct ReplacedSpan {
  /// Of that end.
  const reader::Stream* stream = nullptr;
  Time time = 0;
  bool is_beginning = false;
  std::int64_t tid = kUnknownId;
  std::string name;

  auto operator<=>(const ReplacedSpan&) const = default;
};

/// The part of a source that is to have rows, when the rest is read only to explain it.
struct Portion {
  /// By stream.
  using Ranges = std::vector<std::vector<reader::TimeRange>>;

  /// A sample belongs to its event, and a span to either of its two.
  Ranges events;
  /// One that is still open after the last event belongs to the event that began it, if it is here.
  Ranges open_spans;
  /// Where those began that have had a row for being open.
  Ranges earlier_open_spans;
  /// From the first of `events` to the last, for the spans that are given up meanwhile.
  reader::TimeRange time;
  /// States are cut to these, each of which lasts until the nanosecond after its end.
  std::vector<reader::TimeRange> states;
  std::vector<OpenState> earlier_states;

  // What the scans find.
  std::set<ReplacedSpan> replaced_spans;
  /// From the beginning of the first row of states to the end of the last.
  reader::TimeRange time_of_states = kNoTime;
  std::vector<OpenState> open_states;
};

/// The names and columns of the five, with no way to scan them.
std::vector<Table> model_table_headings();
std::vector<Column> thread_state_columns();
std::vector<Column> sample_columns();

// A null `portion` is the whole source.
Table spans_table(SharedSource& shared, std::shared_ptr<Portion> portion = nullptr);
Table thread_states_table(SharedSource& shared, std::shared_ptr<Portion> portion = nullptr);
Table samples_table(SharedSource& shared, std::shared_ptr<Portion> portion = nullptr);

Table threads_table(SharedSource& shared, std::shared_ptr<const Slices> parts);

/// A loss that the trace counts, or a reason why there may be more.
struct GapRow {
  static constexpr const char* kLost = "lost";
  static constexpr const char* kLostEarlier = "lost at or before the start";
  /// What the reason for a shortcoming begins with.
  static constexpr const char* kIncomplete = "incomplete: ";

  const reader::Stream* stream = nullptr;
  /// Of the file or the trace.
  std::string path;
  reader::TimeRange time;
  std::string reason;
  /// Null unless the trace counts it.
  const reader::Gap* counted = nullptr;
};

/// With the damage that the source has been told of.
std::vector<GapRow> gap_rows(const SharedSource& shared);
Table gaps_table(SharedSource& shared, std::function<std::vector<GapRow>()> rows);

}  // namespace ringtail::analysis
