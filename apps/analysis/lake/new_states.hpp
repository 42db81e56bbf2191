#pragma once

// Threads' states come from all CPUs' events and go on from chunk to chunk, so a lake remembers for
// each session which times it has them of, and how they stood at the end.

#include "apps/analysis/lake/chunks.hpp"
#include "apps/analysis/lake/coverage.hpp"
#include "apps/analysis/tables/model_tables.hpp"

namespace ringtail::analysis {

/// One of the chunk's own streams whose trace has the scheduler's events; null if there is none.
const reader::Stream* scheduler_stream(const reader::TraceSet& traces, const Chunk& chunk);

class NewStates {
 public:
  /// Says in `portion` which states are to have rows.
  NewStates(const SharedSource& shared, const Chunk& chunk, Coverage& coverage, Portion& portion);

  /// The chunk may yet get events from within its time, which would change its states.
  bool is_replaceable() const { return is_replaceable_; }
  /// Those that were written when it had fewer.
  const std::vector<std::string>& stale_files() const { return stale_files_; }

  /// After the rows have been written to `files`.
  void cover(const std::vector<std::string>& files);

 private:
  void drop_replaceable();
  void resume_states(Time read_from);

  const Chunk& chunk_;
  Coverage& coverage_;
  Portion& portion_;
  const reader::Stream& stream_;
  const Coverage::Axis axis_;
  const std::string own_note_;
  /// Of the chunk's first packet.
  Time begin_ = reader::TimeRange().end;
  bool is_replaceable_ = false;
  std::vector<std::string> stale_files_;
};

}  // namespace ringtail::analysis
