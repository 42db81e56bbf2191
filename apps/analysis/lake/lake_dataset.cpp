#include "apps/analysis/lake/lake_dataset.hpp"

#include "apps/analysis/lake/views.hpp"
#include "apps/analysis/query/statement.hpp"
#include "apps/analysis/tables/model_tables.hpp"

namespace ringtail::analysis {

Result<> LakeDataset::answer(const std::string& statement, ResultPrinter& printer) {
  const Engine engine = spark_ ? Engine::spark : Engine::duckdb;
  RINGTAIL_LET(files_stay, lake_.hold(Lake::Hold::files_stay));
  RINGTAIL_LET(unchanged, lake_.hold(Lake::Hold::unchanged));
  RINGTAIL_LET(catalog, lake_.catalog());
  const std::vector<std::string> names = view_names(catalog);
  std::ranges::move(tables_in(statement, names, engine), std::inserter(used_, used_.end()));
  const std::vector<std::string> views =
      define_views(lake_, catalog, {used_.begin(), used_.end()}, engine, FileChoice::present);
  const std::string gaps =
      define_views(lake_, catalog, {"gaps"}, Engine::duckdb, FileChoice::present).front();
  // DuckDB's views name their files, while Spark lists them as it defines each.
  if (!spark_) {
    unchanged.reset();
  }
  for (const std::string& view : views) {
    RINGTAIL_TRY(spark_ ? spark_->run(view, nullptr) : database_->run(view).map([](auto&&) {}));
  }
  unchanged.reset();
  RINGTAIL_TRY(database_->run(gaps));
  RINGTAIL_TRY(sum_gaps());
  const Result<> outcome =
      spark_ ? spark_->run(statement, &printer) : run_statement(*database_, statement, printer);
  return outcome ? outcome : fail(with_advice(outcome.error(), statement, names));
}

Result<> LakeDataset::sum_gaps() {
  RINGTAIL_LET(sums, database_->run("SELECT reason, sum(events)::UBIGINT, sum(packets)::UBIGINT "
                                    "FROM gaps GROUP BY reason ORDER BY reason"));
  missing_ = {};
  for (idx_t row = 0; row < duckdb_row_count(&sums.handle); ++row) {
    const std::string reason = taken_text(duckdb_value_varchar(&sums.handle, 0, row));
    if (reason == GapRow::kLost || reason == GapRow::kLostEarlier) {
      missing_.lost.add({.events = duckdb_value_uint64(&sums.handle, 1, row),
                         .packets = duckdb_value_uint64(&sums.handle, 2, row),
                         .may_be_earlier = reason == GapRow::kLostEarlier});
    } else {
      missing_.incomplete_because.push_back(reason);
    }
  }
  return {};
}

}  // namespace ringtail::analysis
