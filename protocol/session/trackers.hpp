#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/session/config.hpp"

namespace ringtail {

/// What trackers choose programs by. `pid` and `ancestors` are as the daemon sees them; the ids
/// that start with v are as the program does.
struct ProgramIdentity {
  std::int32_t pid = 0;
  std::int32_t vpid = 0;
  std::uint32_t vuid = 0;
  std::uint32_t vgid = 0;
  std::string executable;
  std::vector<std::int32_t> ancestors;
};

/// Whether every tracker admits `program`. An executable pattern without a slash is matched with
/// the file's name, and any other with its whole path.
bool admits(const std::vector<Tracker>& trackers, const ProgramIdentity& program);

}  // namespace ringtail
