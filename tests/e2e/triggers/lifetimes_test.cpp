#include <thread>

#include "protocol/os/file.hpp"
#include "tests/e2e/triggers/triggers_test.hpp"

namespace ringtail::test {
namespace {

/// Changes whenever one of the process's threads has slept again.
std::string sleeps_of(pid_t pid) {
  std::string counts;
  for (const auto& task :
       std::filesystem::directory_iterator("/proc/" + std::to_string(pid) + "/task")) {
    const std::string status = read_file(task.path() / "status").value_or("");
    counts += status.substr(std::min(status.find("voluntary_ctxt"), status.size()));
  }
  return counts;
}

TEST_F(Triggers, WithNoActiveSessionTheDaemonSleeps) {
  start_session("s");
  when("event-rule-matches --name test:error --action notify");
  ok(words_of("add-trigger --condition buffer-usage-high s --threshold 1M --action notify"));
  Process program = waiting_program();
  order(program, "levels");
  ok({"stop"});
  EXPECT_TRUE(eventually([&] {
    const std::string before = sleeps_of(daemon().pid());
    std::this_thread::sleep_for(std::chrono::milliseconds(600));
    return sleeps_of(daemon().pid()) == before;
  }));
}

TEST_F(Triggers, AnEventWhileTheDaemonIsDeadFiresUnderTheNext) {
  start_flight_recorder();
  when("event-rule-matches --name test:error --action snapshot-session flight");
  Process program = waiting_program();
  kill_daemon();
  order(program, "levels");
  start_daemon();
  ASSERT_TRUE(eventually([&] { return listed()["actions"][0]["done"] == 1; }));
  EXPECT_THAT(event_names(snapshots().at(0)), testing::Contains("test:error"));
  EXPECT_EQ(json({"list"})["sessions"].size(), 1U);
  EXPECT_EQ(removed()["fired"], 1);
}

TEST_F(Triggers, TheyOutliveAnOrderlyStopWithTheirCounts) {
  when("event-rule-matches --name test:count --action notify --rate-policy once-after:5");
  ok({"create", "--snapshot-on", "test:error"});
  play({"count 3"});
  stop_daemon();
  start_daemon();
  EXPECT_EQ(json({"list-triggers"})["triggers"].size(), 1U);
  play({"count 3"});
  EXPECT_EQ(first_notification()["firing"], 5);
  EXPECT_EQ(removed()["fired"], 6);
  stop_daemon();
  EXPECT_EQ(ok({"list-triggers"}), "There are no triggers.\n");
  EXPECT_FALSE(daemon_pid());
}

TEST_F(Triggers, ADamagedFileOfTriggersIsNamedAndTheDaemonServes) {
  stop_daemon();
  ASSERT_TRUE(replace_file(home().run_directory + "/triggers", "\x05garbage"));
  start_daemon();
  when("event-rule-matches --action notify");
  EXPECT_THAT(stop_daemon().err, HasSubstr("triggers' are not restored"));
}

}  // namespace
}  // namespace ringtail::test
