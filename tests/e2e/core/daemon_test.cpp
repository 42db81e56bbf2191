#include <endian.h>

#include <cstring>
#include <filesystem>

#include "protocol/os/file.hpp"
#include "tests/e2e/core/line_program.hpp"

namespace ringtail::test {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> stream_files(const std::string& trace) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(trace)) {
    if (entry.path().filename().string().starts_with("channel0_") &&
        !entry.path().has_extension()) {
      files.push_back(entry.path());
    }
  }
  return files;
}

TEST(Registration, AProgramWithNoDaemonRunsAndLeavesNothingBehind) {
  const Tracing tracing;
  LineProgram program(tracing);
  program.say("alone");
  const Finished finished = program.finish();
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(finished.err, "");
  EXPECT_TRUE(fs::is_empty(tracing.path("")));
}

TEST(Registration, AProgramIsPickedUpByEachLaterDaemonAndSession) {
  Tracing tracing;
  LineProgram program(tracing);
  for (const std::string name : {"first", "second"}) {
    program.say("unseen");
    tracing.start_daemon();
    ASSERT_TRUE(eventually(
        [&] { return tracing.ok({"list", "-u"}).find("core:line") != std::string::npos; }));
    const std::string trace = tracing.start_session(name);
    program.say("seen");
    tracing.stop_daemon();
    EXPECT_EQ(bare_events(trace), Lines{"core:line: { length = 4 }"});
  }
}

TEST(Registration, WorksInAHomeTooDeepForASocketAddress) {
  const Tracing tracing;
  const Environment deep{"RINGTAIL_HOME=" + tracing.path(std::string(150, 'd'))};
  Process daemon({product_program("ringtaild")}, deep);
  ASSERT_TRUE(eventually([&] {
    return fs::exists(tracing.path(std::string(150, 'd') + "/.ringtail/ringtaild.pid"));
  }));
  tracing.ok({"record", "-o", tracing.path("trace"), "--", test_program("core_program"), "types"},
             deep);
  EXPECT_EQ(event_count(tracing.path("trace")), 36U);
}

TEST(Daemon, EndsByItselfWhenIdle) {
  const Tracing tracing;
  EXPECT_EQ(
      run({product_program("ringtaild"), "--exit-when-idle", "0.01"}, tracing.environment()).status,
      0);
  EXPECT_FALSE(fs::exists(tracing.home().control_socket()));
}

using RunningDaemon = TracingTest;

TEST_F(RunningDaemon, WritesALoneEventWithoutBeingAsked) {
  const std::string trace = start_session("slow");
  LineProgram program(*this);
  program.say("one");
  EXPECT_TRUE(eventually([&] { return counts().recorded == 1; }));
  EXPECT_EQ(event_count(trace), 1U);
}

TEST_F(RunningDaemon, FinishesEveryTraceOnSigterm) {
  const Arguments never_flushed{"--switch-timer=0"};
  const Lines traces{start_session("one", "*", never_flushed),
                     start_session("two", "*", never_flushed)};
  LineProgram program(*this);
  program.say("last");
  EXPECT_EQ(counts().buffered, 1U);
  // It says this once its actor system has waited for every actor.
  EXPECT_NE(stop_daemon().err.find("every trace is finished"), std::string::npos);
  for (const std::string& trace : traces) {
    EXPECT_EQ(event_count(trace), 1U);
  }
  program.say("after");
  EXPECT_TRUE(fs::is_empty(home().state_directory()));
}

