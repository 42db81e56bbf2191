#include "tests/e2e/triggers/triggers_test.hpp"

namespace ringtail::test {
namespace {

TEST_F(Triggers, ABufferThatIsNotReadFillsPastALevelAndEmptiesAgain) {
  when("buffer-usage-high s --threshold 50% --channel channel0 --action notify");
  ok(words_of("add-trigger --condition buffer-usage-low s --threshold 16k --action notify"));
  start_session("s", "*",
                words_of("--subbuf-size 16k --num-subbuf 8 --buffer-allocation per-thread "
                         "--switch-timer 0 --read-timer 1h"));
  Process program = waiting_program();
  order(program, "count 1000");
  EXPECT_EQ(listed()["fired"], 0);
  order(program, "count 9000");
  const nlohmann::json high = first_notification();
  EXPECT_EQ(high["trigger"], "t");
  EXPECT_EQ(high["channel"], "channel0");
  EXPECT_EQ(high["capacity"], 128 << 10);
  EXPECT_GE(high["bytes"], 64 << 10);
  EXPECT_EQ(listed()["fired"], 1);
  ok({"stop"});
  EXPECT_LE(notifications("--count 1 --timeout 60s trigger0").at(0)["bytes"], 16 << 10);
}

TEST_F(Triggers, ASizeStopsASessionOnceAndItsNamesakeAgain) {
  when("session-consumed-size s --threshold 100k --action stop-session s --action notify");
  for (const char* count : {"1", "2"}) {
    std::filesystem::remove_all(path("s"));
    start_session("s", "*", {"--switch-timer", "10ms"});
    play({"count 20000"});
    const auto seen = notifications(std::string("--timeout 60s --count ") + count);
    EXPECT_GE(seen.back()["bytes"], 100 << 10);
    EXPECT_EQ(status("s")["active"], false);
    ok({"start"});
    ok({"destroy"});
  }
  EXPECT_EQ(removed()["fired"], 2);
}

TEST_F(Triggers, AnIdleSessionIsNotRotated) {
  start_session("a");
  start_session("b");
  when("session-rotation-completed a --action rotate-session b");
  ok(words_of(
      "add-trigger --condition session-rotation-completed b --action rotate-session a --limit 99"));
  ok({"rotate", "a"});
  EXPECT_EQ(removed()["fired"], 1);
  EXPECT_FALSE(std::filesystem::exists(path("b/archives")));
}

TEST_F(Triggers, ACircleOfRotationsIsRefusedUnlessItEnds) {
  const auto add = [&](const std::string& from, const std::string& to) {
    return ringtail(words_of("add-trigger --condition session-rotation-" + from +
                             " --action notify --action rotate-session " + to));
  };
  EXPECT_EQ(add("completed a", "b").status, 0);
  EXPECT_EQ(add("ongoing b", "c --rate-policy every:2").status, 0);
  EXPECT_EQ(add("completed a", "c").status, 0);
  expect_one_line(add("completed c", "a"), 1, "rotating 'a' leads to the next rotation of 'c'");
  expect_one_line(add("completed c", std::to_string(::geteuid()) + "/b"), 1, "--limit");
  EXPECT_EQ(add("completed c", "a --limit 3").status, 0);
  EXPECT_EQ(add("completed c", "a --rate-policy once-after:2").status, 0);
}

TEST_F(Triggers, AChannelThatTheSessionLacksIsNamed) {
  ok({"create", "s", "--no-output"});
  EXPECT_THAT(ringtail(words_of("add-trigger --condition buffer-usage-high s --channel c "
                                "--threshold 1% --action notify"))
                  .err,
              HasSubstr("session 's' has no channel 'c'"));
  ok({"enable-channel", "c"});
  EXPECT_TRUE(listed()["warnings"].empty());
}

TEST_F(Triggers, ARotationIsToldWhenItBeginsAndWhenItsChunkIsWhole) {
  start_session("other");
  start_session("s");
  when("session-rotation-ongoing s --action notify");
  ok(words_of("add-trigger --condition session-rotation-completed s --action notify"));
  play({"count 4"});
  ok({"rotate", "other"});
  ok({"rotate", "s"});
  const auto seen = notifications();
  ASSERT_EQ(seen.size(), 2U);
  EXPECT_EQ(seen[0]["condition"], "session-rotation-ongoing");
  EXPECT_EQ(bare_events(seen[1]["paths"].at(0)), numbered(0, 4));
}

}  // namespace
}  // namespace ringtail::test
