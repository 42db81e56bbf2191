#include "tests/e2e/agents/agents_test.hpp"

namespace ringtail::test {
namespace {

constexpr const char* kPython = "/usr/bin/python3";

class PythonAgent : public AgentTest {
 protected:
  Process start_python(const Arguments& functions) const {
    Arguments command{kPython, "-B", kAgentPrograms + "logs.py"};
    command.insert(command.end(), functions.begin(), functions.end());
    return start_switched(command);
  }

  Finished python(const Arguments& functions) const {
    Finished finished = start_python(functions).wait();
    EXPECT_EQ(finished.status, 0) << finished.err;
    return finished;
  }

  void enable_mixed_rules() const {
    ok({"enable-event", "-p", "db*", "-x", "db.pool", "--loglevel", "python_warning"});
    ok({"enable-event", "-p", "db.pool", "--loglevel-only", "25"});
    ok({"enable-event", "--python", "web", "--filter", "msg == \"*10\""});
    ok({"enable-event", "-p", "db", "--loglevel-only", "ERROR"});
  }
};

TEST_F(PythonAgent, RulesSelectByLoggerLevelAndFilter) {
  enable_mixed_rules();
  python({"levels"});
  EXPECT_THAT(values_of(logged(), "msg"), ElementsAre("db 30", "db 40", "db.pool 25", "web 10"));
  const std::string status = ok({"status"});
  EXPECT_THAT(status, HasSubstr("Channel lttng_python_channel [enabled]: python domain"));
  EXPECT_THAT(status, HasSubstr("at WARNING or more severe [enabled]\n    matched db\n"));
  EXPECT_THAT(ok({"status", "--json"}), HasSubstr("\"25\""));
}

TEST_F(PythonAgent, RecordIncludesLogRecordsAndSelectsAmongThem) {
  const std::pair<Arguments, Lines> cases[] = {
      {{"--loglevel", "ERR"}, {"db 40", "db.pool 40", "web 40"}},
      {{"-e", "web"}, {"web 10", "web 25", "web 30", "web 40"}},
      {{"-e", "lttng_python:*", "-x", "db*", "--loglevel-only", "WARNING"}, {"web 30"}},
      {{"-x", "lttng_python:event"}, {}}};
  const auto record = [&](Arguments line) {
    std::filesystem::remove_all(path("trace"));
    line.insert(line.begin(), {product_program("ringtail"), "record", "-o", path("trace")});
    line.insert(line.end(), {kPython, "-B", kAgentPrograms + "logs.py", "levels"});
    return start_switched(line).wait().err;
  };
  EXPECT_THAT(record({}), testing::Not(HasSubstr("warning")));
  EXPECT_EQ(containing(values_of(bare_events(path("trace")), "procname"), "python").size(),
            event_count(path("trace")));
  EXPECT_EQ(values_of(bare_events(path("trace")), "msg").size(), 12U);
  for (const auto& [flags, messages] : cases) {
    EXPECT_THAT(record(flags), testing::Not(HasSubstr("warning"))) << flags.at(1);
    EXPECT_EQ(values_of(bare_events(path("trace")), "msg"), messages);
  }
}

TEST_F(PythonAgent, ARecordFiresATrigger) {
  ok({"add-trigger", "--condition=event-rule-matches", "--type=python", "--name=db",
      "--log-level=ERROR..", "--capture=msg", "--action=notify"});
  python({"levels"});
  EXPECT_THAT(ok({"remove-trigger", "trigger0"}), HasSubstr("fired 1 time."));
  EXPECT_THAT(ok({"notifications", "--kept", "--timeout=0"}), HasSubstr("{ msg = 'db 40' }"));
}

TEST_F(PythonAgent, RulesHoldForMoreLoggersThanHaveTypes) {
  enable_mixed_rules();
  ok({"enable-event", "-p", "crowd.7,crowd.299"});
  python({"crowd", "levels"});
  EXPECT_THAT(values_of(logged(), "msg"),
              ElementsAre("7", "299", "db 30", "db 40", "db.pool 25", "web 10"));
}

TEST_F(PythonAgent, RulesReachARunningProgram) {
  Process program = start_python({"serve"});
  const auto log = [&](const std::string& message) {
    program.write_line(message);
    return program.read_line();
  };
  EXPECT_EQ(log("before"), "disabled");
  EXPECT_THAT(ok({"list", "--python"}), HasSubstr("\n  db\n  quiet\n  root\n"));
  EXPECT_THAT(ok({"list", "--jul"}), HasSubstr("No running program"));
  EXPECT_TRUE(containing(split_lines(ok({"list", "-u"})), "lttng_python").empty());
  EXPECT_THAT(ringtail({"enable-event", "-p", "quite"}).err, HasSubstr("'quiet'"));
  ok({"enable-event", "-p", "db"});
  EXPECT_EQ(log("during"), "enabled");
  ok({"disable-event", "-p", "db"});
  EXPECT_EQ(log("after"), "disabled");
  EXPECT_THAT(values_of(logged(), "msg"), ElementsAre("during"));
}

TEST_F(PythonAgent, OtherDomainsRecordNoLogs) {
  ok({"enable-event", "-u", "*", "-x", "lttng_ust_statedump:*"});
  ok({"enable-event", "--jul", "--all"});
  python({"levels"});
  EXPECT_THAT(ok({"status"}), HasSubstr("no program with this domain's agent has run"));
  EXPECT_EQ(counts().recorded + counts().buffered, 0U);
}

TEST_F(PythonAgent, KeepsAwkwardRecords) {
  ok({"enable-event", "-p", "-a"});
  python({"awkward"});
  EXPECT_THAT(
      values_of(logged(), "msg"),
      ElementsAre(R"(a\\0b \\udc80)", "%d (not formatted: TypeError)", "long name", "forked"));
}

TEST_F(PythonAgent, LeavesTheProgramsOwnLoggingAlone) {
  ok({"enable-event", "-p", "web"});
  const Finished finished = python({"sample", "configure", "levels"});
  EXPECT_EQ(finished.err, "{'a': 1}\n");
  EXPECT_EQ(split_lines(finished.out).size(), 9U);
  EXPECT_THAT(values_of(logged(), "msg"), ElementsAre("web 25", "web 30", "web 40"));
}

TEST_F(PythonAgent, LeavesTracebacksToTheProgramsFormatter) {
  ok({"enable-event", "-p", "web"});
  EXPECT_EQ(python({"configure", "fail"}).out, "failed\nno traceback\n");
  EXPECT_THAT(logged(), ElementsAre(HasSubstr("KeyError")));
}

TEST_F(PythonAgent, ItsChannelIsSetUpAsInLttng) {
  ok({"enable-channel", "-u", "lttng_python_channel", "--subbuf-size", "64k"});
  ok({"add-context", "-u", "-t", "procname"});
  ok({"enable-event", "-p", "db"});
  python({"sample"});
  EXPECT_THAT(values_of(logged(), "procname"), ElementsAre("python3"));
  EXPECT_THAT(ok({"status"}), HasSubstr("x 64"));
}

TEST_F(PythonAgent, RefusesWhatCannotWork) {
  EXPECT_THAT(ringtail({"enable-event", "-p", "db", "--loglevel", "SEVERE"}).err,
              HasSubstr("the levels are CRITICAL, ERROR"));
  EXPECT_EQ(ringtail({"enable-event", "-p", "-j", "db"}).status, 2);
  ok({"enable-event", "-u", "x", "-c", "shared"});
  EXPECT_THAT(ringtail({"enable-event", "-p", "db", "-c", "shared"}).err,
              HasSubstr("another domain has a channel 'shared'"));
}

TEST_F(PythonAgent, RecordsWhatLttngRecords) {
  if (run({kPython, "-c", "import importlib.util as u; exit(not u.find_spec('lttngust'))"})
          .status != 0) {
    GTEST_SKIP() << "python3-lttngust is not installed";
  }
  LttngPeer peer;
  std::filesystem::copy(kAgentPrograms + "logs.py", peer.path("logs.py"));
  const Lines theirs =
      logged_by_lttng(peer, "--python", {kPython, peer.path("logs.py"), "sample"}, 2);
  ok({"enable-event", "--python", "--all"});
  python({"sample"});
  const Lines ours = logged();
  ASSERT_EQ(ours.size(), 2U);
  ASSERT_EQ(masked(ours, {"asctime", "thread"}), masked(theirs, {"asctime", "thread"}));
  EXPECT_EQ(values_of(ours, "asctime")[0].size(), values_of(theirs, "asctime")[0].size());
}

}  // namespace
}  // namespace ringtail::test
