// `record -p`.

#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "protocol/os/file.hpp"
#include "protocol/os/process_tree.hpp"
#include "tests/e2e/kernel/kernel_test.hpp"
#include "tests/e2e/service/machine.hpp"
#include "tests/support/manual.hpp"

namespace ringtail::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Returns once `recorder` says that it records, and expects no warning before that.
Process once_recording(Process recorder) {
  EXPECT_THAT(recorder.read_line().value_or(""), testing::StartsWith("Recording '"));
  return recorder;
}

Arguments attach_command(const std::string& ringtail, pid_t pid, const Arguments& flags) {
  return Arguments{"sh",     "-c", "exec \"$@\" 2>&1", "sh", ringtail,
                   "record", "-p", std::to_string(pid)} +
         flags;
}

Process attach_to(const Tracing& tracing, pid_t pid, const std::string& trace,
                  const Arguments& flags = {}) {
  return once_recording(tracing.start_program(attach_command(
      product_program("ringtail"), pid, Arguments{"-o", tracing.path(trace)} + flags)));
}

std::string interrupt(Process& recorder) {
  recorder.signal(SIGINT);
  const Finished ended = recorder.wait();
  EXPECT_EQ(ended.status, 0) << ended.out;
  EXPECT_THAT(ended.out, Not(HasSubstr("arning")));
  return ended.out;
}

void say(Process& program, const std::string& line) {
  program.write_line(line);
  EXPECT_EQ(program.read_line(), "0");
}

rlim_t file_locks_of(pid_t pid) {
  rlimit limit{};
  ::prlimit(pid, RLIMIT_LOCKS, nullptr, &limit);
  return limit.rlim_cur;
}

bool has_rings(pid_t pid) {
  return read_file(process_directory(pid) + "/maps").value().find("/memfd:") != std::string::npos;
}

/// Runs each line as a command, and answers it.
const Arguments kShell{"sh", "-c", "echo 0; while read -r line; do eval \"$line\"; echo 0; done"};

class Attach : public testing::Test, public Tracing {
 protected:
  /// In a home whose daemon is not ours.
  Process start_elsewhere(const Arguments& command) {
    Process program = start_program(command, {"RINGTAIL_HOME=" + path("elsewhere")});
    EXPECT_EQ(program.read_line(), "0");
    return program;
  }
};

TEST_F(Attach, RecordsOneProcessWhileAttachedAndLeavesNothing) {
  for (const bool is_in_our_home : {true, false}) {
    const std::string trace = is_in_our_home ? "near" : "far";
    Process program = is_in_our_home ? start_program({"core_program", "lines"})
                                     : start_elsewhere({"core_program", "lines"});
    Process other = start_program({"core_program", "lines"});
    EXPECT_EQ(other.read_line(), "0");
    EXPECT_TRUE(!is_in_our_home || program.read_line() == "0");
    const rlim_t limit = file_locks_of(program.pid());
    for (const std::string turn : {"1", "2"}) {
      say(program, "before");
      Process recorder = attach_to(*this, program.pid(), trace + turn, {"--no-context"});
      say(program, "a");
      say(other, "other");
      say(program, "bb");
      EXPECT_THAT(interrupt(recorder), HasSubstr("Recorded 2 events"));
      say(program, "after");
      EXPECT_EQ(bare_events(path(trace + turn)),
                (Lines{"core:line: { length = 1 }", "core:line: { length = 2 }"}));
      EXPECT_EQ(file_locks_of(program.pid()), limit);
      EXPECT_TRUE(eventually([&] { return !has_rings(program.pid()); }));
    }
    EXPECT_TRUE(is_in_our_home ||
                eventually([&] { return json({"list", "-u"})["programs"].size() == 1; }));
  }
}

