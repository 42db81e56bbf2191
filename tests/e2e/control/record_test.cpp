#include <csignal>
#include <fstream>

#include "tests/e2e/control/record_test.hpp"

namespace ringtail::test {
namespace {

TEST_F(Record, NeedsNoSetUpAndSaysWhatToDoNext) {
  const Finished finished = ringtail({"record", scripted_, "count 3", "exit 7"});
  EXPECT_EQ(finished.status, 7);
  EXPECT_EQ(finished.out, "");
  EXPECT_THAT(finished.err, HasSubstr("Recorded 3 events"));
  EXPECT_THAT(finished.err, HasSubstr("0 lost"));
  EXPECT_THAT(finished.err, HasSubstr("ringtail view " + home().trace_directory + "/scripted-"));
  const Lines events = bare_events(home().trace_directory);
  ASSERT_EQ(events.size(), 3U);
  EXPECT_THAT(events[2], HasSubstr("{ vpid = "));
  EXPECT_THAT(events[2], HasSubstr("procname = \"scripted\" }, { i = 2 }"));
  EXPECT_EQ(split_lines(ok({"view"})).size(), 3U);
  EXPECT_TRUE(json({"list"}).at("sessions").empty());
}

TEST_F(Record, SelectsAndReportsAsJson) {
  const nlohmann::json result = json(recording({"-e", "test:*", "-x", "test:error", "--loglevel",
                                                "warning", "-t", "vuid", "--clock", "monotonic"},
                                               {"levels"}));
  EXPECT_EQ(result.at("trace"), trace_);
  EXPECT_EQ(counts_in(result).recorded, 1U);
  EXPECT_EQ(result.at("session").at("clock"), "monotonic");
  EXPECT_THAT(bare_events(trace_),
              ElementsAre("test:warning: { vuid = " + std::to_string(::getuid()) + " }, { }"));
}

TEST_F(Record, TracesDescendantsEvenOrphansAndNothingElse) {
  start_daemon();
  Process stranger = start_program({"scripted"});
  // The inner shell has ended before its background child is let go.
  const std::string script =
      "mkfifo \"$1\"; sh -c '(read go <\"$1\"; exec \"$0\" \"count 2\") &' \"$0\" \"$1\" | "
      "{ echo ok; read go <&3; echo go >\"$1\"; cat; }";
  Process record = start_ringtail({"record", "--no-context", "-o", trace_, "--", "sh", "-c",
                                   "exec 3<&0; " + script, scripted_, path("fifo")});
  ASSERT_EQ(record.read_line(), "ok");
  order(stranger, "count 50");
  record.write_line("go");
  EXPECT_EQ(record.wait().status, 0);
  EXPECT_EQ(bare_events(trace_), numbered(0, 2));
}

TEST_F(Record, PassesArgumentsAndEnvironmentOnUntouched) {
  EXPECT_EQ(ok({"record", "printf", "%s|", "[a,b]", "--json", "", "--", "--output="}),
            "[a,b]|--json||--|--output=|");
  const Arguments show{"record", "--blocking-timeout",
                       "inf",    "sh",
                       "-c",     "echo $RINGTAIL_REGISTER_TIMEOUT $RINGTAIL_ALLOW_BLOCKING"};
  EXPECT_EQ(ok(show, {"RINGTAIL_REGISTER_TIMEOUT"}), "10000 1\n");
  EXPECT_EQ(ok(show, {"RINGTAIL_REGISTER_TIMEOUT=5"}), "5 1\n");
}

TEST_F(Record, SignalsReachTheCommandAndTheTraceIsFinished) {
  for (const int number : {SIGINT, SIGTERM}) {
    std::filesystem::remove_all(trace_);
    Process record = start_ringtail(recording({}));
    order(record, "count 5");
    record.signal(number);
    EXPECT_EQ(record.read_line(), std::nullopt);
    const Finished finished = record.wait();
    EXPECT_EQ(finished.status, 128 + number);
    EXPECT_THAT(finished.err, HasSubstr("Recorded 5 events"));
    EXPECT_EQ(bare_events(trace_), numbered(0, 5));
  }
}

TEST_F(Record, ACrashLeavesAFinishedTrace) {
  EXPECT_EQ(ringtail(recording({}, {"count 100", "crash"})).status, 128 + SIGABRT);
  EXPECT_EQ(bare_events(trace_), numbered(0, 100));
}

TEST_F(Record, ASnapshotHoldsTheLastMomentsOfACrash) {
  const Finished finished = ringtail(recording({"--snapshot", "--subbuf-size", "4k", "--num-subbuf",
                                                "4", "--buffer-allocation", "per-thread"},
                                               {"count 20000", "crash"}));
  EXPECT_EQ(finished.status, 128 + SIGABRT);
  const Lines events = bare_events(trace_);
  ASSERT_GT(events.size(), 500U);
  ASSERT_LT(events.size(), 4000U);
  EXPECT_EQ(events, numbered(20000 - static_cast<int>(events.size()), 20000));
  EXPECT_THAT(finished.err, HasSubstr("Recorded " + std::to_string(events.size()) + " events"));
}

TEST_F(Record, WhatCannotStartLeavesNoDirectory) {
  expect_one_line(ringtail({"record", "-o", trace_, "--", "no-such-command"}), 127, "not found");
  expect_one_line(ringtail({"record", "-o", trace_, "--", path("")}), 126, "directory");
  std::ofstream(path("garbage")) << "\x7f"
                                    "ELF, but no more";
  std::filesystem::permissions(path("garbage"), std::filesystem::perms::owner_all);
  expect_one_line(ringtail({"record", "-o", trace_, "--", path("garbage")}), 126, "format");
  expect_one_line(ringtail(recording({"-t", "colour"})), 1, "colour");
  EXPECT_EQ(ringtail(recording({"--filter", "i =="})).status, 1);
  EXPECT_FALSE(std::filesystem::exists(path("out")));
  EXPECT_TRUE(json({"list"}).at("sessions").empty());
}

TEST_F(Record, RunsAScriptThatHasNoInterpreterLine) {
  std::ofstream(path("script")) << "\"$1\" \"$2\"; exit 9\n";
  const Environment search{"PATH=" + path("")};
  expect_one_line(ringtail({"record", "script"}, search), 126, "denied");
  std::filesystem::permissions(path("script"), std::filesystem::perms::owner_all);
  EXPECT_EQ(
      ringtail({"record", "--no-context", "-o", trace_, "script", scripted_, "count 2"}, search)
          .status,
      9);
  EXPECT_EQ(bare_events(trace_), numbered(0, 2));
}

TEST_F(Record, TakesTheUnorderedClock) {
  EXPECT_EQ(json(recording({"--clock", "unordered"}, {"count 3"})).at("session").at("clock"),
            "unordered");
  EXPECT_EQ(bare_events(trace_), numbered(0, 3));
}

TEST_F(Record, AFilterChoosesTheCausesOfSnapshotsAndHidesNothing) {
  const nlohmann::json result =
      json(recording({"--snapshot-on", "test:count", "--filter", "i == 2"}, {"levels", "count 3"}));
  EXPECT_EQ(result.at("triggers").at(0).at("fired"), 1);
  EXPECT_EQ(result.at("warnings").size(), 0U) << result.at("warnings");
  EXPECT_EQ(event_count(result.at("trace")), 7U);

  std::filesystem::remove_all(trace_);
  EXPECT_THAT(
      ringtail(recording({"--snapshot-on", "test:error", "--filter", "i == 2"}, {"levels"})).err,
      HasSubstr("the filter does not fit 'test:error'"));

  expect_one_line(ringtail({"create", "--filter", "i == 2"}), 2, "--snapshot-on");
  ok({"create", "flight", "--snapshot-on", "test:count", "--filter", "i == 2"});
  ok({"start"});
  run_program({"scripted", "count 5"});
  EXPECT_THAT(ok({"remove-trigger", "flight-snapshot-1"}), HasSubstr("fired 1 time."));
}

TEST_F(Record, NeverOverwritesATrace) {
  ok(recording({"--filter", "i < 2"}, {"count 9"}));
  expect_one_line(ringtail(recording({}, {"count 5"})), 1, trace_);
  EXPECT_EQ(bare_events(trace_), numbered(0, 2));
}

TEST_F(Record, ExplainsAnEmptyTrace) {
  const std::string misspelt = ringtail(recording({"-e", "test:cuont"}, {"count 1"})).err;
  EXPECT_THAT(misspelt, HasSubstr("'test:cuont' matched nothing"));
  EXPECT_THAT(misspelt, HasSubstr("'test:count'"));
  EXPECT_THAT(ringtail({"record", "true"}).err, HasSubstr("RINGTAIL_EVENT"));
}

TEST_F(Record, ReportsLossByCause) {
  const Finished finished = ringtail(recording({"--subbuf-size", "4k"}, {"count 1", "large 9000"}));
  EXPECT_THAT(finished.err, HasSubstr("1 lost (1 too large)"));
  EXPECT_EQ(discarded_events(trace_), 1U);
}

TEST_F(Record, OutlivesAKilledDaemon) {
  start_daemon();
  Process record = start_ringtail(recording({}));
  order(record, "count 10");
  kill_daemon();
  order(record, "count 10");
  ASSERT_TRUE(eventually([&] { return daemon_pid().has_value(); }));
  ASSERT_TRUE(eventually([&] { return json({"list", "-u"}).at("programs").size() == 1; }));
  order(record, "count 10");
  const Finished finished = record.wait();
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(bare_events(trace_), numbered(0, 30));
}

TEST_F(Record, KeepsTheCommandsStatusWhenNobodyReadsItsJson) {
  const Finished finished =
      run_program({"bash", "-c",
                   "exec 3> >(:); wait $!; for status in 0 7; do "
                   "$0 record --json -- sh -c \"exit $status\" >&3; echo $?; done",
                   product_program("ringtail")});
  EXPECT_EQ(finished.out, "0\n7\n") << finished.err;
}

TEST_F(Record, ItsSessionEndsWithIt) {
  Process record = start_ringtail(recording({}));
  order(record, "count 4");
  record.signal(SIGKILL);
  record.wait();
  EXPECT_TRUE(eventually([&] { return json({"list"}).at("sessions").empty(); }));
  EXPECT_TRUE(eventually(
      [&] { return !files_named(trace_, "channel0").empty() && event_count(trace_) == 4; }));
}

}  // namespace
}  // namespace ringtail::test
