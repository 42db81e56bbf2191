#pragma once

// A program that puts itself under seccomp. libringtail reads the filter first, and from then on
// makes no system call that it could punish.

#include <linux/filter.h>

#include <functional>

namespace ringtail::tracer {

/// Makes `call`, which installs `filter`, or the strict mode if that is null. `flags` are those of
/// the seccomp system call.
long enter_sandbox(const sock_fprog* filter, unsigned flags, const std::function<long()>& call);

}  // namespace ringtail::tracer
