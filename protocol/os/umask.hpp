#pragma once

// A process has one umask, but the daemon makes files for many callers. So a thread can be given
// one of its own, which the functions of file.hpp follow in place of the process's. The kernel's
// way to that, unshare(CLONE_FS), is forbidden in most containers.

#include <cstdint>
#include <optional>

namespace ringtail {

std::uint32_t process_umask();

std::optional<std::uint32_t> thread_umask();
void set_thread_umask(std::optional<std::uint32_t> mask);

/// Adds `mask`, if there is one, to the calling thread's umask until the end of the scope.
class StricterUmask {
 public:
  explicit StricterUmask(std::optional<std::uint32_t> mask);
  StricterUmask(const StricterUmask&) = delete;
  StricterUmask& operator=(const StricterUmask&) = delete;
  ~StricterUmask() { set_thread_umask(before_); }

 private:
  std::optional<std::uint32_t> before_ = thread_umask();
};

}  // namespace ringtail
