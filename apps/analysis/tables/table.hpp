#pragma once

// A table whose rows are made while a query reads them.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "apps/analysis/tables/cells.hpp"

namespace ringtail::analysis {

/// One thread's share of a scan.
class RowReader {
 public:
  virtual ~RowReader() = default;
  /// Returns how many rows it wrote, up to `duckdb_vector_size()`, and 0 only at the end.
  virtual std::size_t fill(Batch& batch) = 0;
};

struct Scan {
  std::size_t most_threads = 1;
  std::function<std::unique_ptr<RowReader>()> new_reader;
};

struct Table {
  std::string name;
  std::vector<Column> columns;
  std::function<Scan()> scan;
  /// For the planner, which builds a join's hash table from the smaller side.
  std::uint64_t estimated_rows = 1;
};

}  // namespace ringtail::analysis
