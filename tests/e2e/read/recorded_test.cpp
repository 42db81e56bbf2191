// Traces recorded by Ringtail.

#include <sched.h>

#include <set>

#include "tests/e2e/read/reading_test.hpp"

namespace ringtail::test {
namespace {

TEST_F(ReadingTest, ReadsARecordingFromBothKindsOfRing) {
  for (const std::string rseq : {"1", "0"}) {
    const std::string trace = path("rseq" + rseq);
    ok({"record", "-o", trace, "-e", "work:*", "--", test_program("read_workload"), "1000"},
       {"GLIBC_TUNABLES=glibc.pthread.rseq=" + rseq});
    EXPECT_EQ(expect_same_as_babeltrace(trace), 6000U);
    const nlohmann::json all = json({"stats"});
    EXPECT_EQ(all["threads"].size(), 2U);
    EXPECT_EQ(all["processes"][0]["name"], "read_workload");
    EXPECT_EQ(all["spans"][0]["count"], 2000);
    EXPECT_EQ(all["warnings"], nlohmann::json::array());
  }
}

TEST_F(ReadingTest, FollowsRecordedRequestsThroughThreadsAndProcesses) {
  ok({"record", "-o", path("trace"), "--", test_program("read_requests")});
  const nlohmann::json all = json({"stats", path("trace"), "-e", "web:*", "--by", "url"});
  const nlohmann::json& request = all["spans"].at(0);
  EXPECT_EQ(request["name"], "web:request");
  EXPECT_EQ(request["count"], 4);
  EXPECT_EQ(request["piece_count"], 8);
  EXPECT_EQ(request["by"].size(), 2U);
  const nlohmann::json& pieces = request["slowest"][0]["pieces"];
  EXPECT_NE(pieces.at(0)["thread"]["pid"], pieces.at(1)["thread"]["pid"]);
  EXPECT_EQ(all["counters"].at(0)["last"], 3);
}

TEST_F(ReadingTest, ListsEachRingOnceWhateverChunksAndFilesItFilled) {
  start_daemon();
  const std::string trace = start_session(
      "s", "work:item",
      {"--subbuf-size=4k", "--num-subbuf=64", "--tracefile-size=8k", "--tracefile-count=3"});
  const std::string cpu = std::to_string(::sched_getcpu());
  // Each chunk's oldest file has another number.
  for (const char* jobs : {"250", "330", "410"}) {
    ASSERT_EQ(run_program({"taskset", "-c", cpu, test_program("read_workload"), jobs}).status, 0);
    ok({"rotate"});
  }
  ok({"destroy"});
  const nlohmann::json all = json({"stats", trace});
  EXPECT_EQ(all["count"], event_count(trace));
  std::set<std::string> rings;
  for (const nlohmann::json& row : all["threads"]) {
    const std::string file = row["name"];
    EXPECT_TRUE(rings.insert(file.substr(0, file.rfind('_'))).second) << all["threads"];
  }
}

TEST_F(ReadingTest, ReadsARunningSessionAndAccountsForItsLoss) {
  start_daemon();
  const std::string trace =
      start_session("live", "work:*", {"--subbuf-size", "16k", "--num-subbuf", "2"});
  Process program = start_program({"read_workload", "300000"});
  std::uint64_t earlier = 0;
  for (int round = 0; round < 8; ++round) {
    if (const Finished live = read({"stats", "--json", "live"}); live.status == 0) {
      const std::uint64_t count = nlohmann::json::parse(live.out)["count"];
      EXPECT_GE(count, earlier);
      earlier = count;
    } else {
      EXPECT_THAT(live.err, HasSubstr("no trace in"));
    }
  }
  EXPECT_EQ(program.wait().status, 0);
  const nlohmann::json all = json({"stats", "live"});
  EXPECT_EQ(all["count"].get<std::uint64_t>() + all["lost"]["events"].get<std::uint64_t>(),
            1'800'000U);
  ok({"destroy"});
  EXPECT_EQ(all["count"], event_count(trace));
}

}  // namespace
}  // namespace ringtail::test
