#pragma once

// A session holds a lock on its output directory for as long as it may write there.

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <string>

#include "protocol/os/file.hpp"

namespace ringtail {

inline bool is_locked_output(const std::string& directory) {
  const Result<UniqueFd> fd = open_file(directory, O_RDONLY | O_DIRECTORY);
  return fd && ::flock(fd->get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

/// Whether `directory` is a locked output, or one of the traces that are being written in one.
inline bool has_a_writer(std::string directory) {
  // As in ust/uid/UID/64-bit. An archived chunk is deeper, and is no longer written.
  constexpr int kDeepestInOutput = 4;
  for (int height = 0; height <= kDeepestInOutput; ++height, directory += "/..") {
    if (is_locked_output(directory)) {
      return true;
    }
  }
  return false;
}

}  // namespace ringtail
