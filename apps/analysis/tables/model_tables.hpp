#pragma once

// The tables that present the model: spans, threads, thread_states, samples and gaps.

#include "apps/analysis/tables/shared_source.hpp"
#include "apps/analysis/tables/table.hpp"

namespace ringtail::analysis {

/// The part of a source that is to have rows, when the rest is read only to explain it.
struct Portion {
  /// By stream.
  using Ranges = std::vector<std::vector<reader::TimeRange>>;

  /// A span belongs to the event that ends it.
  Ranges events;
  /// One that is still open after the last event belongs to the event that began it, if it is here.
  Ranges open_spans;
  /// For all that has no event of its own. States are cut to it.
  reader::TimeRange time;
};

/// The names and columns of the five, with no way to scan them.
std::vector<Table> model_table_headings();

// A null `portion` is the whole source.
Table spans_table(SharedSource& shared, std::shared_ptr<const Portion> portion = nullptr);
Table thread_states_table(SharedSource& shared, std::shared_ptr<const Portion> portion = nullptr);
Table samples_table(SharedSource& shared, std::shared_ptr<const Portion> portion = nullptr);

Table threads_table(SharedSource& shared, std::shared_ptr<const Slices> parts);

/// A loss that the trace counts, or a reason why there may be more.
struct GapRow {
  static constexpr const char* kLost = "lost";
  static constexpr const char* kLostEarlier = "lost at or before the start";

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
