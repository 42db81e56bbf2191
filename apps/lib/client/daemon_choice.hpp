#pragma once

// Which daemon a user controls, and where that user's own files go.

#include "apps/lib/client/connection.hpp"

namespace ringtail {

/// Connects to the system's daemon if no home is chosen, that daemon runs and the user is in its
/// group; otherwise to the daemon of `Home::current()`.
Result<DaemonConnection> connect_to_chosen_daemon();

/// Whether `daemon` means by this process's pids, and by each of the absolute `paths`, what this
/// process does. One that another container started may not.
Result<bool> sees_same_pids_and_paths(DaemonConnection& daemon,
                                      const std::vector<std::string>& paths);

/// The home that holds the user's default output and current session: `Home::current()`, unless
/// that is another user's.
Home home_for_own_files();

}  // namespace ringtail
