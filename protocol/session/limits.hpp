#pragma once

// The bounds on what a session holds.

#include <cstddef>
#include <cstdint>

namespace ringtail {

inline constexpr std::size_t kMaxSessionNameLength = 200;
inline constexpr std::size_t kMaxChannelNameLength = 128;
inline constexpr std::size_t kMaxSnapshotNameLength = 128;
/// Leaves room below PATH_MAX for the directories and files of a trace.
inline constexpr std::size_t kMaxPathLength = 3072;

inline constexpr std::size_t kMaxChannels = 256;
inline constexpr std::size_t kMaxChannelRules = 4096;
inline constexpr std::size_t kMaxChannelContexts = 32;
inline constexpr std::size_t kMaxTrackerValues = 4096;
inline constexpr std::size_t kMaxSnapshotOutputs = 64;
/// Of a whole encoded SessionConfig, which the daemon copies for every request.
inline constexpr std::size_t kMaxSessionConfigSize = 4 << 20;

inline constexpr std::uint64_t kMinSubbufferSize = 4 << 10;
inline constexpr std::uint64_t kMaxSubbufferSize = 512 << 20;
inline constexpr std::uint32_t kMinSubbufferCount = 2;
inline constexpr std::uint32_t kMaxSubbufferCount = 4096;
inline constexpr std::uint64_t kMaxRingSize = std::uint64_t{16} << 30;
inline constexpr std::uint32_t kMaxThreadRings = 65536;
inline constexpr std::uint64_t kMinTimerUs = 1000;
inline constexpr std::uint64_t kMaxTimerUs = std::uint64_t{24} * 3600 * 1'000'000;

}  // namespace ringtail
