#pragma once

#include <sys/types.h>

#include "protocol/os/unique_fd.hpp"

namespace ringtail::tracer {

/// Whether something in the process, such as ThreadSanitizer, knows descriptors by their numbers,
/// and so would take those of a private table for the program's. It calls the dynamic linker.
bool descriptors_are_tracked();

/// Gives the calling thread a descriptor table of its own, so that the program can neither close
/// our descriptors nor inherit them, and we cannot touch its. It holds only `kept`, unless that is
/// negative. False if that is not allowed.
bool take_private_descriptor_table(int kept);

/// A descriptor that knows its file. In a table shared with the program, which may close it and
/// get its number again, it is used and closed only while it is still that file.
class GuardedFd {
 public:
  GuardedFd() = default;
  explicit GuardedFd(UniqueFd fd);
  GuardedFd(GuardedFd&& other) noexcept = default;
  GuardedFd& operator=(GuardedFd&& other) noexcept;
  ~GuardedFd() { checked(); }

  /// The descriptor, or -1 if there is none or it is no longer ours.
  int checked();

  /// Gives up the descriptor, but still knows the file.
  UniqueFd lend() { return checked() >= 0 ? std::move(fd_) : UniqueFd(); }

  bool is_same_file(const GuardedFd& other) const {
    return device_ == other.device_ && inode_ == other.inode_;
  }

 private:
  UniqueFd fd_;
  dev_t device_ = 0;
  ino_t inode_ = 0;
};

}  // namespace ringtail::tracer
