// systemd's protocols, spoken with its tools and with sockets of the test's own.

#include <poll.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <thread>

#include "protocol/os/file.hpp"
#include "protocol/os/unix_address.hpp"
#include "tests/e2e/service/machine.hpp"

namespace ringtail::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

const std::string kUnits = RINGTAIL_SOURCE_DIR "/packaging/systemd";

class NotifySocket {
 public:
  explicit NotifySocket(const std::string& path) : variable("NOTIFY_SOCKET=" + path) {
    const Result<UnixAddress> address = UnixAddress::of_path(path);
    EXPECT_EQ(::bind(fd_.get(), address.value().get(), address->size()), 0);
  }

  /// Empty if none comes in time.
  std::string next(std::chrono::milliseconds limit = kTimeout) const {
    pollfd watched{fd_.get(), POLLIN, 0};
    std::array<char, 1024> text{};
    if (::poll(&watched, 1, static_cast<int>(limit.count())) == 1) {
      ::recv(fd_.get(), text.data(), text.size() - 1, 0);
    }
    return text.data();
  }

  bool hears(const std::string& wanted) const {
    return eventually([&] { return next(0ms).starts_with(wanted); });
  }

  const std::string variable;

 private:
  UniqueFd fd_{::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
};

std::vector<std::string> threads_of(pid_t pid) {
  return list_directory("/proc/" + std::to_string(pid) + "/task").value();
}

/// Changes whenever any thread of the process has run.
std::string switch_counts(pid_t pid) {
  std::string counts;
  for (const std::string& thread : threads_of(pid)) {
    const std::string status = read_file("/proc/" + thread + "/status").value_or("");
    counts += status.substr(std::min(status.find("voluntary_ctxt"), status.size()));
  }
  return counts;
}

std::string listen_flag(const std::string& unit, const std::string& home = "") {
  const std::string text = read_file(kUnits + unit).value();
  const std::string path = split_lines(text.substr(text.find("ListenStream="))).at(0).substr(13);
  return "--listen=" + (path.starts_with("%h") ? home + path.substr(2) : path);
}

TEST(InitSystem, TheDaemonReportsItsLifeAndOtherwiseSleeps) {
  Tracing tracing;
  const NotifySocket supervisor(tracing.path("notify"));
  tracing.start_daemon({}, {supervisor.variable});
  EXPECT_EQ(supervisor.next(), "READY=1\nSTATUS=0 sessions, 0 programs");
  tracing.ok({"create", "--no-output"});
  Process program = tracing.start_program({"core_program", "lines"});
  EXPECT_TRUE(supervisor.hears("STATUS=1 session, 1 program"));

  // Longer than a program's own tick.
  EXPECT_TRUE(eventually([&] {
    const std::string before = switch_counts(tracing.daemon().pid());
    std::this_thread::sleep_for(1200ms);
    return switch_counts(tracing.daemon().pid()) == before;
  }));
  tracing.stop_daemon();
  EXPECT_TRUE(supervisor.hears("STOPPING=1\n"));
}

TEST(InitSystem, TheWatchdogIsFedOnlyWhileTheActorsAnswer) {
  Tracing tracing;
  const NotifySocket supervisor(tracing.path("notify"));
  tracing.start_daemon({}, {supervisor.variable, "WATCHDOG_USEC=40000"});
  ASSERT_TRUE(supervisor.hears("WATCHDOG=1"));
  std::vector<pid_t> workers;
  for (const std::string& thread : threads_of(tracing.daemon().pid())) {
    if (std::stoi(thread) == tracing.daemon().pid()) {
      continue;
    }
    const pid_t worker = workers.emplace_back(std::stoi(thread));
    if (::ptrace(PTRACE_SEIZE, worker, nullptr, nullptr) != 0) {
      tracing.kill_daemon();
      GTEST_SKIP() << "ptrace is not allowed, so the actors' threads cannot be stopped";
    }
    ::ptrace(PTRACE_INTERRUPT, worker, nullptr, nullptr);
    EXPECT_EQ(::waitpid(worker, nullptr, __WALL), worker);
  }
  EXPECT_FALSE(workers.empty());
  EXPECT_TRUE(eventually([&] { return supervisor.next(300ms).empty(); }));
  for (const pid_t worker : workers) {
    ::ptrace(PTRACE_DETACH, worker, nullptr, nullptr);
  }
  EXPECT_TRUE(supervisor.hears("WATCHDOG=1"));
  tracing.daemon().signal(SIGTERM);
  EXPECT_TRUE(supervisor.hears("STOPPING=1"));
}

TEST(InitSystem, TheJournalIsGivenPrioritiesInPlaceOfTimes) {
  Tracing tracing;
  const std::string folder = tracing.home().auto_directory();
  ASSERT_TRUE(make_directories(folder) && replace_file(folder + "/bad.lttng", "<"));
  tracing.start_daemon_with({"sh", "-c",
                             R"sh(JOURNAL_STREAM=$(stat -L -c %d:%i /proc/self/fd/2) exec "$0")sh",
                             product_program("ringtaild")});
  EXPECT_THAT(split_lines(tracing.stop_daemon().err),
              testing::ElementsAre(testing::StartsWith("<3>not loaded: "),
                                   testing::StartsWith("<6>serving "),
                                   "<6>stopped; every trace is finished"));
  tracing.start_daemon({}, {"JOURNAL_STREAM=1:1"});
  EXPECT_THAT(tracing.stop_daemon().err, testing::StartsWith("["));
}

TEST(InitSystem, AUsersDaemonTakesTheSocketsOfItsUnitsAndLeavesThem) {
  Tracing tracing;
  const Arguments activator{"systemd-socket-activate", "--setenv=RINGTAIL_HOME"};
  tracing.start_daemon_with(
      activator + Arguments{listen_flag("/user/ringtaild-programs.socket", tracing.path("")),
                            listen_flag("/user/ringtaild.socket", tracing.path("")),
                            product_program("ringtaild")});
  const std::string trace = tracing.start_session("activated");
  EXPECT_EQ(tracing.run_program({"core_program", "flood", "0", "1", "10"}).status, 0);
  tracing.stop_daemon();
  EXPECT_EQ(event_count(trace), 10U);
  EXPECT_TRUE(std::filesystem::is_socket(tracing.home().control_socket()));
  EXPECT_TRUE(std::filesystem::is_socket(tracing.home().app_socket()));

  const std::string stray = tracing.path("stray.sock");
  Process misled = tracing.start_program(
      activator + Arguments{"--listen=" + stray, product_program("ringtaild")});
  const Result<UnixAddress> address = UnixAddress::of_path(stray);
  const UniqueFd caller(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  ASSERT_TRUE(
      eventually([&] { return ::connect(caller.get(), address->get(), address->size()) == 0; }));
  EXPECT_THAT(misled.wait().err, HasSubstr("it was passed '" + stray + "', but takes only"));
}

TEST_F(Machine, AProgramActivatesTheSystemsDaemonAndLosesNoEvent) {
  const std::string trace = "/run/boot";
  write_saved_session("/etc/ringtail/auto", "boot", trace);
  daemon_.emplace(start(kRoot, {"systemd-socket-activate", listen_flag("/system/ringtaild.socket"),
                                listen_flag("/system/ringtaild-programs.socket"), "ringtaild"}));
  ASSERT_TRUE(eventually([] {
    return std::ranges::count_if(split_lines(read_file("/proc/net/unix").value()),
                                 [](const std::string& line) {
                                   // The flag of a socket that listens.
                                   return line.find(" 00010000 ") != std::string::npos;
                                 }) == 2;
  }));
  emit(kRoot, 25);
  ok(kRoot, {"stop", "boot"});
  EXPECT_EQ(event_count(trace), 25U);
}

TEST(InitSystem, SystemdAcceptsTheUnitsAndTheGroup) {
  const TempDirectory scratch;
  for (const std::string scope : {"system", "user"}) {
    Arguments verify{"systemd-analyze", "verify", "--man=no", "--generators=no", "--" + scope};
    ASSERT_TRUE(make_directories(scratch / scope));
    for (const auto& unit :
         std::filesystem::directory_iterator(std::filesystem::path(kUnits) / scope)) {
      std::string text = read_file(unit.path()).value();
      // It checks that the program exists, and this one is not installed.
      if (const std::size_t start = text.find("ExecStart="); start != std::string::npos) {
        text.insert(text.find('=', start) + 1, product_program(""));
      }
      verify.push_back(scratch / (scope + "/" + unit.path().filename().string()));
      ASSERT_TRUE(replace_file(verify.back(), text, 0644));
    }
    const Finished verified = run(verify, {"XDG_RUNTIME_DIR=" + scratch.path()});
    EXPECT_EQ(verified.status, 0) << verified.err;
    EXPECT_THAT(verified.out + verified.err, testing::Not(HasSubstr("ringtail")));
  }
  ASSERT_TRUE(make_directories(scratch / "etc"));
  EXPECT_THAT(
      run({"systemd-sysusers", "--dry-run", "--root=" + scratch.path(), kUnits + "/sysusers.conf"})
          .err,
      HasSubstr("Creating group 'tracing'"));
}

}  // namespace
}  // namespace ringtail::test
