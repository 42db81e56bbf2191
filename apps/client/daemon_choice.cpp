#include "apps/client/daemon_choice.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "apps/client/users.hpp"

namespace ringtail {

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
