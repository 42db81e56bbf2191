#pragma once

#include <linux/filter.h>

#include <cstdint>
#include <span>

namespace ringtail::tracer {

/// From best to worst. A call is lethal unless it certainly returns, without a signal.
enum class Verdict : std::uint8_t { allowed, refused, lethal };

struct SystemCall {
  const char* name;
  long number;
  /// The one argument that is known, if any, and its value.
  int argument = -1;
  std::uint32_t value = 0;
};

/// The worst that a seccomp filter can do to the call, whatever the arguments that are not known.
Verdict worst_verdict(std::span<const sock_filter> filter, const SystemCall& call);

}  // namespace ringtail::tracer
