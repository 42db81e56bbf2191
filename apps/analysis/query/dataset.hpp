#pragma once

#include <string>
#include <vector>

#include "apps/analysis/query/result_printer.hpp"
#include "apps/analysis/source/source.hpp"

namespace ringtail::analysis {

/// What may be missing from a result.
struct Missing {
  LossTotals lost;
  std::vector<std::string> incomplete_because;
  bool is_damaged = false;
};

/// Tables, and an engine that answers questions about them.
class Dataset {
 public:
  virtual ~Dataset() = default;

  /// As `run_statement`.
  virtual Result<> answer(const std::string& statement, ResultPrinter& printer) = 0;
  /// After `answer`.
  virtual Missing missing() = 0;
};

/// A statement that lists the columns of each table.
inline constexpr const char* kListTables =
    "SELECT table_name AS \"table\", column_name AS \"column\", data_type AS \"type\" "
    "FROM information_schema.columns ORDER BY table_name, ordinal_position";

}  // namespace ringtail::analysis
