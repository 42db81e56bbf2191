#pragma once

// Rings whose size the user has not chosen shrink to what a program can afford. A user's programs
// share a buffer if that comes to the same for them.

#include "actors/app/program.hpp"
#include "protocol/messages/geometry.hpp"
#include "protocol/session/config.hpp"

namespace ringtail::actors {

/// How much of a program's address space a buffer takes, and how much memory it comes to fill.
std::uint64_t mapped_size(const Geometry& geometry, bool lacks_rseq);
std::uint64_t written_size(const Geometry& geometry, bool lacks_rseq);

/// The most that one buffer may take, in bytes.
struct RingBudget {
  MemoryRoom program;
  std::uint64_t daemon_address_space = kNoLimit;
  /// Whether the number of thread rings is only a default too.
  bool may_drop_thread_rings = true;
};

/// `wanted`, made smaller until it fits or can be no smaller.
Geometry shrink(Geometry wanted, const RingBudget& budget);

/// The buffer of `config.channels[channel]` for `program`.
Geometry geometry_for(const SessionConfig& config, std::size_t channel, const Program& program);

/// Whether a program for which `geometry_for` gave `wanted` is to use an `existing` buffer.
bool suits(const Geometry& existing, const Geometry& wanted, const ChannelSettings& settings);

}  // namespace ringtail::actors
