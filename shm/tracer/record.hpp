#pragma once

// From a call site's staged fields to a committed record, for any event in any circumstances.
// `address` is the `ip` context. The caller is in a read section.

#include "shm/tracer/armed.hpp"
#include "shm/tracer/rcu.hpp"

namespace ringtail::tracer {

/// Offers the event to every target, and then calls the probes.
void offer_to_all(const Armed& armed, const std::byte* staged, const void* address) noexcept;

void call_probes(const Armed& armed, const std::byte* staged, const void* address) noexcept;

/// Whether the target's filters accept the event, and a state dump does not leave it out.
bool accepts(const Target& target, const std::byte* staged, const void* address) noexcept;
inline bool takes_all(const Target& target) {
  return target.filters.empty() && this_thread.dump == nullptr;
}

/// Records the event if the target accepts it.
void offer(const Target& target, const std::byte* staged, const void* address) noexcept;

/// Whichever of those the site calls for, in a read section of its own.
[[gnu::always_inline]] inline void offer_by_route(const ringtail_site& site,
                                                  const std::byte* staged, const void* address) {
  const ReadSection section;
  const Route route(site);
  if (route.kind() != Route::general) {
    offer(route.target(route.kind()), staged, address);
  } else if (route.armed() != nullptr) {
    offer_to_all(*route.armed(), staged, address);
  }
}

/// Records the event or counts its loss, without the quick plan. This is the reference for it.
void record(const Target& target, const std::byte* staged, const void* address) noexcept;

/// The same with no copy of the staged bytes, for a large record or one that holds part of `stamp`.
void record_in_segments(const Target& target, const std::byte* staged, const void* address,
                        ring::Stamp* stamp) noexcept;

/// Whether what the quick plan reads of `staged` is all in one page.
inline bool is_within_reach(const Target& target, const std::byte* staged) {
  constexpr std::uintptr_t kPage = 4096;
  return reinterpret_cast<std::uintptr_t>(staged) % kPage + target.quick.staged_reach <= kPage;
}

[[gnu::always_inline]] inline bool has_quick_way(const Target& target, const std::byte* staged) {
  return target.quick.is_usable() && !this_thread.is_guest && is_within_reach(target, staged);
}

[[gnu::always_inline]] inline bool identity_is_ready(const Target& target) {
  return target.identity_needed == 0 || identity_is_fresh(target.identity_needed);
}

/// Records by the target's quick plan, which must be usable. False if nothing has happened.
[[gnu::always_inline]] inline bool try_steps(const Target& target, const std::byte* staged) {
  return identity_is_ready(target) && target.quick.try_steps(staged);
}

}  // namespace ringtail::tracer
