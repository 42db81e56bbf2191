#include "actors/model/session_files.hpp"

#include <fmt/format.h>

#include "protocol/os/file.hpp"
#include "protocol/os/umask.hpp"
#include "protocol/session/destination.hpp"
#include "protocol/session/edits.hpp"
#include "shm/sinks/files/output_directory.hpp"
#include "shm/sinks/relay/destinations.hpp"

namespace ringtail::actors {

std::vector<std::string> store_directories(const Home& home, const store::SessionRecord& record) {
  std::vector directories{fmt::format("{}/{:016x}", home.state_directory(), record.id)};
  if (!record.config.settings.shm_path.empty()) {
    directories.push_back(record.config.settings.shm_path);
  }
  return directories;
}

Result<SessionConfig> prepare_session(SessionConfig config, bool output_is_ours) {
  SessionSettings& settings = config.settings;
  if (!settings.shm_path.empty()) {
    RINGTAIL_TRY(sinks::prepare_directory(settings.shm_path));
  }
  if (is<place::Directory>(place_of(settings))) {
    if (output_is_ours) {
      settings.output = sinks::unused_path(settings.output);
    }
    RINGTAIL_TRY(sinks::prepare_output(settings.output));
  }
  for (const SnapshotOutput& output : config.snapshot_outputs) {
    RINGTAIL_TRY(prepare_snapshot_output(config, output));
  }
  if (!settings.shm_path.empty()) {
    settings.shm_path = sinks::unused_path(
        fmt::format("{}/{}-{}", settings.shm_path, settings.name, date_time_stamp(config.created)));
    RINGTAIL_TRY(make_directories(settings.shm_path, 0700));
  }
  return config;
}

Result<> prepare_snapshot_output(const SessionConfig& config, const SnapshotOutput& output) {
  const StricterUmask callers(output.umask);
  return output.path.empty() ? sinks::try_destination(config, output.destination)
                             : sinks::prepare_directory(output.path);
}

std::vector<store::StoredSession> load_stored_sessions(const Home& home,
                                                       std::vector<std::string>& problems) {
  std::vector<store::StoredSession> sessions;
  const std::string boot_id = sinks::describe_clock().boot_id;
  for (const std::string& name :
       list_directory(home.state_directory()).value_or(std::vector<std::string>{})) {
    const std::string directory = fmt::format("{}/{}", home.state_directory(), name);
    Result<store::StoredSession> stored = store::load_session(directory);
    if (stored && stored->record.clock.boot_id == boot_id) {
      sessions.push_back(std::move(*stored));
      continue;
    }
    // Its clock has started again, so its trace cannot be continued. Ring files stay for `recover`.
    problems.push_back(stored ? "session " + quote(stored->record.config.settings.name) +
                                    " is from before the last boot, and is not restored"
                              : stored.error().message);
    if (stored || stored.error().code == ErrorCode::not_found) {
      store::SessionStore({directory}).remove();
    }
  }
  return sessions;
}

Result<SnapshotTaken> write_snapshots(const drain::CaptureList& captures,
                                      const std::vector<SnapshotOutput>& targets,
                                      const store::SessionRecord& record) {
  SnapshotTaken taken;
  const std::string stamp = date_time_stamp(std::time(nullptr));
  for (const SnapshotOutput& target : targets) {
    const std::string name = fmt::format("{}-{}-{}", target.name, stamp, record.snapshots_taken);
    const StricterUmask callers(target.umask);
    if (target.path.empty()) {
      RINGTAIL_LET(sent, sinks::send_snapshot(record, captures, target, name));
      taken.paths.push_back(sent.url);
      taken.counts = sent.counts;
      continue;
    }
    const std::string path = sinks::unused_path(target.path + "/" + name);
    RINGTAIL_LET(counts, drain::write_snapshot(captures, path, target.max_size,
                                               record.config.settings.keep_free));
    if (counts.lost.output_failed != 0) {
      taken.warnings.push_back(fmt::format(
          "the oldest {} events are left out of {}, to leave the reserve that --keep-free sets",
          counts.lost.output_failed, quote(path)));
    }
    taken.paths.push_back(path);
    taken.counts = counts;
  }
  if (taken.counts.recorded == 0) {
    taken.warnings.emplace_back("the snapshot holds no event");
  }
  return taken;
}

}  // namespace ringtail::actors
