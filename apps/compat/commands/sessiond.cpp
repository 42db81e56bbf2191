// `lttng-sessiond`: runs ringtaild as its child. It stays, because tools such as ROS 2's check that
// the pid file names a process that is called lttng-sessiond.

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "apps/cli/command_line.hpp"
#include "apps/cli/console.hpp"
#include "apps/daemon/daemonize.hpp"
#include "apps/lib/client/client.hpp"
#include "protocol/os/exec.hpp"
#include "protocol/os/file.hpp"

namespace ringtail::cli {
namespace {

Command sessiond_command() {
  Options options{{"-d,--daemonize", "", "Go to the background once ready, and print nothing more"},
                  {"-b,--background", "", "The same, but keep standard output and error"},
                  {"-S,--sig-parent", "", "Send SIGUSR1 to the parent once ready"},
                  {"--no-kernel", "", "Refuse the kernel domain"},
                  {"-g,--group", "GROUP", "As root, let this group's members have sessions"},
                  {"-l,--load", "PATH", "Load this file or folder, and not the automatic ones"},
                  {"-q,--quiet", "", "Print no log"},
                  {"-v,--verbose", "", "Log more"},
                  {"-V,--version", "", "Show the version"},
                  {"--list-options", "", "List the flags"},
                  {"-h,--help", "", "Show this help"},
                  refused("--verbose-consumer", "", "use --verbose")};
  for (const char* names :
       {"-f,--config", "-a,--apps-sock", "-c,--client-sock", "--agent-tcp-port", "--kmod-probes",
        "--extra-kmod-probes", "--consumerd32-path", "--consumerd32-libdir", "--consumerd64-path",
        "--consumerd64-libdir", "--kconsumerd-cmd-sock", "--kconsumerd-err-sock",
        "--ustconsumerd32-cmd-sock", "--ustconsumerd32-err-sock", "--ustconsumerd64-cmd-sock",
        "--ustconsumerd64-err-sock", "--event-notifier-error-buffer-size-kernel",
        "--event-notifier-error-buffer-size-userspace"}) {
    options.push_back(refused(names, "VALUE", "Ringtail's daemon has no such setting"));
  }
  return {.summary = "Run Ringtail's daemon in the place of LTTng's",
          .options = options,
          .examples = {"--daemonize"}};
}

std::string pid_directory() {
  for (const char* variable : {"LTTNG_HOME", "RINGTAIL_HOME", "HOME"}) {
    const char* home = std::getenv(variable);
    if (home != nullptr && *home != '\0' && (::geteuid() != 0 || variable != std::string("HOME"))) {
      return std::string(home) + "/.lttng";
    }
  }
  return "/var/run/lttng";
}

/// Also true of LTTng's own daemon, whose pid file must not be taken from it.
bool names_running_sessiond(const std::string& pid_file) {
  const std::string pid = read_file(pid_file, 32).value_or("");
  const std::string stat =
      read_file("/proc/" + pid.substr(0, pid.find('\n')) + "/stat").value_or("");
  return stat.find(" (lttng-sessiond) ") != std::string::npos &&
         stat.find(") Z ") == std::string::npos && std::atoi(pid.c_str()) != ::getpid();
}

void silence(std::initializer_list<int> streams) {
  const UniqueFd nothing(::open("/dev/null", O_RDWR | O_CLOEXEC));
  for (const int stream : streams) {
    ::dup2(nothing.get(), stream);
  }
}

/// The background has another working directory.
void anchor_paths(Flags& flags) {
  const auto anchored = [](const std::string& path) {
    return absolute_output(path).value_or(path);
  };
  for (const char* variable : {"LTTNG_HOME", "RINGTAIL_HOME", "HOME"}) {
    if (const char* home = std::getenv(variable)) {
      ::setenv(variable, anchored(home).c_str(), 1);
    }
  }
  if (const std::string program = daemon_program(); program.find('/') != std::string::npos) {
    ::setenv("RINGTAILD_PATH", anchored(program).c_str(), 1);
  }
  if (const auto path = flags.value("--load")) {
    flags.given["--load"] = {anchored(*path)};
  }
}

/// Where LTTng's daemon looks. A chosen home is apart from the machine's settings.
Words automatic_folders() {
  const Home home = Home::current();
  const std::string own = home.trace_directory.substr(0, home.trace_directory.rfind('/'));
  Words folders{own + "/.lttng/sessions/auto"};
  if (home.is_system()) {
    folders.emplace_back("/etc/lttng/sessions/auto");
  }
  return folders;
}

Result<pid_t> start_ringtaild(const Flags& flags) {
  Words command{daemon_program()};
  if (flags.has("--verbose")) {
    command.emplace_back("--verbose");
  }
  for (const char* flag : {"--group", "--load"}) {
    if (const auto value = flags.value(flag)) {
      command.insert(command.end(), {flag, *value});
    }
  }
  for (const std::string& folder : flags.has("--load") ? Words{} : automatic_folders()) {
    command.insert(command.end(), {"--auto-load", folder});
  }
  if (flags.has("--no-kernel")) {
    ::setenv("RINGTAIL_NO_KERNEL", "1", 1);
  }
  const pid_t child = ::fork();
  if (child != 0) {
    return child > 0 ? Result<pid_t>(child) : fail_errno("cannot start ringtaild");
  }
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  if (flags.has("--daemonize") || flags.has("--quiet")) {
    silence({STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO});
  }
  ::execvp(command.front().c_str(), exec_vector(command).data());
  ::_exit(127);
}

Result<> wait_until_listening(pid_t daemon) {
  for (int status = 0;; ::usleep(2000)) {
    if (const auto connection = DaemonConnection::open(Home::current());
        connection && connection->daemon_pid() == daemon) {
      return {};
    }
    if (::waitpid(daemon, &status, WNOHANG) != 0) {
      return fail(ErrorCode::no_daemon,
                  quote(daemon_program()) + " did not start; run it to see why");
    }
  }
}

/// Passes the `held` signals on as SIGTERM until the daemon has ended.
Result<> wait_for_end(pid_t daemon, const sigset_t& held) {
  int status = 0;
  while (::waitpid(daemon, &status, WNOHANG) == 0) {
    if (const int number = ::sigwaitinfo(&held, nullptr); number > 0 && number != SIGCHLD) {
      ::kill(daemon, SIGTERM);
    }
  }
  return status == 0 ? Result<>() : fail(ErrorCode::system, "ringtaild ended with a failure");
}

Result<> serve(Flags flags) {
  anchor_paths(flags);
  const std::string pid_file = pid_directory() + "/lttng-sessiond.pid";
  if (DaemonConnection::open(Home::current()) || names_running_sessiond(pid_file)) {
    return fail(ErrorCode::already_exists, "a session daemon is already running");
  }
  RINGTAIL_TRY(make_directories(pid_directory(), 0755));
  const pid_t parent = ::getppid();
  const bool detaches = flags.has("--daemonize") || flags.has("--background");
  RINGTAIL_LET(launcher, detaches ? daemon::fork_into_background() : UniqueFd());
  sigset_t held;
  ::sigemptyset(&held);
  for (const int number : {SIGTERM, SIGINT, SIGCHLD}) {
    ::sigaddset(&held, number);
  }
  std::signal(SIGCHLD, SIG_DFL);
  ::sigprocmask(SIG_BLOCK, &held, nullptr);
  RINGTAIL_LET(ringtaild, start_ringtaild(flags));
  RINGTAIL_TRY(wait_until_listening(ringtaild));
  RINGTAIL_TRY(replace_file(pid_file, std::to_string(::getpid()) + "\n", 0644));
  if (flags.has("--daemonize")) {
    silence({STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO});
  }
  if (flags.has("--sig-parent")) {
    ::kill(parent, SIGUSR1);
  }
  if (launcher && ::write(launcher.get(), "", 1) != 1) {
    return fail_errno("cannot report that the daemon is ready");
  }
  Result<> outcome = wait_for_end(ringtaild, held);
  ::unlink(pid_file.c_str());
  return outcome;
}

Result<> run_sessiond(const Words& words, const Console& console) {
  const Command command = sessiond_command();
  RINGTAIL_LET(flags, parse_command_line(command, words));
  if (flags.has("--help")) {
    std::fputs(help_text("lttng-sessiond", command).c_str(), stdout);
  } else if (flags.has("--version")) {
    console.say("2.13.0");
  } else if (flags.has("--list-options")) {
    for (const std::string& name : option_names(command)) {
      console.say(name);
    }
  } else {
    return serve(flags);
  }
  return {};
}

}  // namespace
}  // namespace ringtail::cli

int main(int argc, char** argv) {
  ringtail::cli::Console console("lttng-sessiond");
  return console.finish(ringtail::cli::run_sessiond({argv + 1, argv + argc}, console)) ? 0 : 1;
}
