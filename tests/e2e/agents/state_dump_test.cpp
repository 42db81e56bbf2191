#include <set>

#include "tests/e2e/agents/agents_test.hpp"

namespace ringtail::test {
namespace {

class StateDump : public TracingTest {
 protected:
  static void tell(Process& program, const std::string& command) {
    program.write_line(command);
    ASSERT_EQ(program.read_line(), "done");
  }

  Lines events_of(const std::string& session) const {
    ok({"destroy", session});
    return bare_events(path(session));
  }

  /// Runs `record` with these flags and this command, into the trace "recorded".
  Lines record(Arguments arguments, const Environment& more = {}) const {
    std::filesystem::remove_all(path("recorded"));
    arguments.insert(arguments.begin(), {"record", "-o", path("recorded")});
    ok(arguments, more);
    return bare_events(path("recorded"));
  }
};

TEST_F(StateDump, CallbacksReachOnlyTheSessionThatAsked) {
  start_session("early");
  Process program = start_program({"stateful"});
  tell(program, "sell");
  start_session("late");
  tell(program, "sell");
  ok({"regenerate", "statedump", "-s", "late"});
  tell(program, "sell");
  ok({"stop", "early"});
  EXPECT_EQ(ringtail({"regenerate", "statedump", "-s", "early"}).status, 1);
  ok({"start", "early"});
  tell(program, "remove");
  ok({"regenerate", "statedump", "-s", "late"});
  EXPECT_EQ(program.wait().status, 0);
  EXPECT_THAT(values_of(events_of("early"), "count"), ElementsAre("7", "4"));
  EXPECT_THAT(values_of(events_of("late"), "count"), ElementsAre("6", "5"));
}

TEST_F(StateDump, ALinkedProgramDescribesItselfToALateSession) {
  Process program = start_program({"stateful_with_dump"});
  tell(program, "sell");
  start_session("late", "lttng_ust_statedump:*");
  ok({"regenerate", "statedump"});
  const Lines events = events_of("late");
  EXPECT_THAT(values_of(events, "procname"), ElementsAre("stateful_with_d", "stateful_with_d"));
  EXPECT_EQ(containing(events, "/stateful_with_dump\"").size(), 2U);
  EXPECT_EQ(containing(events, "statedump:end").size(), 2U);
}

TEST_F(StateDump, PathsHoldAfterTheProgramHasChangedDirectory) {
  namespace fs = std::filesystem;
  for (const std::string folder : {"first", "second"}) {
    fs::create_directory(path(folder));
    fs::copy_file(test_program("libstateful_plugin.so"), path(folder + "/plug in.so"));
  }
  const std::string loaded = fs::canonical(path("first/plug in.so"));
  const Arguments steps{"cd " + path("first"), "hold ./plug in.so", "cd ../second",
                        "hold ./plug in.so"};

  Process program = start_program({"stateful_with_dump"});
  for (const std::string& step : steps) {
    tell(program, step);
  }
  start_session("late", "lttng_ust_statedump:*");
  // An upgrade replaces the file.
  fs::remove(loaded);
  fs::copy_file(path("second/plug in.so"), loaded);
  ok({"regenerate", "statedump"});
  EXPECT_THAT(values_of(containing(events_of("late"), "plug in"), "path"),
              ElementsAre(loaded, loaded));

  Arguments command{"--state-dump", "--", test_program("stateful")};
  command.insert(command.end(), steps.begin(), steps.end());
  command.emplace_back("fork");
  // Each dlopen, the load, and the child's dump.
  EXPECT_THAT(values_of(containing(record(command), "plug in"), "path"),
              ElementsAre(loaded, loaded, loaded, loaded));
}

TEST_F(StateDump, APlainProgramHasNone) {
  const Lines events = record({"--", test_program("stateful"), "sell", "fork"});
  EXPECT_EQ(events.size(), 3U);
  EXPECT_EQ(containing(events, "shop:"), events);
}

TEST_F(StateDump, TheEnvironmentLeavesPartsOut) {
  const Arguments command{"--no-context", "--state-dump", "--", test_program("stateful"), "sell"};
  EXPECT_THAT(containing(record(command, {"LTTNG_UST_WITHOUT_BADDR_STATEDUMP=0"}), "statedump"),
              ElementsAre(HasSubstr(":start"), HasSubstr("{ procname = \"stateful\" }"),
                          HasSubstr(":end")));
  const Lines events = record(command, {"LTTNG_UST_WITHOUT_PROCNAME_STATEDUMP=1"});
  EXPECT_TRUE(containing(events, "procname").empty());
  EXPECT_FALSE(containing(events, "bin_info").empty());
}

TEST_F(StateDump, ViewNamesFunctionsInProgramPluginAndChild) {
  const Lines events = record({"--functions", "--", test_program("stateful"), "sell", "fork",
                               test_program("libstateful_plugin.so")});
  EXPECT_THAT(containing(events, "lttng_ust_lib:load"),
              ElementsAre(HasSubstr("libstateful_plugin.so")));
  EXPECT_EQ(values_of(containing(events, "lttng_ust_lib:unload"), "baddr"),
            values_of(containing(events, "lttng_ust_lib:load"), "baddr"));
  const Lines entries =
      containing(split_lines(ok({"view", "--symbols", path("recorded")})), "func_entry");
  for (const char* function : {"sell", "work_in_child", "plugin_answer"}) {
    EXPECT_EQ(containing(entries, function).size(), 1U) << function;
  }
}

TEST_F(StateDump, TheIpContextBringsItWhateverIsSelected) {
  record({"-t", "ip", "-e", "shop:stock", "--filter", "count > 0", "--", test_program("stateful"),
          "sell"});
  EXPECT_THAT(containing(split_lines(ok({"view", "--symbols", path("recorded")})), "shop:"),
              ElementsAre(HasSubstr("describe_stock")));
}

/// The events that do not depend on the tracer's own libraries, in no order.
std::set<std::string> comparable_dump(const Lines& events) {
  std::set<std::string> bases{""};
  for (const char* object : {"/libc.so", "/ld-linux", "vdso", "/app\""}) {
    bases.insert(values_of(containing(events, object), "baddr").at(0));
  }
  std::set<std::string> kept;
  for (const std::string& event : events) {
    const Lines base = values_of({event}, "baddr");
    if (bases.contains(base.empty() ? "" : base[0])) {
      kept.insert(masked({event}, {"baddr"})[0]);
    }
  }
  return kept;
}

TEST_F(StateDump, EqualsLttngs) {
  if (kSanitized) {
    GTEST_SKIP() << kNotForSanitized;
  }
  LttngPeer peer;
  const std::string app = peer.path("app");
  const auto build = [&](const Environment& environment) {
    const Finished built = run({"cc", kAgentPrograms + "tracef.c", "-o", app, "-no-pie",
                                "-Wl,--build-id=0x0123abcd", "-llttng-ust"},
                               environment);
    ASSERT_EQ(built.status, 0) << built.err;
  };
  build({});
  const Lines theirs = bare_events(peer.record({"-u", "lttng_ust_statedump:*"}, {app}));
  build({"CPATH=" RINGTAIL_COMPAT "/include", "LIBRARY_PATH=" RINGTAIL_COMPAT "/lib"});
  const Lines ours = record({"--no-context", "-e", "lttng_ust_statedump:*", "--", app},
                            {"LD_LIBRARY_PATH=" RINGTAIL_COMPAT "/lib"});
  // The two builds of the program differ in size.
  const auto comparable = [](Lines events) {
    for (std::string& event : events) {
      event = event.find("/app\"") == std::string::npos ? event : masked({event}, {"memsz"})[0];
    }
    return comparable_dump(events);
  };
  EXPECT_EQ(comparable(ours), comparable(theirs));
  EXPECT_EQ(values_of(containing(ours, "/app\""), "baddr"),
            values_of(containing(theirs, "/app\""), "baddr"));
}

}  // namespace
}  // namespace ringtail::test
