#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "shm/kernel/source.hpp"

namespace ringtail::kernel {

/// The thread of a Source. It runs jobs in the order they were posted, and between them empties
/// the kernel's rings. It keeps the daemon's own rights.
class SourceThread {
 public:
  static Result<std::shared_ptr<SourceThread>> start(Probes::OpenBinary open_binary);

  /// Runs the jobs that are left, closes the source and ends the thread.
  ~SourceThread();

  void post(std::function<void()> job);

  /// Only for jobs.
  Source& source() const;

 private:
  struct Shared;
  explicit SourceThread(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {}

  std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace ringtail::kernel
