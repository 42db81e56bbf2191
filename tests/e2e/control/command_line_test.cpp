#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>

#include "apps/flags/quantities.hpp"
#include "protocol/os/file.hpp"
#include "protocol/os/unix_address.hpp"
#include "tests/e2e/control/control_test.hpp"

namespace ringtail::test {
namespace {

TEST(CommandLine, EveryCommandHasHelpWithAnExample) {
  const Tracing tracing;
  const Lines commands = split_lines(tracing.ok({"--list-commands"}));
  EXPECT_GE(commands.size(), 21U);
  for (const std::string& command : commands) {
    const std::string help = tracing.ok({command, "--help"});
    EXPECT_NE(help.find("ringtail " + command, help.find("\nExample")), std::string::npos) << help;
    EXPECT_THAT(help, HasSubstr("--json"));
  }
  EXPECT_EQ(tracing.ok({"help", "stop"}), tracing.ok({"stop", "-h"}));
  EXPECT_EQ("ringtail " + tracing.json({"version"}).at("version").get<std::string>() + "\n",
            tracing.ok({"--version"}));
}

TEST(CommandLine, HelpListsEachCommandUnderAJob) {
  const Tracing tracing;
  const std::string help = tracing.ok({"--help"});
  for (const std::string& command : split_lines(tracing.ok({"--list-commands"}))) {
    EXPECT_THAT(help, HasSubstr("\n  " + command + "  "));
  }
  EXPECT_THAT(help, HasSubstr("\nRead a trace:\n  view "));
  for (const std::string& line : split_lines(help + tracing.ok({"record", "--help"}))) {
    EXPECT_LE(line.size(), 100U) << line;
  }
}

TEST(CommandLine, MisuseGetsOneLineAndStatusTwo) {
  const Tracing tracing;
  for (const auto& [arguments, part] : std::vector<std::pair<Arguments, std::string>>{
           {{}, "no command"},
           {{"strat"}, "did you mean 'start'?"},
           {{"create", "--outptu", "x"}, "did you mean '--output'?"},
           {{"create", "a", "b"}, "unexpected argument 'b'"},
           {{"create", "--output=", "a"}, "empty"},
           {{"create", "-o", "a", "-o", "b"}, "more than once"},
           {{"create", "--clock", "sundial"}, "auto, monotonic"},
           {{"enable-channel", "c", "--subbuf-size", "4x"}, "--subbuf-size: '4x' is not a size"},
           {{"enable-channel", "c", "--num-subbuf", "-1"}, "--num-subbuf"},
           {{"enable-channel", "c", "--discard", "--overwrite"}, "exclude each other"},
           {{"enable-event"}, "--all"},
           {{"enable-event", "a", "--loglevel", "loud"}, "unknown log level 'loud'"},
           {{"track", "--vpid"}, "either values or --all"},
           {{"snapshot", "take"}, "record, add-output"},
           {{"record"}, "no command to record"}}) {
    expect_one_line(tracing.ringtail(arguments), 2, part);
  }
  EXPECT_FALSE(tracing.daemon_pid());
}

TEST(CommandLine, RefusesByNameWhatIsNotBuilt) {
  const Tracing tracing;
  expect_one_line(tracing.ringtail({"track", "--uid", "0"}), 1, "--uid is not supported");
  expect_one_line(tracing.ringtail({"--relayd-path=relay", "list"}), 1,
                  "--relayd-path is not supported");
  expect_one_line(tracing.ringtail({"--mi", "xml", "list"}), 1, "--mi is not supported");
}

TEST(CommandLine, ErrorsAreJsonTooAndNeverEscapes) {
  const Tracing tracing;
  const Finished failed = tracing.ringtail({"start", "a\xff\x1b[2J\xc2\x9b", "--json"});
  expect_one_line(failed, 1, R"('a\xff\x1b[2J\xc2\x9b')");
  EXPECT_EQ(nlohmann::json::parse(failed.out).at("error").at("code"), "session_not_found");
  EXPECT_EQ(nlohmann::json::parse(tracing.ringtail({"--json", "x"}).out).at("error").at("code"),
            "usage");
}

TEST(CommandLine, GeneralFlagsMayFollowTheCommand) {
  const Tracing tracing;
  expect_one_line(tracing.ringtail({"create", "--no-sessiond"}), 1, "no daemon");
  expect_one_line(tracing.ringtail({"create", "--sessiond-path", tracing.path("absent")}), 1,
                  tracing.path("absent"));
  expect_one_line(tracing.ringtail({"list", "--mi", "xml"}), 1, "--mi is not supported");
  EXPECT_EQ(tracing.ok({"create", "s", "--snapshot", "-q"}), "");
  EXPECT_THAT(tracing.ringtail({"list", "-v"}).err, HasSubstr("The daemon is version"));
  EXPECT_EQ(tracing.ok({"list", "--version"}), tracing.ok({"version"}));
  EXPECT_EQ(tracing.ok({"add-trigger", "--condition", "event-rule-matches", "--type", "user", "-q",
                        "--action", "notify"}),
            "");
  // Its own -n, and the traced command's flags.
  EXPECT_THAT(tracing.ok({"snapshot", "add-output", "-n", "mine", tracing.path("out")}),
              HasSubstr("mine"));
  const Finished quiet = tracing.ringtail({"record", "-q", "echo", "-q", "--verbose", "-V"});
  EXPECT_EQ(quiet.out, "-q --verbose -V\n");
  EXPECT_EQ(quiet.err, "");
  EXPECT_THAT(tracing.ringtail({"record", "true", "-q"}).err, HasSubstr("Recorded"));
  EXPECT_THAT(tracing.ok({"--complete", "record", "--qui"}), HasSubstr("--quiet"));
}

TEST(CommandLine, Quantities) {
  EXPECT_EQ(parse_size("64k"), 65536U);
  EXPECT_EQ(parse_size("3G"), std::uint64_t{3} << 30);
  EXPECT_EQ(parse_size("0x1000"), 4096U);
  for (const char* bad : {"", "k", "-1", "1.5", "9999999999999G", "99999999999999999999"}) {
    EXPECT_FALSE(parse_size(bad)) << bad;
  }
  EXPECT_EQ(parse_microseconds("20ms"), 20000U);
  EXPECT_FALSE(parse_count("4294967296"));
  EXPECT_EQ(describe_size(1536), "1.5 KiB");
}

TEST(OnDemand, OnlyCreatingStartsADaemon) {
  const Tracing tracing;
  EXPECT_TRUE(tracing.json({"list"}).at("sessions").empty());
  tracing.ok({"destroy", "--all"});
  expect_one_line(tracing.ringtail({"stop", "nobody"}), 1, "no session 'nobody'");
  expect_one_line(tracing.ringtail({"status"}), 1, "no current session");
  expect_one_line(tracing.ringtail({"--no-sessiond", "create"}), 1, "no daemon");
  expect_one_line(tracing.ringtail({"create"}, {"RINGTAILD_PATH=" + tracing.path("absent")}), 1,
                  tracing.path("absent"));
  EXPECT_FALSE(tracing.daemon_pid());
  tracing.ok({"create", "first"});
  EXPECT_TRUE(tracing.daemon_pid());
  EXPECT_THAT(tracing.status().at("output"), HasSubstr("/ringtail-traces/first-2"));
}

TEST(OnDemand, RacingCommandsShareOneDaemon) {
  const Tracing tracing;
  std::vector<Process> commands;
  for (const char* name : {"a", "b", "c", "d"}) {
    commands.push_back(tracing.start_ringtail({"create", name}));
  }
  for (Process& command : commands) {
    const Finished finished = command.wait();
    EXPECT_EQ(finished.status, 0) << finished.err;
  }
  EXPECT_EQ(tracing.json({"list"}).at("sessions").size(), 4U);
}

TEST(OnDemand, ACommandOutlivesADaemonThatIsJustEnding) {
  const Tracing tracing;
  const std::string path = tracing.home().control_socket();
  ASSERT_TRUE(make_directories(tracing.home().run_directory));
  const Result<UnixAddress> address = UnixAddress::of_path(path);
  UniqueFd ending(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  ASSERT_TRUE(::bind(ending.get(), address->get(), address->size()) == 0 &&
              ::listen(ending.get(), 1) == 0);
  Process command = tracing.start_ringtail({"create", "s"});
  pollfd connected{ending.get(), POLLIN, 0};
  ASSERT_EQ(::poll(&connected, 1, 60'000), 1);
  ::unlink(path.c_str());
  ending.reset();
  const Finished finished = command.wait();
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(tracing.status().at("name"), "s");
}

using Daemon = ScriptedTest;

TEST_F(Daemon, SessionsOfAKilledOneAreRestoredOnDemand) {
  start_session("kept");
  kill_daemon();
  EXPECT_EQ(status("kept").at("active"), true);
}

TEST_F(Daemon, AFrozenOneIsNamed) {
  ok({"create", "s"});
  daemon().signal(SIGSTOP);
  siginfo_t stopped{};
  ASSERT_EQ(::waitid(P_PID, daemon().pid(), &stopped, WSTOPPED), 0);
  expect_one_line(ringtail({"destroy"}), 1,
                  "(pid " + std::to_string(daemon().pid()) + ") does not answer");
}

TEST_F(Daemon, BadInputChangesNothing) {
  std::filesystem::create_directory(path("used"));
  std::ofstream(path("used/file")) << "precious";
  ok({"create", "s", "-o", path("s")});
  const nlohmann::json before = json({"list"});
  for (const auto& [arguments, part] : std::vector<std::pair<Arguments, std::string>>{
           {{"create", "s"}, "'s'"},
           {{"create", "a/b"}, "a/b"},
           {{"create", std::string(300, 'n')}, "200"},
           {{"create", "t", "-o", path("used")}, path("used")},
           {{"create", "t", "-o", path("used/file/below")}, path("used/file")},
           {{"start", "absent"}, "absent"},
           {{"stop"}, "'s'"},
           {{"set-session", "absent"}, "absent"},
           {{"enable-channel", "c", "--subbuf-size", "0"}, "size"},
           {{"enable-channel", "good,../bad"}, "../bad"},
           {{"disable-channel", "absent"}, "absent"},
           {{"add-context", "-t", "vtid", "-t", "procnam"}, "procname"},
           {{"track", "--vuid", "no-such-user"}, "no-such-user"},
           {{"untrack", "--vpid", "5"}, "every vpid"},
           {{"snapshot", "record"}, "snapshot"}}) {
    expect_one_line(ringtail(arguments), 1, part);
  }
  EXPECT_EQ(json({"list"}), before);
  EXPECT_EQ(std::filesystem::file_size(path("used/file")), 8U);
}

TEST(Calibrate, MeasuresAndVerifies) {
  const Tracing tracing;
  const nlohmann::json cost = tracing.json({"calibrate"});
  EXPECT_EQ(cost.at("events"), 1'050'000);
  for (const char* figure : {"enabled_ns", "disabled_ns", "clock_ns"}) {
    EXPECT_TRUE(cost.at(figure).is_number()) << figure;
  }
  EXPECT_FALSE(tracing.daemon_pid());
}

}  // namespace
}  // namespace ringtail::test
