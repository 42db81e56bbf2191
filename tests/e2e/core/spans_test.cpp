#include <gmock/gmock.h>

#include <map>
#include <set>

#include "protocol/ctf/spans.hpp"
#include "tests/support/tracing.hpp"

namespace ringtail::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ScopedSpans : public TracingTest {
 protected:
  /// Each end's time less its duration must be the time of a beginning that no other end has.
  static void expect_exact(const std::string& trace) {
    constexpr std::size_t kSpans = 3 * 2000 * 2;
    std::multiset<std::pair<std::string, std::uint64_t>> begun;
    std::multiset<std::pair<std::string, std::uint64_t>> ended;
    for (const std::string& line : event_lines(trace, {"--clock-cycles"})) {
      const std::uint64_t time = std::stoull(line.substr(1));
      const std::string name = line.substr(line.find("span:"), 10);
      if (const std::size_t field = line.find("duration_ns = "); field != std::string::npos) {
        ended.emplace(name, time - std::stoull(line.substr(field + 14)));
      } else {
        begun.emplace(name, time);
      }
    }
    EXPECT_EQ(begun.size(), kSpans);
    EXPECT_TRUE(begun == ended) << trace;
  }
};

TEST_F(ScopedSpans, AnEndGivesTheExactTimeOfItsBeginning) {
  const std::string trace = start_session("plain", "span:*");
  EXPECT_EQ(run_program({"span_program", "threads"}).status, 0);
  ok({"destroy"});
  expect_exact(trace);
}

TEST_F(ScopedSpans, AreExactInEachOfSeveralSessionsWithOtherRingsClocksAndContexts) {
  start_session("contexts", "span:*");
  ok({"add-context", "-t", "vpid", "-t", "vtid", "-t", "procname"});
  start_session("threads", "span:*", {"--buffer-allocation", "per-thread"});
  start_session("small", "span:*", {"--subbuf-size=4k", "--num-subbuf=256"});
  ok({"create", "monotonic", "-o", path("monotonic"), "--clock", "monotonic"});
  ok({"enable-event", "span:*"});
  ok({"start"});
  EXPECT_EQ(run_program({"span_program", "threads"}).status, 0);
  ok({"destroy", "--all"});
  for (const char* name : {"contexts", "threads", "small", "monotonic"}) {
    expect_exact(path(name));
  }
}

TEST_F(ScopedSpans, AFilterChoosesEndsByDurationWithNoBeginningRecorded) {
  ok({"record", "--no-context", "-o", path("slow"), "-e", "span:sleep_end", "--filter",
      "duration_ns > 1000000000", test_program("span_program"), "sleeps"});
  EXPECT_THAT(bare_events(path("slow")),
              ElementsAre(HasSubstr("span:sleep_end: { duration_ns = ")));
}

TEST_F(ScopedSpans, OneThatBeganBeforeTheSessionLeavesNothing) {
  Process program = start_program({"span_program", "waits"});
  ASSERT_EQ(program.read_line(), "ready");
  const std::string trace = start_session("late", "span:*");
  program.write_line("");
  program.write_line("");
  EXPECT_EQ(program.wait().status, 0);
  ok({"destroy"});
  EXPECT_THAT(bare_events(trace),
              ElementsAre("span:wait_begin: { n = 1 }", HasSubstr("span:wait_end")));
}

TEST(RequestIds, DifferAcrossRunsAndChildren) {
  const Tracing tracing;
  std::set<std::uint64_t> ids;
  for (int runs = 0; runs < 2; ++runs) {
    for (const std::string& line : split_lines(tracing.run_program({"span_program", "ids"}).out)) {
      EXPECT_TRUE(is_global_id(*ids.insert(std::stoull(line, nullptr, 16)).first)) << line;
    }
  }
  EXPECT_EQ(ids.size(), 8U);
}

TEST(RequestIds, ComeFromTheTraceIdOfAValidTraceparentAndSurviveTheWayBack) {
  const std::string trace = "0123456789abcdef1122334455667788";
  const std::string id = "b122334455667788";
  const std::string none = "0 b000000000000000";
  const std::map<std::string, std::string> cases{
      {"00-" + trace + "-00000000000000aa-01", id + " " + id},
      {" 00-" + trace + "-00000000000000bb-00\r\n", id + " " + id},
      {"01-" + trace + "-00000000000000aa-01-more", id + " " + id},
      {"00-" + trace + "-00000000000000aa-01-more", none},
      {"ff-" + trace + "-00000000000000aa-01", none},
      {"00-" + trace + "-0000000000000000-01", none},
      {"00-" + trace + "-00000000000000AA-01", none},
      {"00-" + std::string(32, '0') + "-00000000000000aa-01", none},
      {"00-" + trace, none},
      {" ", none}};
  const Tracing tracing;
  for (const auto& [header, expected] : cases) {
    EXPECT_EQ(tracing.run_program({"span_program", header}).out, expected + "\n") << header;
  }
}

}  // namespace
}  // namespace ringtail::test
