#include "apps/lib/client/daemon_start.hpp"

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "apps/lib/client/installation.hpp"
#include "apps/lib/client/subprocess.hpp"
#include "protocol/os/process_tree.hpp"

namespace ringtail {
namespace {

constexpr std::chrono::seconds kLaunchDeadline{30};
/// How long a daemon that holds the lock may take to begin listening, or to finish ending.
constexpr std::chrono::seconds kRaceDeadline{2};

}  // namespace

std::string daemon_program() {
  if (const char* chosen = ::secure_getenv("RINGTAILD_PATH"); chosen != nullptr && *chosen != 0) {
    return chosen;
  }
  return installed_program("ringtaild").value_or("ringtaild");
}

Result<DaemonConnection> start_daemon(const std::string& program,
                                      const std::vector<std::string>& flags,
                                      const std::string& home) {
  std::vector<std::string> command{program};
  command.insert(command.end(), flags.begin(), flags.end());
  std::vector<std::string> environment;
  if (!home.empty()) {
    environment.push_back("RINGTAIL_HOME=" + home);
  }
  const auto deadline = std::chrono::steady_clock::now() + kRaceDeadline;
  for (std::chrono::milliseconds pause{10};; pause *= 2) {
    const bool last_try = std::chrono::steady_clock::now() + pause > deadline;
    const auto complaint = run_detached(command, environment, kLaunchDeadline);
    if (!complaint) {
      return fail(ErrorCode::no_daemon, "no daemon: " + complaint.error().message);
    }
    auto connection = DaemonConnection::open(home.empty() ? Home::current() : Home::below(home));
    if (connection || connection.error().code != ErrorCode::no_daemon) {
      return connection;
    }
    if (last_try) {
      return fail(ErrorCode::no_daemon, "the daemon " + quote(program) + " did not start" +
                                            (complaint->empty() ? "" : ": " + *complaint));
    }
    std::this_thread::sleep_for(pause);
  }
}

Result<std::unique_ptr<TemporaryHome>> TemporaryHome::make(const std::string& purpose) {
  std::error_code ignored;
  const std::filesystem::path temporary = std::filesystem::temp_directory_path(ignored);
  std::string path =
      (temporary.is_absolute() ? temporary : "/tmp") / ("ringtail-" + purpose + "-XXXXXX");
  if (::mkdtemp(path.data()) == nullptr) {
    return fail_errno("cannot create " + quote(path));
  }
  return std::make_unique<TemporaryHome>(std::move(path));
}

TemporaryHome::~TemporaryHome() {
  if (const auto daemon = DaemonConnection::open(Home::below(path_));
      daemon && daemon->daemon_pid() > 0) {
    // An ended process has no executable, whether or not it has been reaped.
    const std::string executable = process_directory(daemon->daemon_pid()) + "/exe";
    ::kill(daemon->daemon_pid(), SIGTERM);
    for (int waited = 0; waited < 5000 && ::access(executable.c_str(), F_OK) == 0; ++waited) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace ringtail
