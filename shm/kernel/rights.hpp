#pragma once

#include <string>

namespace ringtail::kernel {

/// What the kernel lets the daemon ask of perf events, as it is now.
struct Rights {
  static Rights find();

  bool has_perfmon = false;
  /// Samples may be taken while a thread is in the kernel.
  bool sees_kernel = false;
  bool sees_tracepoints = false;
};

/// Says how a daemon gets all of them.
std::string rights_remedy();

}  // namespace ringtail::kernel
