#pragma once

#include <atomic>
#include <cstdint>

namespace ringtail::tracer {

/// Which system calls seccomp filters still let libringtail make on the program's threads. It
/// is one value for the process, since a thread's filter passes unseen to those that it starts.
enum class Confinement : std::uint8_t {
  none,
  /// Only the few that an event can need.
  event_calls,
  no_calls,
};

[[gnu::visibility("hidden")]] inline std::atomic<Confinement> confinement;

inline bool is_confined() { return confinement.load() != Confinement::none; }
inline bool may_make_no_calls() { return confinement.load() == Confinement::no_calls; }

}  // namespace ringtail::tracer
