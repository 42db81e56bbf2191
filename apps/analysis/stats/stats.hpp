#pragma once

#include <string>
#include <vector>

#include "apps/analysis/model/statistics.hpp"
#include "apps/analysis/text/text_buffer.hpp"

namespace ringtail::analysis {

struct StatsOptions {
  WantedFigures wanted;
  /// The most rows in each table; 0 for all.
  std::size_t top = 0;
  bool as_json = false;

  std::size_t shown(std::size_t rows) const { return top == 0 ? rows : std::min(rows, top); }
  /// The rows for what has no value of its own are never left out.
  bool shows(const std::vector<Group>& groups, std::size_t index) const {
    return index < shown(groups.size()) || !groups[index].has_value();
  }
};

/// Prints statistics of the selected events to standard output.
Result<> stats(Source& source, const StatsOptions& options);

void append_stats_text(TextBuffer& out, Model& model, const Statistics& statistics,
                       const StatsOptions& options);
void append_stats_json(TextBuffer& out, Model& model, const Statistics& statistics,
                       const StatsOptions& options);

}  // namespace ringtail::analysis
