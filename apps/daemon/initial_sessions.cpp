#include "apps/daemon/initial_sessions.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "protocol/session/saved/files.hpp"

namespace ringtail::daemon {
namespace {

/// A session has files written with the daemon's rights, wherever its author likes.
Result<> check_author(const std::string& path) {
  struct stat facts{};
  if (::stat(path.c_str(), &facts) != 0) {
    return fail_errno("cannot open " + quote(path));
  }
  if ((facts.st_uid != 0 && facts.st_uid != ::geteuid()) || (facts.st_mode & S_IWOTH) != 0) {
    return fail(ErrorCode::permission_denied, quote(path) + " can be changed by another user");
  }
  return {};
}

Result<> add_sessions(const std::string& path, InitialSessions& initial) {
  RINGTAIL_LET(found, saved::read_sessions(path));
  for (const SessionConfig& session : found) {
    if (std::ranges::any_of(initial.sessions, [&](const SessionConfig& earlier) {
          return earlier.settings.name == session.settings.name;
        })) {
      return fail(ErrorCode::session_exists,
                  quote(path) + " has a second session " + quote(session.settings.name));
    }
  }
  std::ranges::move(found, std::back_inserter(initial.sessions));
  return {};
}

Result<> add_folder(const std::string& folder, InitialSessions& initial) {
  RINGTAIL_TRY(check_author(folder));
  RINGTAIL_LET(files, saved::session_files(folder));
  for (const std::string& file : files) {
    const Result<> added = check_author(file).and_then([&] { return add_sessions(file, initial); });
    if (!added) {
      initial.problems.push_back(added.error().message);
    }
  }
  return {};
}

}  // namespace

Result<InitialSessions> read_initial_sessions(const Options& options, const Home& home) {
  InitialSessions initial;
  for (const std::string& path : options.load) {
    RINGTAIL_TRY(add_sessions(path, initial));
  }
  if (!options.load.empty()) {
    return initial;
  }
  for (const std::string& folder :
       options.auto_load.empty() ? std::vector{home.auto_directory()} : options.auto_load) {
    if (const Result<> added = add_folder(folder, initial);
        !added && added.error().code != ErrorCode::not_found) {
      initial.problems.push_back(added.error().message);
    }
  }
  return initial;
}

}  // namespace ringtail::daemon
