#pragma once

// The loss, damage and missing chunks that a lake does not know of yet.

#include <deque>

#include "apps/analysis/lake/chunks.hpp"
#include "apps/analysis/lake/coverage.hpp"
#include "apps/analysis/lake/stale_rows.hpp"
#include "apps/analysis/tables/model_tables.hpp"

namespace ringtail::analysis {

struct NewGaps {
  /// Covers what it finds. With `expects_all`, a session's first chunks count as missing too.
  static NewGaps find(const SharedSource& shared, const Chunk& chunk, bool expects_all,
                      Coverages& coverages);

  std::vector<GapRow> rows;
  /// What the rows point to.
  std::deque<reader::Gap> counted;
  std::vector<StaleRows> stale;
  /// The reasons of those rows that are for missing chunks.
  std::vector<std::string> missing_chunks;
};

}  // namespace ringtail::analysis
