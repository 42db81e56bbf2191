#include "shm/tracer/guarded_fd.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

namespace ringtail::tracer {

bool take_private_descriptor_table() {
  constexpr long kCloseRange = 436;
  constexpr unsigned kUnshare = 2;
#if defined(RINGTAIL_SANITIZED)
  constexpr unsigned kFirstClosed = STDERR_FILENO + 1;  // For the sanitizer's reports.
#else
  constexpr unsigned kFirstClosed = 0;
#endif
  if (::syscall(kCloseRange, kFirstClosed, ~0U, kUnshare) != 0) {
    return false;
  }
  // Code that runs on this thread and prints, such as a malloc wrapper, must not hit our sockets.
  for (unsigned fd = kFirstClosed; fd <= STDERR_FILENO; ++fd) {
    ::open("/", O_PATH | O_CLOEXEC);
  }
  return true;
}

GuardedFd::GuardedFd(UniqueFd fd) : fd_(std::move(fd)) {
  // A program that has closed its standard streams may still write to them, or replace them.
  if (fd_ && fd_.get() <= STDERR_FILENO) {
    fd_ = UniqueFd(::fcntl(fd_.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  }
  if (struct stat facts{}; ::fstat(fd_.get(), &facts) == 0) {
    device_ = facts.st_dev;
    inode_ = facts.st_ino;
  }
}

GuardedFd& GuardedFd::operator=(GuardedFd&& other) noexcept {
  checked();
  fd_ = std::move(other.fd_);
  device_ = other.device_;
  inode_ = other.inode_;
  return *this;
}

int GuardedFd::checked() {
  struct stat facts{};
  if (fd_ &&
      (::fstat(fd_.get(), &facts) != 0 || facts.st_dev != device_ || facts.st_ino != inode_)) {
    fd_.release();
  }
  return fd_.get();
}

}  // namespace ringtail::tracer
