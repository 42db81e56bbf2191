#pragma once

#include <string>

#include "protocol/os/unique_fd.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail::cli {

/// The process that `record -p` names.
struct RunningProcess {
  /// An error names the process that was probably meant.
  static Result<RunningProcess> find(const std::string& typed);

  pid_t pid = 0;
  std::string name;
  /// Readable once it has ended.
  SharedFd end;
};

}  // namespace ringtail::cli
