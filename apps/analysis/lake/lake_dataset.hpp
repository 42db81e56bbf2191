#pragma once

#include <set>

#include "apps/analysis/lake/lake.hpp"
#include "apps/analysis/lake/spark_session.hpp"
#include "apps/analysis/query/database.hpp"
#include "apps/analysis/query/dataset.hpp"

namespace ringtail::analysis {

/// The tables of a lake. Each statement sees them as they are when it begins.
class LakeDataset final : public Dataset {
 public:
  /// With `spark`, that runs the statements, and `database` only sums the loss.
  LakeDataset(Lake lake, std::unique_ptr<Database> database, std::unique_ptr<SparkSession> spark)
      : lake_(std::move(lake)), database_(std::move(database)), spark_(std::move(spark)) {}

  Result<> answer(const std::string& statement, ResultPrinter& printer) override;
  Missing missing() override { return missing_; }

 private:
  Result<> sum_gaps();

  Lake lake_;
  std::unique_ptr<Database> database_;
  std::unique_ptr<SparkSession> spark_;
  /// All that statements have named, since a view of the user's may read them.
  std::set<std::string> used_;
  Missing missing_;
};

}  // namespace ringtail::analysis
