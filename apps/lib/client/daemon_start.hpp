#pragma once

#include <memory>
#include <string>

#include "apps/lib/client/connection.hpp"

namespace ringtail {

/// RINGTAILD_PATH, else the ringtaild installed with the running code, else a name to find in PATH.
std::string daemon_program();

/// What makes ringtaild go to the background, and end by itself once it is idle.
inline std::vector<std::string> on_demand_flags() {
  return {"--daemonize", "--exit-when-idle", "30"};
}

/// Starts `program` as the daemon of `Home::current()`, or of the RINGTAIL_HOME `home`, and
/// connects to it or to another that won the race to start.
Result<DaemonConnection> start_daemon(const std::string& program,
                                      const std::vector<std::string>& flags,
                                      const std::string& home = "");

/// A RINGTAIL_HOME for one command. With it go its files, and any daemon that runs in it.
class TemporaryHome {
 public:
  static Result<std::unique_ptr<TemporaryHome>> make(const std::string& purpose);

  explicit TemporaryHome(std::string path) : path_(std::move(path)) {}
  TemporaryHome(const TemporaryHome&) = delete;
  TemporaryHome& operator=(const TemporaryHome&) = delete;
  ~TemporaryHome();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace ringtail
