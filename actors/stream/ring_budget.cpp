#include "actors/stream/ring_budget.hpp"

#include <sys/resource.h>

#include <algorithm>

#include "protocol/session/channel_settings.hpp"
#include "protocol/session/limits.hpp"
#include "shm/drain/buffer.hpp"

namespace ringtail::actors {
namespace {

/// What a session's channels share of one program: 500 MiB in all.
constexpr std::uint64_t kBudgetForEvents = 400 << 20;
constexpr std::uint64_t kBudgetForLoggers = 100 << 20;

/// Under a limit, the rings take at most this fraction of it.
constexpr std::uint64_t kPartsOfAddressSpace = 32;
constexpr std::uint64_t kPartsOfMemory = 16;
constexpr std::uint64_t kPartsOfDaemon = 16;

/// The thread rings that a program with rseq maps; see shm/tracer/mapped_buffer.cpp.
constexpr std::uint32_t kSpareThreadRings = 4;

/// The daemon maps every ring, and one started on demand has the limits of whoever started it.
std::uint64_t budget_of_daemon() {
  rlimit limit{};
  return ::getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY
             ? limit.rlim_cur / kPartsOfDaemon
             : kNoLimit;
}

/// Spare rings are hardly ever written, so they do not get most of a small budget.
bool spares_crowd_out_cpus(const Geometry& geometry) {
  constexpr std::uint64_t kAmpleRing = 8 << 20;
  return geometry.cpu_rings != 0 && geometry.cpu_rings <= 2 * kSpareThreadRings &&
         geometry.thread_rings > 1 && geometry.ring_size() < kAmpleRing;
}

/// The count goes first, since an event must fit in one sub-buffer.
bool halve_rings(Geometry& geometry) {
  constexpr std::uint32_t kFewSubbuffers = 4;
  if (geometry.subbuffer_count > kFewSubbuffers) {
    geometry.subbuffer_count /= 2;
  } else if (geometry.subbuffer_size > kMinSubbufferSize) {
    geometry.subbuffer_size /= 2;
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::uint64_t mapped_size(const Geometry& geometry, bool lacks_rseq) {
  const ring::Layout layout(geometry);
  return lacks_rseq || geometry.cpu_rings == 0
             ? layout.size
             : layout.thread_data +
                   geometry.ring_size() * std::min(kSpareThreadRings, geometry.thread_rings);
}

std::uint64_t written_size(const Geometry& geometry, bool lacks_rseq) {
  const ring::Layout layout(geometry);
  return lacks_rseq || geometry.cpu_rings == 0 ? layout.size : layout.thread_data;
}

Geometry shrink(Geometry wanted, const RingBudget& budget) {
  constexpr std::uint64_t kSmallRing = 256 << 10;
  constexpr std::uint32_t kFewThreadRings = 32;
  const MemoryRoom& room = budget.program;
  const auto fits_daemon = [&] { return ring::Layout(wanted).size <= budget.daemon_address_space; };
  const auto fits = [&] {
    return mapped_size(wanted, room.lacks_rseq) <= room.address_space &&
           written_size(wanted, room.lacks_rseq) <= room.memory && fits_daemon();
  };
  // First goes what this program would never write to.
  if (room.lacks_rseq && !fits()) {
    wanted.cpu_rings = 0;
  } else if (wanted.cpu_rings != 0 && !fits_daemon()) {
    wanted.thread_rings = std::min(kSpareThreadRings, wanted.thread_rings);
  }
  while (!fits()) {
    if (budget.may_drop_thread_rings && wanted.cpu_rings == 0 && wanted.ring_size() <= kSmallRing &&
        wanted.thread_rings > kFewThreadRings) {
      wanted.thread_rings /= 2;
    } else if (budget.may_drop_thread_rings && spares_crowd_out_cpus(wanted) &&
               written_size(wanted, false) <= room.memory) {
      wanted.thread_rings = 1;
    } else if (!halve_rings(wanted)) {
      break;
    }
  }
  return wanted;
}

Geometry geometry_for(const SessionConfig& config, std::size_t channel, const Program& program) {
  const ChannelConfig& own = config.channels[channel];
  const Geometry wanted = drain::geometry_of(own.settings);
  if (own.domain == Domain::kernel || !may_shrink(own.settings)) {
    return wanted;
  }
  const auto has_events_in = [&](Domain domain) {
    return std::ranges::any_of(program.types,
                               [&](const auto& entry) { return entry.second->domain() == domain; });
  };
  std::uint64_t sharers = 0;
  std::uint64_t of_its_kind = 0;
  for (const ChannelConfig& other : config.channels) {
    if (other.domain != Domain::kernel && may_shrink(other.settings) &&
        (other.domain == own.domain || has_events_in(other.domain))) {
      ++sharers;
      of_its_kind += (other.domain == Domain::user) == (own.domain == Domain::user) ? 1 : 0;
    }
  }
  MemoryRoom share = program.room;
  share.address_space =
      std::min((own.domain == Domain::user ? kBudgetForEvents : kBudgetForLoggers) / of_its_kind,
               share.address_space / kPartsOfAddressSpace / sharers);
  share.memory /= kPartsOfMemory * sharers;
  return shrink(wanted, {.program = share,
                         .daemon_address_space = budget_of_daemon() / sharers,
                         .may_drop_thread_rings =
                             wanted.thread_rings == default_thread_rings(config.settings)});
}

bool suits(const Geometry& existing, const Geometry& wanted, const ChannelSettings& settings) {
  const auto shape = [](const Geometry& of) {
    return std::tuple(of.subbuffer_size, of.subbuffer_count, of.cpu_rings, of.thread_rings);
  };
  return settings.ownership == Ownership::process || !may_shrink(settings) ||
         shape(existing) == shape(wanted);
}

}  // namespace ringtail::actors
