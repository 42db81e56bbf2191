#include <fcntl.h>

#include <csignal>

#include "protocol/os/system.hpp"
#include "tests/e2e/control/record_test.hpp"

namespace ringtail::test {
namespace {

/// Has a pseudo-terminal, for a shell with job control.
class RecordAtTerminal : public Record {
 protected:
  void SetUp() override {
    if (!keyboard_ || ::unlockpt(keyboard_.get()) != 0) {
      GTEST_SKIP() << "there are no pseudo-terminals";
    }
  }

  /// In `script`, $0 is `ringtail` and $1 `signalled`. Its standard output stays with the test.
  Process start_shell(const std::string& script) const {
    return start_program({"setsid", "--wait", "sh", "-c", R"(exec bash -mc "$@" <>"$0" 2>&0)",
                          ::ptsname(keyboard_.get()), script, product_program("ringtail"),
                          test_program("signalled")});
  }

  void type(const std::string& keys) const {
    ASSERT_GT(::write(keyboard_.get(), keys.data(), keys.size()), 0);
  }

 private:
  UniqueFd keyboard_{::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
};

/// Expects `number` from `signalled`, and then, by a signal that queues behind it, no second one.
void expect_once(Process& record, int number) {
  EXPECT_EQ(record.read_line(), std::to_string(number));
  record.signal(SIGRTMAX);
  ASSERT_EQ(record.read_line(), std::to_string(SIGRTMAX)) << "after " << number;
}

TEST_F(Record, EverySignalReachesTheCommandOnce) {
  for (const Arguments& command : {Arguments{"record", test_program("signalled")},
                                   Arguments{"record", test_program("signalled"), "own group"}}) {
    Process record = start_ringtail(command);
    ASSERT_EQ(record.read_line(), "ready");
    for (int number = 1; number < SIGRTMIN + 2; ++number) {
      if (number == SIGKILL || number == SIGSTOP || (number > SIGSYS && number < SIGRTMIN)) {
        continue;
      }
      ::killpg(record.pid(), number);
      ASSERT_NO_FATAL_FAILURE(expect_once(record, number));
      record.signal(number);
      ASSERT_NO_FATAL_FAILURE(expect_once(record, number));
    }
    ::sigqueue(record.pid(), SIGUSR1, {.sival_int = 42});
    EXPECT_EQ(record.read_line(), std::to_string(SIGUSR1) + " 42");
    record.signal(SIGRTMAX - 1);
    EXPECT_EQ(record.wait().status, 0);
  }
}

TEST_F(Record, TheCommandInheritsWhatIsIgnoredAndBlocked) {
  const Arguments awkward{"env", "--ignore-signal=CHLD,HUP,PIPE", "--block-signal=USR1,TERM"};
  const Arguments show{"env", "--list-signal-handling", "true"};
  Arguments plain = awkward;
  plain.insert(plain.end(), show.begin(), show.end());
  const std::string expected = run_program(plain).err;
  EXPECT_THAT(expected, HasSubstr("CHLD"));
  Arguments recorded = behind(awkward, {"record"});
  recorded.insert(recorded.end(), show.begin(), show.end());
  const Finished finished = run_program(recorded);
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.err, testing::StartsWith(expected));
  EXPECT_THAT(finished.err.substr(expected.size()), testing::Not(HasSubstr("): ")));
}

TEST_F(Record, StopsAndGoesOnWithTheCommand) {
  Process record = start_ringtail(recording_script("echo $$; exec $0"));
  const pid_t command = std::stoi(record.read_line().value());
  // Whichever of the two is continued.
  for (const pid_t continued : {command, record.pid()}) {
    order(record, "count 1");
    ::kill(command, SIGSTOP);
    ASSERT_TRUE(eventually([&] { return process_is_stopped(record.pid()); }));
    ::kill(continued, SIGCONT);
    ASSERT_TRUE(eventually([&] { return !process_is_stopped(record.pid()); }));
  }
  EXPECT_EQ(record.wait().status, 0);
  EXPECT_EQ(bare_events(trace_), numbered(0, 2));
}

TEST_F(RecordAtTerminal, TheJobIsSuspendedAndResumedAndReadsTheTerminal) {
  Process shell = start_shell(
      "$0 record sh -c 'echo ready; read line; echo $line'; echo $?; fg >/dev/null; echo $?");
  ASSERT_EQ(shell.read_line(), "ready");
  type("\032");
  EXPECT_EQ(shell.read_line(), std::to_string(128 + SIGTSTP));
  type("typed\n");
  EXPECT_EQ(shell.wait().out, "typed\n0\n");
}

TEST_F(RecordAtTerminal, KeysSignalOnceAndStopNothingThatCatchesThem) {
  Process shell = start_shell(R"($0 record sh -c 'echo $PPID; exec $0' $1; echo $?)");
  const pid_t record = std::stoi(shell.read_line().value());
  ASSERT_EQ(shell.read_line(), "ready");
  for (const auto& [key, number] :
       {std::pair{"\003", SIGINT}, {"\034", SIGQUIT}, {"\032", SIGTSTP}}) {
    type(key);
    EXPECT_EQ(shell.read_line(), std::to_string(number));
    ::kill(record, SIGRTMAX);
    EXPECT_EQ(shell.read_line(), std::to_string(SIGRTMAX));
  }
  ::kill(record, SIGRTMAX - 1);
  EXPECT_EQ(shell.wait().out, std::to_string(SIGRTMAX - 1) + "\n0\n");
}

TEST_F(RecordAtTerminal, ACommandThatMakesItsOwnGroupStillReadsTheTerminal) {
  Process shell = start_shell("$0 record timeout 100 head -1; echo $?");
  type("typed\n");
  EXPECT_EQ(shell.wait().out, "typed\n0\n");
}

}  // namespace
}  // namespace ringtail::test
