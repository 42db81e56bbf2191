#pragma once

#include <filesystem>

#include "tests/e2e/why/scheduler_trace.hpp"

namespace ringtail::test {

inline const std::string kService = RINGTAIL_BUILD_DIR "/examples/service";

class SqlTest : public SchedulerTraceTest {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(product_program("ringtail-sql"))) {
      GTEST_SKIP() << "DuckDB is not installed; ./dev needs micromamba, mamba or conda for that";
    }
  }

  /// The result's rows as JSON lists, such as "[[1,null],[2,\"a\"]]".
  std::string rows(const std::string& sql, Arguments from) const {
    from.insert(from.begin(), {"query", sql});
    const nlohmann::json result = json(from);
    nlohmann::json all = nlohmann::json::array();
    for (const nlohmann::json& row : result.at("rows")) {
      all.emplace_back();
      for (const nlohmann::json& column : result.at("columns")) {
        all.back().push_back(row.at(column.get<std::string>()));
      }
    }
    return all.dump();
  }
  std::string rows(const std::string& sql) { return rows(sql, {written()}); }
  std::string lake() const { return path("lake"); }
  std::string lake_rows(const std::string& sql) const { return rows(sql, {"--lake", lake()}); }
};

}  // namespace ringtail::test
