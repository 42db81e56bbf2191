#include "apps/lib/client/daemon_choice.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "apps/lib/client/users.hpp"
#include "protocol/os/process_tree.hpp"

namespace ringtail {
namespace {

/// Judges by as much of `path` as exists.
bool is_same_place_below(const std::string& root, std::filesystem::path path) {
  std::error_code ignored;
  while (path.has_relative_path() && !std::filesystem::exists(path, ignored)) {
    path = path.parent_path();
  }
  path = std::filesystem::canonical(path, ignored);
  return path.empty() || std::filesystem::equivalent(path, root + path.string(), ignored);
}

}  // namespace

Result<DaemonConnection> connect_to_chosen_daemon() {
  const std::vector<Home> homes = Home::of_program();
  if (homes.size() > 1) {
    const auto group = group_admitted_to(homes.front().control_socket());
    const bool insists = is_in_named_tracing_group();
    if (insists || (group && is_member_of(*group))) {
      auto system = DaemonConnection::open(homes.front());
      if (system || system.error().code != ErrorCode::no_daemon) {
        return system;
      }
    }
  }
  return DaemonConnection::open(homes.back());
}

Result<bool> sees_same_pids_and_paths(DaemonConnection& daemon,
                                      const std::vector<std::string>& paths) {
  RINGTAIL_LET(reply, daemon.call(request::Ping{}));
  RINGTAIL_LET(info, reply_to<request::Ping>(std::move(reply)));
  if (info.pid != daemon.daemon_pid()) {
    return false;
  }
  // Closed to the members of the tracing group, who must take the system's daemon as it is.
  const std::string root = process_directory(info.pid) + "/root/";
  return ::access(root.c_str(), F_OK) != 0 || std::ranges::all_of(paths, [&](const auto& path) {
           return is_same_place_below(root, path);
         });
}

Home home_for_own_files() {
  const Home current = Home::current();
  struct stat facts{};
  if (::geteuid() != 0 && ::stat(current.run_directory.c_str(), &facts) == 0 &&
      facts.st_uid != ::geteuid()) {
    if (const auto own = home_directory()) {
      return Home::below(*own);
    }
  }
  return Home::below(current.trace_directory.substr(0, current.trace_directory.rfind('/')));
}

}  // namespace ringtail
