#include "apps/cli/record/recording_daemon.hpp"

#include "apps/lib/client/daemon_choice.hpp"
#include "protocol/os/unix_address.hpp"

namespace ringtail::cli {
namespace {

/// As in a container that has only the programs' directory of the host's daemon.
bool only_programs_reach_a_daemon(const Home& home) {
  const auto address = UnixAddress::of_path(home.app_socket());
  const UniqueFd fd(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  return ::access(home.lock_file().c_str(), F_OK) != 0 && address &&
         ::connect(fd.get(), address->get(), address->size()) == 0;
}

}  // namespace

Result<RecordingDaemon> choose_recording_daemon(const ClientOptions& options,
                                                const SessionSettings& session) {
  std::vector<std::string> paths{session.output.empty() ? home_for_own_files().trace_directory
                                                        : session.output};
  if (!session.shm_path.empty()) {
    paths.push_back(session.shm_path);
  }
  auto daemon = connect_to_chosen_daemon();
  auto suits = daemon ? sees_same_pids_and_paths(*daemon, paths) : fail(daemon.error());
  if (!daemon && only_programs_reach_a_daemon(Home::current())) {
    suits = false;
  }
  // Also when one that is just ending for idleness has dropped the connection.
  if (!suits && suits.error().code == ErrorCode::no_daemon && options.start_on_demand) {
    daemon = start_daemon(Client(options).daemon_path(), options.daemon_flags);
    suits = daemon ? sees_same_pids_and_paths(*daemon, paths) : fail(daemon.error());
  }
  RINGTAIL_TRY(suits);
  if (*suits) {
    return RecordingDaemon{daemon->home()};
  }
  if (!options.start_on_demand) {
    return fail(
        ErrorCode::no_daemon,
        "the daemon that runs is another container's, and --no-sessiond forbids starting one");
  }
  RINGTAIL_LET(own, TemporaryHome::make("record"));
  return RecordingDaemon{Home::below(own->path()), std::move(own)};
}

}  // namespace ringtail::cli
