#pragma once

// Merging a lake's small files, and deleting its old ones.

#include <set>

#include "apps/analysis/lake/lake.hpp"
#include "apps/analysis/query/database.hpp"

namespace ringtail::analysis {

struct Merged {
  std::uint64_t files_before = 0;
  std::uint64_t files_after = 0;
};

/// Makes all the small files of each table, day and host as few as it can. Waits for queries.
Result<Merged> merge_all(const Lake& lake, Database& database);

/// Merges where ten small files have been through equally many merges, so that no row is written
/// more than a few times. While a query runs it leaves that for the next time.
Result<Merged> merge_where_due(const Lake& lake, Database& database,
                               const std::set<std::string>& partitions);

/// From now on the lake takes nothing from before `day`.
Result<> refuse_days_before(const Lake& lake, Day day);
/// Deletes the days that the lake no longer takes, and returns how many it had. Unless it `waits`,
/// it does nothing while a query runs.
Result<std::size_t> delete_expired_days(const Lake& lake, bool waits);

}  // namespace ringtail::analysis
