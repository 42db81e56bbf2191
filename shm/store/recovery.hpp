#pragma once

// Getting a trace back without a daemon.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/ctf/counts.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail::store {

struct Recovered {
  std::string session;
  /// The trace's directory.
  std::string path;
  Counts counts;
  std::vector<std::string> warnings;
};

/// The directories that hold a session's rings: `directory` itself, or those just below it.
std::vector<std::string> find_rings(const std::string& directory);

/// With an `output`, writes all that the rings in `shm_path` hold there, as a snapshot would.
/// Without, completes the session's own trace, so that it has each event once. Root does
/// either, and mends a trace, with the rights of the files' owner.
Result<Recovered> recover_rings(const std::string& shm_path, const std::string& output);

struct MendedFile {
  std::string path;
  std::uint64_t bytes_cut = 0;
  /// Why it was left as it is.
  std::optional<Error> failure;
};

/// Cuts torn last packets from every trace below `directory`, and writes their indexes again.
/// Fails, and changes nothing, if one is not Ringtail's or a session is still writing it.
Result<std::vector<MendedFile>> mend_traces(const std::string& directory);

}  // namespace ringtail::store
