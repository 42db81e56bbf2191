#include <csignal>

#include "tests/e2e/control/record_test.hpp"

namespace ringtail::test {
namespace {

class RecordInNamespaces : public Record {
 protected:
  void SetUp() override {
    if (run({"unshare", "-rmnpf", "--mount-proc", "true"}).status != 0) {
      GTEST_SKIP() << "this user may not make namespaces";
    }
  }
};

/// A script that has `scripted` count once behind each of the ways.
std::string counting_behind(const Lines& ways, const Lines& ways_without_door) {
  std::string script = "set -e; cd $1\n";
  for (const std::string& way : ways) {
    script += way + " $0 'count 1'\n";
  }
  script += "exec 1023>&-\n";
  for (const std::string& way : ways_without_door) {
    script += way + " $0 'count 1'\n";
  }
  return script;
}

TEST_F(Record, FollowsDescendantsWhateverTheirEnvironment) {
  const Lines ways{"", "env -i", "RINGTAIL_HOME=other", "RINGTAIL_HOME=$1/./",
                   // As sudo does.
                   "prlimit --locks=unlimited env -i"};
  const Finished finished = ringtail(recording_script(counting_behind(ways, ways)));
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(event_count(trace_), 2 * ways.size());
}

TEST_F(Record, FollowsDescendantsOutOfTheDirectoryOfARelativeHome) {
  const Finished finished = run_program(behind(
      {"env", "-C", path(""), "RINGTAIL_HOME=."},
      {"record", "--no-context", "-o", "out/trace", "env", "-C", "/", scripted_, "count 3"}));
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(bare_events(trace_), numbered(0, 3));
}

TEST_F(Record, ARecordInsideAnotherServesBothWithEitherDaemon) {
  const Tracing other;
  for (const std::string& inner_home : {path(""), other.path("")}) {
    std::filesystem::remove_all(path("out"));
    ok(recording_script("RINGTAIL_HOME=" + inner_home + " " + product_program("ringtail") +
                        " record --no-context -o $1/out/inner env -i $0 'count 2'"));
    EXPECT_EQ(bare_events(trace_), numbered(0, 2));
    EXPECT_EQ(bare_events(path("out/inner")), numbered(0, 2));
  }
}

TEST_F(Record, AnInstrumentedProgramHasNoDescriptorOfOurs) {
  const std::string script = "echo $$; exec $0";
  Process record = start_ringtail(recording_script(script));
  const std::string descriptors = "/proc/" + record.read_line().value() + "/fd/";
  order(record, "ping");
  EXPECT_TRUE(std::filesystem::is_symlink(descriptors + "0"));
  EXPECT_FALSE(std::filesystem::is_symlink(descriptors + "1023"));
  record.wait();
}

TEST_F(RecordInNamespaces, FollowsDescendantsIntoThemAndIntoAnotherRoot) {
  // The new root has neither the home nor /proc. The sanitizers need the latter.
  const std::string confine =
      std::string(
          R"( sh -c 'mkdir -p root; mount --rbind / root; mount -t tmpfs none root$PWD; )") +
      (kSanitized ? "" : "mount -t tmpfs none root/proc; ") +
      R"(exec unshare -R root env -i "$@"' -)";
  const Lines ways{"unshare -U env -i", "unshare -rn env -i", "unshare -rmnpf" + confine};
  const Lines without_door{"unshare -rn", "unshare -rpf --mount-proc env -i",
                           "unshare -rm" + confine};
  const Finished finished = ringtail(recording_script(counting_behind(ways, without_door)));
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(event_count(trace_), ways.size() + without_door.size());
}

TEST_F(RecordInNamespaces, NamesAProgramThatIsCutOff) {
  Process record = start_program(behind({"sh", "-c", R"(exec "$@" 2>&1)", "-"},
                                        recording_script("unshare -rn env -i $0 1023>&-")));
  EXPECT_THAT(record.read_line().value(), testing::ContainsRegex("'scripted'.* is not recorded"));
  EXPECT_EQ(record.wait().status, 0);
}

TEST_F(RecordInNamespaces, WorksWhicheverContainerStartedTheDaemon) {
  const auto expect_recorded = [&](const Arguments& container) {
    std::filesystem::remove_all(trace_);
    const Finished finished =
        run_program(behind(container, recording({}, {"count 3"})), {"TMPDIR=" + path("temporary")});
    EXPECT_EQ(finished.status, 0) << finished.err;
    EXPECT_EQ(bare_events(trace_), numbered(0, 3));
    EXPECT_TRUE(std::filesystem::is_empty(path("temporary")));
  };
  std::filesystem::create_directories(path("temporary"));
  std::filesystem::create_directories(path("out"));
  start_daemon();
  expect_recorded({"unshare", "-rpf", "--mount-proc"});
  // With only the directory that is meant for containers.
  expect_recorded({"unshare", "-rm", "sh", "-c",
                   R"(cd $0; mount -t tmpfs none $0; mkdir $0/programs;
                      mount --no-canonicalize --bind programs $0/programs; exec "$@")",
                   home().run_directory});
  // With the host's /proc.
  expect_recorded({"unshare", "-rpf"});
  stop_daemon();
  start_daemon_with({"unshare", "-rm", "sh", "-c", "mount -t tmpfs none $1 && exec $0",
                     product_program("ringtaild"), path("out")});
  expect_recorded({});
  stop_daemon();
  Process contained = start_program(
      {"unshare", "-rpf", "--mount-proc", "--kill-child", product_program("ringtaild")});
  ASSERT_TRUE(eventually([&] { return daemon_pid().has_value(); }));
  expect_recorded({});
}

TEST_F(RecordInNamespaces, TheDaemonKnowsDescendantsUnderAnOuterProc) {
  const Finished finished =
      run_program(behind({"unshare", "-rpf"}, recording_script("$0 'count 3'; true")));
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(bare_events(trace_), numbered(0, 3));
}

TEST_F(Record, NamesADescendantThatItMayNotRecord) {
  if (::geteuid() != 0 || kSanitized) {
    GTEST_SKIP() << "needs root, and programs that may change their user";
  }
  // Capabilities stand in for sudo, and let the users reach the build.
  const auto as_user = [](const std::string& id) {
    const std::string rights = "+setuid,+setgid,+dac_override";
    return "setpriv --reuid " + id + " --inh-caps " + rights + " --ambient-caps " + rights;
  };
  const Finished finished = run_program(
      behind({"sh", "-c", "exec " + as_user("4321") + " \"$@\"", "-"},
             recording_script("$0 'count 1'; " + as_user("4322") + " env -i $0 'count 5'")));
  EXPECT_THAT(finished.err, testing::ContainsRegex("not recorded.*another user.*'scripted'"));
  EXPECT_EQ(bare_events(trace_), numbered(0, 1));
}

TEST_F(Record, NamesTheDescendantsThatOutliveIt) {
  const Finished finished = ringtail(
      recording_script("mkfifo $1/up; (echo >$1/up; exec sleep 100) & read <$1/up; echo $!"));
  const pid_t survivor = std::stoi(finished.out);
  ::kill(survivor, SIGKILL);
  EXPECT_THAT(finished.err, testing::ContainsRegex("1 descendant still running: .*pid " +
                                                   std::to_string(survivor)));
}

TEST_F(Record, WaitsForDescendantsButNotForADaemonOrAnEarlierChild) {
  start_daemon();
  Process record =
      start_program(behind({"bash", "-c", R"(exec "$@" 2> >(cat >&2))", "-"},
                           recording_script("setsid $0 <&0 & exit 3", {"--wait-descendants"})));
  order(record, "count 2");
  kill_daemon();
  ASSERT_TRUE(eventually([&] { return daemon_pid().has_value(); }));
  ASSERT_TRUE(eventually([&] { return json({"list", "-u"}).at("programs").size() == 1; }));
  order(record, "count 2");
  EXPECT_EQ(record.wait().status, 3);
  EXPECT_EQ(bare_events(trace_), numbered(0, 4));
}

TEST_F(Record, ASignalReachesDescendantsAndEndsTheWaitForThem) {
  Process record = start_ringtail(
      recording_script("echo $$; " + test_program("signalled") + " &", {"--wait-descendants"}));
  const std::string command = "/proc/" + record.read_line().value();
  ASSERT_EQ(record.read_line(), "ready");
  ASSERT_TRUE(eventually([&] { return !std::filesystem::exists(command); }));
  record.signal(SIGTERM);
  EXPECT_EQ(record.read_line(), std::to_string(SIGTERM));
  const Finished finished = record.wait();
  ::killpg(record.pid(), SIGKILL);
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.err, HasSubstr("still running: 'signalled'"));
}

}  // namespace
}  // namespace ringtail::test
