#pragma once

// What a chunk has that a lake lacks.

#include <map>

#include "apps/analysis/lake/chunks.hpp"
#include "apps/analysis/lake/coverage.hpp"
#include "apps/analysis/lake/stale_rows.hpp"
#include "apps/analysis/tables/model_tables.hpp"

namespace ringtail::analysis {

struct NewRows {
  /// Where the events of each name are.
  using SlicesByEvent = std::map<std::string, Slices>;

  /// Reads the chunk, which `shared` has with those before it, and covers what it finds.
  static NewRows find(SharedSource& shared, const Chunk& chunk, Coverages& coverages);

  /// After the spans have been scanned: the earlier rows that theirs replace.
  std::vector<StaleRows> stale_spans(const SharedSource& shared, Coverages& coverages) const;

  /// Each host of the source has at least one day.
  std::map<std::string, std::map<Day, SlicesByEvent>> by_host;
  std::map<Day, std::uint64_t> events_by_day;
  std::shared_ptr<Slices> parts = std::make_shared<Slices>();
  std::shared_ptr<Portion> portion = std::make_shared<Portion>();
};

}  // namespace ringtail::analysis
