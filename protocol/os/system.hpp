#pragma once

// Small questions to the kernel that programs and the daemon both ask.

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <vector>

namespace ringtail {

/// Nanoseconds on the host's CLOCK_MONOTONIC, whatever time namespace this process is in.
std::uint64_t monotonic_ns();

/// Unpredictable where getrandom is allowed, and otherwise still unique to this moment and process.
std::uint64_t random_id();

/// Whether every thread of the process has ended, even if nobody has waited for it yet.
bool process_has_ended(std::int32_t pid);

/// Whether a signal or a debugger has stopped the process.
bool process_is_stopped(std::int32_t pid);

/// The parent of `pid`, then its parent, and so on.
std::vector<std::int32_t> ancestors_of(std::int32_t pid);

/// Blocks every signal until the end of the scope, so that a thread started in it takes none.
class SignalsBlocked {
 public:
  SignalsBlocked();
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked();

 private:
  sigset_t before_{};
};

/// Puts `errno` back at the end of the scope.
class KeepErrno {
 public:
  KeepErrno() = default;
  KeepErrno(const KeepErrno&) = delete;
  KeepErrno& operator=(const KeepErrno&) = delete;
  ~KeepErrno() { errno = saved_; }

 private:
  int saved_ = errno;
};

}  // namespace ringtail
