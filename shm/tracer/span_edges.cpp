// The two events of a scoped span. Each takes one reading of the clock, which is both its time in
// the trace and what the duration is made from, so that an end names its beginning exactly.

#include <algorithm>
#include <span>

#include "protocol/os/system.hpp"
#include "shm/tracer/guest.hpp"
#include "shm/tracer/record.hpp"

namespace ringtail::tracer {
namespace {

// A beginning has a time of its own in each buffer. `began` is the first's. One of `others` holds a
// buffer's number in its low bits, and above them how much later its time is.
constexpr unsigned kNumberBits = 24;
constexpr std::uint64_t kNumberMask = (std::uint64_t{1} << kNumberBits) - 1;

void note_time(ringtail_span& span, const Target& target, std::uint64_t time) {
  if (span.began == 0) {
    span.began = time;
  } else if (std::uint64_t* free = std::ranges::find(span.others, 0U);
             free != std::end(span.others)) {
    *free = (time - span.began) << kNumberBits | (target.buffer->number() & kNumberMask);
  }
}

std::uint64_t time_in(const ringtail_span& span, const Target& target) {
  for (const std::uint64_t other : span.others) {
    if (other == 0) [[likely]] {
      break;
    }
    if ((other & kNumberMask) == (target.buffer->number() & kNumberMask)) {
      return span.began + (static_cast<std::int64_t>(other) >> kNumberBits);
    }
  }
  return span.began;
}

[[gnu::always_inline]] inline std::span<const Target> targets_of(const Route& route) {
  if (route.kind() != Route::general) [[likely]] {
    return {&route.target(route.kind()), 1};
  }
  return route.armed() != nullptr ? std::span(route.armed()->targets) : std::span<const Target>();
}

bool has_probes(const Route& route) {
  return route.kind() == Route::general && route.armed() != nullptr &&
         !route.armed()->probes.empty();
}

std::uint64_t now_in(const Target& target) {
  return ring::read_clock(*target.buffer->writer().buffer().header);
}

[[gnu::always_inline]] inline void record_with_stamp(const Target& target, const std::byte* staged,
                                                     const void* address, ring::Stamp& stamp) {
  if (!(has_quick_way(target, staged) && identity_is_ready(target) &&
        target.quick.try_steps(staged, stamp))) [[unlikely]] {
    record_in_segments(target, staged, address, &stamp);
  }
}

/// As `offer_by_route`, and notes the times in `span`.
void offer_beginning(const ringtail_site* site, const std::byte* staged, const void* address,
                     ringtail_span& span) noexcept {
  const ReadSection section;
  if (site != nullptr) [[likely]] {
    const Route route(*site);
    for (const Target& target : targets_of(route)) {
      if (ring::Stamp stamp; takes_all(target) || accepts(target, staged, address)) {
        record_with_stamp(target, staged, address, stamp);
        if (stamp.time != 0) {
          note_time(span, target, stamp.time);
        }
      }
    }
    if (has_probes(route)) [[unlikely]] {
      call_probes(*route.armed(), staged, address);
    }
  }
  // Nobody has recorded the beginning, but somebody may want the end.
  if (span.began == 0) [[unlikely]] {
    const std::span<const Target> ends = targets_of(Route(*span.end));
    span.began = ends.empty() ? monotonic_ns() : now_in(ends.front());
  }
}

void offer_end(const ringtail_span& span, const void* address) noexcept {
  const ReadSection section;
  const Route route(*span.end);
  ring::Stamp stamp;
  const auto* staged = reinterpret_cast<const std::byte*>(&stamp.elapsed);
  for (const Target& target : targets_of(route)) {
    stamp.since = time_in(span, target);
    // A filter sees the duration so far. The one that is recorded is a little longer.
    if (takes_all(target) || (stamp.set(now_in(target)), accepts(target, staged, address))) {
      record_with_stamp(target, staged, address, stamp);
    }
  }
  if (has_probes(route)) [[unlikely]] {
    stamp.since = span.began;
    stamp.set(monotonic_ns());
    call_probes(*route.armed(), staged, address);
  }
}

}  // namespace
}  // namespace ringtail::tracer

void ringtail_begin_span(const ringtail_site* site, const void* staged,
                         ringtail_span* span) noexcept {
  using namespace ringtail::tracer;
  *span = {.end = span->end};
  const void* address = __builtin_return_address(0);
  const auto* fields = static_cast<const std::byte*>(staged);
  if (this_thread.sharing != Sharing::none) [[unlikely]] {
    return record_while_sharing([&] { offer_beginning(site, fields, address, *span); });
  }
  offer_beginning(site, fields, address, *span);
}

void ringtail_end_span(const ringtail_span* span) noexcept {
  using namespace ringtail::tracer;
  const void* address = __builtin_return_address(0);
  if (span->began == 0) {
    return;
  }
  if (this_thread.sharing != Sharing::none) [[unlikely]] {
    return record_while_sharing([&] { offer_end(*span, address); });
  }
  offer_end(*span, address);
}
