#pragma once

// The border between the C API and the rest: no exception and no change to `errno` crosses it.

#include <cerrno>
#include <exception>

#include "protocol/os/system.hpp"
#include "shm/tracer/rcu.hpp"
#include "shm/tracer/runtime.hpp"
#include "shm/tracer/undisturbed.hpp"

namespace ringtail::tracer {

inline int negated_errno(const Result<>& result) {
  if (result) {
    return 0;
  }
  switch (result.error().code) {
    case ErrorCode::already_exists:
      return -EEXIST;
    case ErrorCode::not_found:
      return -ENOENT;
    default:
      return -EINVAL;
  }
}

/// Runs `body`, which takes the registry and returns a Result, and gives 0 or a negated errno.
template <class Body>
int api_call(const Body& body) noexcept {
  const KeepErrno keep_errno;
  if (!Runtime::is_usable()) {
    return -EPERM;
  }
  const InsideLibrary inside;
  try {
    // Anything here may wait for readers, or for a thread that does.
    return in_read_section() ? -EDEADLK : negated_errno(body(Runtime::get().registry()));
  } catch (const std::exception&) {
    return -ENOMEM;
  }
}

/// Makes `change` under the registry's mutex and, if it succeeds, arms every site anew. On return,
/// no thread is still following what was there before.
template <class Change>
int change_and_rearm(const Change& change) noexcept {
  return api_call([&](Registry& registry) -> Result<> {
    Retired retired;
    retired.wait_regardless();
    const std::scoped_lock lock(registry.mutex);
    RINGTAIL_TRY(change(registry));
    try {
      registry.arm_all(retired);
    } catch (const std::exception&) {
      registry.disarm_all();
      throw;
    }
    return {};
  });
}

inline Failure null_argument() { return fail(ErrorCode::invalid_argument, "an argument is null"); }

}  // namespace ringtail::tracer