TEST_F(RunningDaemon, IndexesEveryPacket) {
  const std::string trace = start_session("indexed", "*", {"--subbuf-size=4k", "--num-subbuf=256"});
  ASSERT_EQ(run_program({"core_program", "flood", "0", "1", "20000"}).status, 0);
  ok({"destroy"});
  std::size_t entries = 0;
  for (const fs::path& stream : stream_files(trace)) {
    const std::string index =
        read_file(stream.parent_path() / "index" / (stream.filename().string() + ".idx")).value();
    EXPECT_EQ(index.substr(0, 4), "\xC1\xF1\xDC\xC1");
    std::uint64_t offset = 0;
    for (std::size_t at = 16; at < index.size(); at += 72, ++entries) {
      std::array<std::uint64_t, 2> offset_and_bits{};
      std::memcpy(offset_and_bits.data(), index.data() + at, sizeof offset_and_bits);
      ASSERT_EQ(be64toh(offset_and_bits[0]), offset);
      offset += be64toh(offset_and_bits[1]) / 8;
    }
    EXPECT_EQ(offset, fs::file_size(stream));
  }
  EXPECT_GT(entries, 60U);
  // It would warn of an index that it cannot use.
  EXPECT_EQ(run({"babeltrace2", "-c", "sink.utils.dummy", trace}).err, "");
}

TEST(Daemon, ClearsWhatAKilledOneWrote) {
  Tracing tracing;
  tracing.start_daemon();
  const std::string trace = tracing.start_session("s", "core:*");
  tracing.run_program({"core_program", "flood", "0", "1", "100"});
  tracing.ok({"view"});
  tracing.kill_daemon();
  tracing.start_daemon();
  tracing.ok({"clear"});
  tracing.run_program({"core_program", "flood", "0", "1", "3"});
  tracing.ok({"destroy"});
  EXPECT_EQ(event_count(trace), 3U);
}

class ManyProcesses : public TracingTest {
 protected:
  void SetUp() override {
    start_daemon();
    ok({"create", "s", "-o", path("s"), "--shm-path", path("shm")});
    ok({"enable-channel", "c", "--buffers-pid", "--subbuf-size=4k", "--thread-rings=1"});
    ok({"enable-event", "-c", "c", "*"});
    ok({"start"});
  }

  std::string rings() const { return path("shm/" + list_directory(path("shm"))->at(0)); }

  /// Returns once the session has stored that they have ended.
  void pass(int programs) const {
    for (int count = 0; count < programs; ++count) {
      ASSERT_EQ(run_program({"core_program", "types"}).status, 0);
    }
    ASSERT_TRUE(
        eventually([&] { return list_directory(rings()).value() == Lines{"journal", "session"}; }));
    ok({"stop"});
    ok({"start"});
  }
};

TEST_F(ManyProcesses, LeaveAShortJournalThatALaterDaemonGoesOnFrom) {
  pass(1);
  const std::uintmax_t of_one = fs::file_size(rings() + "/journal");
  for (int round = 0; round < 6; ++round) {
    pass(10);
  }
  EXPECT_LT(fs::file_size(rings() + "/journal"), of_one * 50);
  kill_daemon();
  start_daemon();
  EXPECT_EQ(counts().recorded, 61U * 36);
  ok({"clear"});
  pass(1);
  EXPECT_EQ(event_count(path("s")), 36U);
}

TEST_F(ManyProcesses, AreRecoveredAfterADaemonWasKilledBetweenItsTwoJournals) {
  pass(1);
  kill_daemon();
  fs::resize_file(rings() + "/journal", fs::file_size(rings() + "/journal") / 2);
  start_daemon();
  LineProgram program(*this);
  program.say("last");
  kill_daemon();
  ok({"recover", path("shm")});
  EXPECT_EQ(event_count(path("s")), 37U);
}

TEST(Daemon, GivesNoTwoSessionsOneDirectory) {
  Tracing tracing;
  tracing.start_daemon();
  const std::string trace = tracing.start_session("first");
  ASSERT_EQ(::symlink(trace.c_str(), tracing.path("link").c_str()), 0);
  const Finished second = tracing.ringtail({"create", "second", "-o", tracing.path("link")});
  EXPECT_NE(second.err.find("a session already writes to"), std::string::npos) << second.err;
}

}  // namespace
}  // namespace ringtail::test
