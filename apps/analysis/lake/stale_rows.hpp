#pragma once

// Taking back the rows that a later part of their session has shown to be wrong.

#include "apps/analysis/lake/lake.hpp"
#include "apps/analysis/query/database.hpp"

namespace ringtail::analysis {

struct StaleRows {
  /// One of the model's.
  std::string table;
  std::string host;
  /// No earlier day has any.
  Day first_day = kEarliestDay;
  /// SQL that is true of them.
  std::string condition;
};

/// Makes `change` replace each file that has such rows, and returns whether there is any. The
/// caller holds the lake for upkeep.
Result<bool> remove_stale_rows(const Lake& lake, Database& database,
                               const std::vector<StaleRows>& stale, LakeChange& change);

}  // namespace ringtail::analysis
