#include "apps/daemon/init_system.hpp"

#include <fcntl.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>

#include <array>
#include <cstdlib>
#include <cstring>

namespace ringtail::daemon {
namespace {

std::string path_of_socket(int fd) {
  sockaddr_un address{};
  socklen_t size = sizeof address;
  if (::sd_is_socket_unix(fd, SOCK_STREAM, 1, nullptr, 0) <= 0 ||
      ::getsockname(fd, reinterpret_cast<sockaddr*>(&address), &size) != 0) {
    return {};
  }
  return {address.sun_path, ::strnlen(address.sun_path, sizeof address.sun_path)};
}

/// Also if one is reached through a symbolic link.
bool is_same_socket(const std::string& first, const std::string& second) {
  struct stat one{};
  struct stat other{};
  return ::stat(first.c_str(), &one) == 0 && ::stat(second.c_str(), &other) == 0 &&
         one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

/// A child of a service inherits the variable, whatever it has made of standard error.
bool logs_to_journal() {
  const char* stream = std::getenv("JOURNAL_STREAM");
  struct stat errors{};
  return stream != nullptr && ::fstat(STDERR_FILENO, &errors) == 0 &&
         std::to_string(errors.st_dev) + ":" + std::to_string(errors.st_ino) == stream;
}

class JournalPriority : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& message, const std::tm& /*time*/,
              spdlog::memory_buf_t& line) override {
    static constexpr std::array<std::string_view, spdlog::level::n_levels> kByLevel{
        SD_DEBUG, SD_DEBUG, SD_INFO, SD_WARNING, SD_ERR, SD_CRIT, SD_CRIT};
    line.append(kByLevel.at(message.level));
  }

  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<JournalPriority>();
  }
};

}  // namespace

Result<actors::InheritedSockets> inherited_sockets(const Home& home) {
  const int count = ::sd_listen_fds(1);
  if (count < 0) {
    return fail_errno("cannot take the sockets that LISTEN_FDS names", -count);
  }
  actors::InheritedSockets sockets;
  for (int fd = SD_LISTEN_FDS_START; fd < SD_LISTEN_FDS_START + count; ++fd) {
    const std::string path = path_of_socket(fd);
    if (is_same_socket(path, home.control_socket())) {
      sockets.control = share(UniqueFd(fd));
    } else if (is_same_socket(path, home.app_socket())) {
      sockets.apps = share(UniqueFd(fd));
    } else {
      return fail(ErrorCode::invalid_argument,
                  "it was passed " +
                      (path.empty() ? "descriptor " + std::to_string(fd) : quote(path)) +
                      ", but takes only listening stream sockets at " +
                      quote(home.control_socket()) + " and " + quote(home.app_socket()));
    }
  }
  return sockets;
}

bool has_supervisor() { return std::getenv("NOTIFY_SOCKET") != nullptr; }

void notify_supervisor(const std::string& state) { ::sd_notify(0, state.c_str()); }

std::optional<std::chrono::microseconds> watchdog_time() {
  std::uint64_t microseconds = 0;
  if (!has_supervisor() || ::sd_watchdog_enabled(0, &microseconds) <= 0) {
    return std::nullopt;
  }
  return std::min<std::chrono::microseconds>(
      std::chrono::microseconds(std::min<std::uint64_t>(microseconds, INT64_MAX)),
      std::chrono::hours(24));
}

std::shared_ptr<spdlog::logger> make_logger(const std::string& name) {
  auto log =
      std::make_shared<spdlog::logger>(name, std::make_shared<spdlog::sinks::stderr_sink_mt>());
  if (logs_to_journal()) {
    auto formatter = std::make_unique<spdlog::pattern_formatter>();
    formatter->add_flag<JournalPriority>('*').set_pattern("%*%v");
    log->set_formatter(std::move(formatter));
  }
  return log;
}

}  // namespace ringtail::daemon
