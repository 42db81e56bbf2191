#pragma once

#include <string>
#include <vector>

#include "apps/analysis/diff/condition.hpp"
#include "apps/analysis/text/text_buffer.hpp"

namespace ringtail::analysis {

struct DiffOptions {
  std::vector<Condition> conditions;
  /// As `Comparison::compare` takes it.
  double noise = 0.05;
  /// The most rows in each table; 0 for all.
  std::size_t top = 0;
  bool as_json = false;
};

/// Prints what changed to standard output. Returns whether any of the conditions was met.
Result<bool> diff(Source& before, Source& after, const DiffOptions& options);

struct DiffResult {
  /// The first `top` rows of a topic, and how many it has.
  std::pair<std::vector<const ComparedSubject*>, std::size_t> rows_of(Topic topic) const;
  bool has_failed() const;
  /// Of a subject or, for null, of all threads.
  std::vector<CauseChange> causes_of(const Subject* subject) const;

  const DiffOptions& options;
  Comparison comparison;
  std::vector<ComparedSubject> rows = comparison.rank(options.noise);
  std::vector<Excess> excesses;
  std::vector<std::string> warnings;
};

void append_diff_text(TextBuffer& out, const DiffResult& result);
void append_diff_json(TextBuffer& out, const DiffResult& result);

}  // namespace ringtail::analysis
