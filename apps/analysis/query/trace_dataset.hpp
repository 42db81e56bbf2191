#pragma once

#include <map>
#include <mutex>

#include "apps/analysis/query/database.hpp"
#include "apps/analysis/query/dataset.hpp"
#include "apps/analysis/tables/shared_source.hpp"

namespace ringtail::analysis {

/// The tables of some traces, read in place.
class TraceDataset final : public Dataset {
 public:
  static Result<std::unique_ptr<TraceDataset>> open(Source& source,
                                                    const Database::Options& options);
  explicit TraceDataset(Source& source);

  Result<> answer(const std::string& statement, ResultPrinter& printer) override;
  Missing missing() override;

  /// Writes all events, with a column for every field, and returns how many there are.
  Result<std::uint64_t> export_parquet(const std::string& path);

 private:
  SharedSource shared_;
  std::shared_ptr<const Slices> parts_;
  std::once_flag damage_sought_;
  std::vector<std::string> names_;
  /// A trace may have thousands of tables, so each becomes a view only when a statement names it.
  std::map<std::string, std::function<Table()>> unused_;
  std::unique_ptr<Database> database_;
};

}  // namespace ringtail::analysis