TEST_F(Attach, TakesEveryEventOfDescendantsThatStartLater) {
  Process shell = start_elsewhere(kShell);
  Process recorder = attach_to(*this, shell.pid(), "trace", {"--wait-descendants"});
  const std::string flood = test_program("core_program") + " flood 0 2 50";
  say(shell, flood + "; env -i " + flood);
  say(shell, "mkfifo " + path("go") + "; (read -r word < " + path("go") + "; " + flood + ") &");
  shell.wait();
  EXPECT_THAT(recorder.read_line().value_or(""), HasSubstr("has ended"));
  run({"sh", "-c", "echo > " + path("go")});
  EXPECT_EQ(recorder.wait().status, 0);
  EXPECT_EQ(event_count(path("trace")), 300U);
}

TEST_F(Attach, TwoRecordersEachGetEveryEventOnce) {
  Process program = start_elsewhere({"core_program", "lines"});
  Process first = attach_to(*this, program.pid(), "first");
  Process second = attach_to(*this, program.pid(), "second");
  say(program, "both");
  interrupt(first);
  say(program, "second");
  program.wait();
  EXPECT_EQ(second.wait().status, 0);
  EXPECT_EQ(event_count(path("first")), 1U);
  EXPECT_EQ(event_count(path("second")), 2U);
}

TEST_F(Attach, AKilledRecorderLeavesAWholeTraceAndNoRings) {
  Process program = start_elsewhere({"core_program", "lines"});
  Process recorder = attach_to(*this, program.pid(), "trace");
  say(program, "one");
  recorder.signal(SIGKILL);
  recorder.wait();
  EXPECT_TRUE(eventually([&] { return !has_rings(program.pid()); }));
  EXPECT_TRUE(eventually([&] { return json({"list"})["sessions"].empty(); }));
  Process next = attach_to(*this, program.pid(), "next");
  say(program, "two");
  interrupt(next);
  EXPECT_EQ(event_count(path("trace")), 1U);
  EXPECT_EQ(event_count(path("next")), 1U);
  EXPECT_EQ(file_locks_of(program.pid()), file_locks_of(::getpid()));
}

TEST_F(Attach, NamesAProgramThatCannotJoin) {
  Process program =
      start_elsewhere({"prlimit", "--locks=5", test_program("core_program"), "lines"});
  const Finished ended =
      ringtail({"record", "-p", std::to_string(program.pid()), "--duration", "10ms"});
  EXPECT_EQ(ended.status, 0);
  EXPECT_THAT(ended.err, HasSubstr("no events of its own come from 'core_program'"));
}

TEST_F(Attach, RefusesWhatIsNoProcessInOneLine) {
  std::filesystem::copy(test_program("core_program"), path("quokka_server"));
  Process program = start_elsewhere({path("quokka_server"), "lines"});
  const std::string pid = std::to_string(program.pid());
  const std::string thread = list_directory("/proc/" + pid + "/task").value().at(0) == pid
                                 ? list_directory("/proc/" + pid + "/task").value().at(1)
                                 : list_directory("/proc/" + pid + "/task").value().at(0);
  for (const auto& [flags, message] : std::vector<std::pair<Arguments, std::string>>{
           {{"-p", "quoka_server"}, "did you mean 'quokka_server' (pid " + pid + ")?"},
           {{"-p", "2147483647"}, "no running process has the pid 2147483647"},
           {{"-p", thread}, "did you mean its process, " + pid},
           {{"-p", pid + " 1"}, "one process"},
           {{"-p", pid, "--duration", "10"}, "unit"},
           {{"-p", pid, "--malloc"}, "--malloc preloads"},
           {{"-p", pid, "--", "true"}, "no command"},
           {{"--duration", "1s", "--", "true"}, "needs --pid"}}) {
    const Finished refused = ringtail(Arguments{"record"} + flags);
    EXPECT_NE(refused.status, 0);
    EXPECT_THAT(split_lines(refused.err), testing::ElementsAre(HasSubstr(message)));
  }
  EXPECT_FALSE(daemon_pid());
}

