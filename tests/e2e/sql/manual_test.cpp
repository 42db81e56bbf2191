#include "tests/support/manual.hpp"

#include "tests/e2e/sql/sql_test.hpp"
#include "tests/support/reserved_port.hpp"

namespace ringtail::test {
namespace {

class SqlManual : public SqlTest {
 protected:
  std::string record(const std::string& name, Arguments flags = {}) const {
    flags.insert(flags.begin(), {"record", "-o", path(name)});
    flags.insert(flags.end(), {"--", kService, "20", "1000"});
    ok(flags);
    return path(name);
  }
};

TEST_F(SqlManual, TheUsefulQueriesAnswerWhatTheyAsk) {
  const std::string recorded = record("trace");
  const auto answer = [&](const std::string& sql) {
    return json({"query", sql, recorded})["rows"];
  };
  EXPECT_EQ(answer(code_block("docs/sql.md", "count(DISTINCT vtid)"))[0]["events"], 60);
  const nlohmann::json stats = json({"stats", "-e", "web:request", "--by", "url", recorded});
  std::set<std::string> expected;
  std::set<std::string> found;
  for (const nlohmann::json& url : stats["spans"][0]["by"]) {
    expected.insert(
        nlohmann::json{url["value"], url["count"], url["p50_ns"], url["p99_ns"]}.dump());
  }
  for (const nlohmann::json& url : answer(code_block("docs/sql.md", "AS p99_ns"))) {
    found.insert(nlohmann::json{url["url"], url["requests"], url["p50_ns"], url["p99_ns"]}.dump());
  }
  EXPECT_EQ(found, expected);
  EXPECT_EQ(answer(code_block("docs/sql.md", "AS utc"))[0]["duration_ns"],
            stats["spans"][0]["max_ns"]);
  for (const std::string& sql :
       {code_block("docs/sql.md", "WITH slowest"), code_block("docs/sql.md", "time_bucket"),
        code_block("docs/sql.md", "ASOF"), code_block("docs/sql.md", "sum(self_ns)"),
        code_block("docs/sql.md", "USING (id)"), code_block("docs/sql.md", "silent_ns")}) {
    EXPECT_FALSE(answer(sql).empty()) << sql;
  }
  EXPECT_TRUE(answer(code_block("docs/sql.md", "<> 'measured'")).empty());
}

TEST_F(SqlManual, TheQueriesOfThreadsAnswerWhatTheyAsk) {
  kernel.runs(0, kFirstThread);
  trace.span("work", 1 * kMs, 9 * kMs);
  kernel.waits(2 * kMs, 5 * kMs, kFirstThread, "futex", kIdle);
  kernel.samples(6 * kMs, kFirstThread);
  kernel.sleeps(10 * kMs, kFirstThread);
  EXPECT_THAT(rows(code_block("docs/sql.md", "PIVOT"), {both()}),
              HasSubstr("11,7000000,null,3000000,null]"));
  EXPECT_EQ(rows(code_block("docs/sql.md", "AS woken_by"), {both()}),
            R"([["work",null,"futex",null,1,3000000]])");
  EXPECT_THAT(rows(code_block("docs/sql.md", "unnest"), {both()}), HasSubstr(",1000000]]"));
}

TEST_F(SqlManual, TheCommandsRun) {
  record("traces");
  EXPECT_THAT(
      run_script(*this, "ln -s traces trace\n" + code_block("docs/sql.md", "--tables") +
                            code_block("docs/sql.md", "events.parquet") +
                            "ringtail query 'SELECT max(url) FROM \"events.parquet\"'\n" +
                            code_block("docs/lake.md", "lake merge") +
                            code_block("docs/lake.md", "lake schema") + "cat clickhouse.sql"),
      testing::AllOf(HasSubstr("/items/17"), HasSubstr("Added"), HasSubstr("Parquet")));
}

TEST_F(SqlManual, DuckDbReadsAnExportedCsvExactly) {
  trace.event("shop:order", "u64 _id; string _item;", 1).u64(UINT64_MAX).string("");
  ok({"export", "-o", path("orders.csv"), written()});
  EXPECT_THAT(rows(substituted(code_block("docs/reading.md", "read_csv"), "orders.csv",
                               path("orders.csv"))),
              HasSubstr(R"(18446744073709551615,""])"));
}

TEST_F(SqlManual, TheRelayMakesItsLake) {
  start_daemon();
  const ReservedPort port;
  const Lines lines = split_lines(code_block("docs/lake.md", "--lake-keep"));
  // In the foreground and on ports of its own.
  Process relay = start_program(
      {"sh", "-c",
       "cd $RINGTAIL_HOME; exec " + product_program("") + "/" +
           substituted(lines.at(0), "--daemonize", "-L tcp://127.0.0.1:0 -C " + port.url("tcp"))});
  relay.read_line();
  run_script(*this, substituted(lines.at(1), "net://127.0.0.1", port.url()) + "\n" + lines.at(2));
  EXPECT_EQ(lake_rows("SELECT count(*) FROM events"), "[[0]]");
  ok({"destroy"});
}

}  // namespace
}  // namespace ringtail::test
