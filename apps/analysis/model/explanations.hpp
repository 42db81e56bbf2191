#pragma once

// The causes of a trace's slowest spans, of each name's spans, or of its threads' time.

#include <cstdint>
#include <vector>

#include "apps/analysis/model/cause_profile.hpp"
#include "apps/analysis/model/explanation.hpp"
#include "apps/analysis/model/model.hpp"

namespace ringtail::analysis {

struct ExplainedSpan {
  Span span;
  /// The thread that began it; null if the scheduler's events do not have that.
  const Task* task = nullptr;
  /// Whether it went from thread to thread, or may have, with nothing to say when.
  bool has_moved = false;
  bool has_pieces = false;
  Explanation explanation;
};

struct ExplainedThread {
  const Task* task = nullptr;
  /// The part of its life that is in the trace and the range.
  std::uint64_t duration = 0;
  Explanation explanation;
};

struct Explanations {
  SchedulerEvents recorded;
  /// The slowest first.
  std::vector<ExplainedSpan> slowest;
  /// By the index of a name.
  std::vector<CauseProfile> by_name;
  /// Only with no span, pattern or filter. Those that ran or waited for a CPU or a disk longest
  /// come first.
  std::vector<ExplainedThread> threads;
};

/// Reads the model once. Explains at most `slowest` spans. Functions and system calls count only if
/// a pattern chooses them.
Explanations gather_explanations(Model& model, std::size_t slowest);

}  // namespace ringtail::analysis