TEST_F(Machine, RootAndItsOwnerAttachToAContainerThatHasNothingOfOurs) {
  const Arguments container{"unshare", "--map-root-user", "--mount",     "--net",
                            "--pid",   "--kill-child",    "--mount-proc"};
  if (const Finished tried = start(kCarol, container + Arguments{"true"}).wait();
      tried.status != 0) {
    GTEST_SKIP() << tried.err;
  }
  start_daemon();
  Process own_daemon = start_daemon_of(kCarol);
  Process guest = start_program(kCarol, container + Arguments{"sh", "-ec", R"(
      mount -n -t tmpfs none /run/ringtail
      mount -n -t tmpfs none /run/home
      exec "$@")",
                                                              "sh"});
  for (const User& user : {kRoot, kCarol}) {
    const std::string trace = kCarol.home() + "/by" + std::to_string(user.uid);
    Process recorder =
        once_recording(start(user, attach_command("ringtail", guest.pid(),
                                                  {"--no-context", "-t", "vpid", "-o", trace})));
    emit(guest);
    interrupt(recorder);
    EXPECT_EQ(bare_events(trace), Lines{"core:line: { vpid = 1 }, { length = 4 }"});
  }
  own_daemon.signal(SIGTERM);
  EXPECT_EQ(own_daemon.wait().status, 0);
}

TEST_F(Kernel, AttachingExplainsAProgramInAContainerAndOneThatWasDeleted) {
  std::filesystem::create_directory(path("bin"));
  const std::string copy = path("bin/program");
  const std::string deleted = "cp " + test_program("kernel_stacks") + " " + copy + "; exec " +
                              copy + " $(yes 'nap 20' | head -n 5000)";
  const std::string contained = "mount -t tmpfs none " + path("bin") + "; " + deleted;
  for (const auto& [name, command] : std::vector<std::pair<std::string, Arguments>>{
           {"contained", {"unshare", "--mount", "--pid", "--kill-child", "sh", "-ec", contained}},
           {"deleted", {"sh", "-ec", deleted}}}) {
    const Process program = start_program(command);
    ASSERT_TRUE(eventually([&] { return family_of(program.pid()).back().name == "program"; }));
    std::filesystem::remove(copy);
    const std::string script =
        substituted(substituted(code_block("docs/recording.md", "record --why -p"), "4242",
                                std::to_string(program.pid())),
                    "10s", "500ms");
    EXPECT_THAT(run_script(*this, script), HasSubstr("sleeping in clock_nanosleep")) << name;
    EXPECT_THAT(ok({"why"}), testing::ContainsRegex("at nap .*main")) << name;
    EXPECT_TRUE(eventually([&] { return perf_descriptors() == 0; }));
  }
}

TEST_F(Kernel, AttachingKeepsNoFileSystemOrNetworkOfAnEndedProcessAlive) {
  std::filesystem::create_directory(path("disk"));
  Process shell = start_program(Arguments{"unshare", "--mount"} + kShell);
  shell.read_line();
  say(shell, "cd " + path("") + "; mount -t tmpfs none disk; cp /bin/cat disk; mkfifo go");
  say(shell, "unshare --net disk/cat go &");
  ASSERT_TRUE(eventually([&] { return family_of(shell.pid()).back().name == "cat"; }));
  Process recorder = attach_to(*this, shell.pid(), "trace", {"--sample", "99"});
  const auto sockets = [&] {
    return std::ranges::count_if(
        std::filesystem::directory_iterator(process_directory(recorder.pid()) + "/fd"),
        [](const auto& entry) { return entry.is_socket(); });
  };
  const auto before = sockets();
  say(shell, ": > go; wait; umount disk || echo busy");
  EXPECT_TRUE(eventually([&] { return sockets() == before - 2; }));
  recorder.signal(SIGINT);
  EXPECT_EQ(recorder.wait().status, 0);
}

TEST_F(Kernel, AttachingShowsWhereAProcessHangs) {
  Process program = start_program({"kernel_stacks", "line", "0"});
  program.read_line();
  ok({"record", "--why", "-p", std::to_string(program.pid()), "--duration", "300ms"});
  const nlohmann::json wait = json({"why"})["threads"].at(0)["waits"].at(0);
  EXPECT_EQ(wait["call"], "read");
  EXPECT_THAT(wait["stack"].get<Lines>(), testing::Contains("await_line"));
}

}  // namespace
}  // namespace ringtail::test
