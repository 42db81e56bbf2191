#include "apps/cli/record/recording_daemon.hpp"

#include "apps/client/daemon_choice.hpp"

namespace ringtail::cli {

Result<RecordingDaemon> choose_recording_daemon(const ClientOptions& options,
                                                const SessionSettings& session) {
  std::vector<std::string> paths{session.output.empty() ? home_for_own_files().trace_directory
                                                        : session.output};
  if (!session.shm_path.empty()) {
    paths.push_back(session.shm_path);
  }
  auto daemon = connect_to_chosen_daemon();
  auto suits = daemon ? shares_our_view(*daemon, paths) : fail(daemon.error());
  // Also when one that is just ending for idleness has dropped the connection.
  if (!suits && suits.error().code == ErrorCode::no_daemon && options.start_on_demand) {
    daemon = start_daemon(Client(options).daemon_path(), options.daemon_flags);
    suits = daemon ? shares_our_view(*daemon, paths) : fail(daemon.error());
  }
  RINGTAIL_TRY(suits);
  if (*suits) {
    return RecordingDaemon{daemon->home()};
  }
  if (!options.start_on_demand) {
    return fail(ErrorCode::no_daemon,
                "the daemon that runs has other pids or mounts than this command, and "
                "--no-sessiond keeps it from starting its own");
  }
  RINGTAIL_LET(own, TemporaryHome::make("record"));
  return RecordingDaemon{Home::below(own->path()), std::move(own)};
}

}  // namespace ringtail::cli
