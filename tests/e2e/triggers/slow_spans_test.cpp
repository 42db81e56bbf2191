#include "tests/e2e/triggers/triggers_test.hpp"

namespace ringtail::test {
namespace {

using testing::HasSubstr;

/// The parameter is the kind of span, which is also its name.
class SlowSpanTriggers : public Triggers, public testing::WithParamInterface<std::string> {
 protected:
  /// Gives the trigger's final status.
  nlohmann::json record(const std::string& flags, const std::string& acts) const {
    Arguments words = words_of("record --json --longer-than 400ms " + flags,
                               {"--snapshot-on", "web:" + GetParam(), "-o", path("snapshots"), "--",
                                test_program("slow_program"), GetParam()});
    std::ranges::copy(words_of(acts), std::back_inserter(words));
    const Finished run = ringtail(words);
    EXPECT_THAT(run.err, testing::Not(HasSubstr("arning")));
    return nlohmann::json::parse(run.out).at("triggers").at(0);
  }

  static std::size_t lines_with(const std::string& trace, const std::string& text) {
    return std::ranges::count_if(event_lines(trace), [&](const std::string& line) {
      return line.find(text) != std::string::npos;
    });
  }
};

TEST_P(SlowSpanTriggers, EachSlowSpanGetsASnapshotThatHoldsIt) {
  const nlohmann::json trigger = record("-e web:request_end", "/first /second");
  EXPECT_EQ(trigger["fired"], 2);
  EXPECT_EQ(snapshots().size(), 2U);
  const std::string last = trigger["actions"][0]["last_path"];
  EXPECT_EQ(lines_with(last, "/second"), 1U);
  EXPECT_EQ(lines_with(last, "_end: "), 202U);
}

TEST_P(SlowSpanTriggers, OneStallGivesOneSnapshot) {
  EXPECT_EQ(record("", "stall")["fired"], 17);
  EXPECT_EQ(snapshots().size(), 1U);
}

TEST_P(SlowSpanTriggers, ACooldownOnlyCountsAndLastCutsBetweenTwoEvents) {
  const nlohmann::json action = record("--cooldown 1h --last 1.1s", "pause /a /b")["actions"][0];
  EXPECT_EQ(action["done"], 1);
  EXPECT_EQ(action["in_cooldown"], 1);
  EXPECT_EQ(lines_with(action["last_path"], "/fast"), 0U);
  EXPECT_EQ(lines_with(action["last_path"], "\"/a\""), 1U);
}

TEST_P(SlowSpanTriggers, AFilterAndCapturesReadTheBeginning) {
  when("event-rule-matches --name web:* --longer-than 400ms --capture url --action notify");
  ok(
      words_of("add-trigger --name only --condition event-rule-matches --name web:* --longer-than "
               "400ms --filter url==\"/b\" --action notify"));
  ASSERT_EQ(run_program({"slow_program", GetParam(), "/a", "/b"}).status, 0);
  EXPECT_EQ(json({"remove-trigger", "only"})["trigger"]["fired"], 1);
  EXPECT_EQ(listed()["matched"], nlohmann::json({"web:request", "web:scoped"}));
  const std::vector<nlohmann::json> all = notifications("--count 2 --timeout 60s t");
  EXPECT_EQ(all.at(0)["event"], "web:" + GetParam());
  EXPECT_EQ(all.at(0)["captures"]["url"], "/a");
  EXPECT_GE(all.at(1)["captures"]["duration_ns"], 600'000'000);
}

INSTANTIATE_TEST_SUITE_P(Of, SlowSpanTriggers, testing::Values("scoped", "request"),
                         [](const auto& kind) { return kind.param; });

TEST_F(Triggers, ASlowRequestMayEndInAnotherProcessIfItsIdIsForAll) {
  when(
      "event-rule-matches --name web:request --longer-than 400ms --capture url --capture status "
      "--action notify");
  ASSERT_EQ(run_program({"slow_program", "request", "fork"}).status, 0);
  const nlohmann::json captures = first_notification()["captures"];
  EXPECT_EQ(captures["url"], "/handed");
  EXPECT_EQ(captures["status"], 202);
  EXPECT_EQ(removed()["fired"], 1);
}

TEST_F(Triggers, ASnapshotOfTheLastMomentsCountsWhatItLeavesOut) {
  start_flight_recorder();
  ASSERT_EQ(run_program({"slow_program", "scoped", "pause"}).status, 0);
  const nlohmann::json none = json({"snapshot", "record", "--last", "500ms"})["snapshot"];
  EXPECT_EQ(none["counts"]["lost"], 400);
  EXPECT_EQ(event_count(none["paths"][0]), 0U);
  EXPECT_EQ(json({"snapshot", "record", "--last", "1d"})["snapshot"]["counts"]["recorded"], 400);
}

TEST_F(Triggers, FlagsForSlowSpansSayWhatIsWrong) {
  for (const auto& [flags, cause] : std::map<std::string, std::string>{
           {"--longer-than 5ms", "needs --snapshot-on"},
           {"--snapshot-on a:b --longer-than 50", "needs a unit"},
           {"--snapshot-on a:b --last 0s", "above 0"},
           {"--snapshot-on-kernel a --longer-than 5ms", "--longer-than"},
           {"--snapshot-on web:reqest --longer-than 5ms", "that matches 'web:reqest'"}}) {
    EXPECT_THAT(ringtail(words_of("record " + flags, {test_program("slow_program")})).err,
                HasSubstr(cause));
  }
}

}  // namespace
}  // namespace ringtail::test
