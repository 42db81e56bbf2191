#pragma once

// What Ringtail asks perf_event_open to put in its records, and how to read them.
//
//   tracepoint    header | id | pid tid | time | stream id | period | counters? | chain? | raw |
//                 registers and stack?
//   stack         header | id | pid tid | time | chain | registers and stack
//   system call   header | id | pid tid | time | counters? | raw | ABI and one register?
//   any other     header | body | pid tid | time

#include <linux/perf_event.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

namespace ringtail::kernel {

using Bytes = std::span<const std::byte>;

inline constexpr std::uint64_t kSidebandSample = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
inline constexpr std::uint64_t kSyscallSample =
    kSidebandSample | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_RAW;
/// Without the period, a tracepoint that counts nanoseconds gives a sample for each of them.
inline constexpr std::uint64_t kTracepointSample = kSidebandSample | PERF_SAMPLE_IDENTIFIER |
                                                   PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_PERIOD |
                                                   PERF_SAMPLE_RAW;

/// The chain is the kernel's own stack, as addresses.
inline constexpr std::uint64_t kStackParts =
    PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
inline constexpr std::uint64_t kStackSample =
    kSidebandSample | PERF_SAMPLE_IDENTIFIER | kStackParts;

/// How much of a stack is copied. A thread can sleep a hundred times as often as it is sampled.
inline constexpr std::uint32_t kSampleStackBytes = 48 << 10;
inline constexpr std::uint32_t kWaitStackBytes = 16 << 10;

struct Stamp {
  std::int32_t pid = 0;
  std::int32_t tid = 0;
  std::uint64_t time = 0;
};

struct SampleStart {
  perf_event_header header;
  std::uint64_t id;
  Stamp stamp;
};

/// The `T` at `offset`, or zeros if it does not lie within `bytes`.
template <class T>
T read_at(Bytes bytes, std::size_t offset) {
  T value{};
  if (offset <= bytes.size() && sizeof value <= bytes.size() - offset) [[likely]] {
    std::memcpy(&value, bytes.data() + offset, sizeof value);
  }
  return value;
}

/// As many of the `size` bytes at `offset` as lie within `bytes`.
inline Bytes bytes_at(Bytes bytes, std::size_t offset, std::uint64_t size) {
  const Bytes rest = bytes.subspan(std::min(offset, bytes.size()));
  return rest.first(std::min<std::uint64_t>(size, rest.size()));
}

/// 0 for a record that has none.
inline std::uint64_t time_of(Bytes record) {
  switch (read_at<perf_event_header>(record, 0).type) {
    case PERF_RECORD_SAMPLE:
      return read_at<SampleStart>(record, 0).stamp.time;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
    case PERF_RECORD_COMM:
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_NAMESPACES:
    case PERF_RECORD_SWITCH_CPU_WIDE:
    case PERF_RECORD_SWITCH:
      return read_at<Stamp>(record, record.size() - sizeof(Stamp)).time;
    default:
      return 0;
  }
}

}  // namespace ringtail::kernel
