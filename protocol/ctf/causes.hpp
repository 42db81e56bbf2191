#pragma once

// The names of the events and fields by which a trace says what its threads did and waited for.

#include <cstdint>
#include <string_view>

namespace ringtail {

/// Addresses in the process, innermost first: the instruction itself, then return addresses.
inline constexpr std::string_view kStackField = "callstack_user";

inline constexpr std::string_view kSwitchEvent = "sched_switch";
inline constexpr std::string_view kWakingEvent = "sched_waking";
/// Of `kWakingEvent`: 1 if an interrupt did the waking, and not the thread that was running.
inline constexpr std::string_view kInInterruptField = "in_interrupt";
// Without the right to tracepoints a trace has no class `kWakingEvent`. Each switch is then to or
// from thread 0, a sleep of any kind has `prev_state` 1 and includes the wait for a CPU after it,
// and samples may be of user code only.

/// The thread in the context was running. It has a `kStackField`.
inline constexpr std::string_view kSampleEvent = "ringtail_sample";
/// Empty in user code, else a system call's name, `kPageFaultActivity` or `kKernelActivity`.
inline constexpr std::string_view kActivityField = "activity";
inline constexpr std::string_view kPeriodField = "period_ns";
inline constexpr std::string_view kPageFaultActivity = "page_fault";
inline constexpr std::string_view kKernelActivity = "kernel";

/// Thread `kTidField` slept, at `kStackField`. It comes before the switch that brings the thread
/// back, and also earlier if a snapshot or rotation finds the thread asleep. A wait shorter than
/// `kLongWaitNs` may have none.
inline constexpr std::string_view kWaitEvent = "ringtail_wait";
inline constexpr std::string_view kTidField = "tid";
/// The event's time less this is exactly that of the switch that began the wait.
inline constexpr std::string_view kBeganAgoField = "began_ns_ago";
/// As `kActivityField`.
inline constexpr std::string_view kCallField = "call";
inline constexpr std::uint64_t kLongWaitNs = 100'000;

/// An executable mapping of process `kPidField`, from this time until its next exec.
inline constexpr std::string_view kMappingEvent = "ringtail_mapping";
inline constexpr std::string_view kPidField = "pid";
inline constexpr std::string_view kStartField = "start";
inline constexpr std::string_view kLengthField = "length";
inline constexpr std::string_view kOffsetField = "offset";
inline constexpr std::string_view kPathField = "path";
/// Hexadecimal, or empty.
inline constexpr std::string_view kBuildIdField = "build_id";

/// The scheduler's events of some or all threads end here, so no thread's state is known to last.
inline constexpr std::string_view kDetachEvent = "ringtail_detach";

/// Thread `kTidField` is Ringtail's.
inline constexpr std::string_view kOwnThreadEvent = "ringtail_own_thread";

}  // namespace ringtail
