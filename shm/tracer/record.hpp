#pragma once

// From a call site's staged fields to a committed record, for any event in any circumstances.
// `address` is the `ip` context. The caller is in a read section.

#include "shm/tracer/armed.hpp"
#include "shm/tracer/rcu.hpp"

namespace ringtail::tracer {

/// Offers the event to every target, and then calls the probes.
void offer_to_all(const Armed& armed, const std::byte* staged, const void* address) noexcept;

/// Records the event if the target's filters accept it, and a state dump does not leave it out.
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

/// Whether what the quick plan reads of `staged` is all in one page.
inline bool is_within_reach(const Target& target, const std::byte* staged) {
  constexpr std::uintptr_t kPage = 4096;
  return reinterpret_cast<std::uintptr_t>(staged) % kPage + target.quick.staged_reach <= kPage;
}

/// Records by the target's quick plan, which must be usable. False if nothing has happened.
[[gnu::always_inline]] inline bool try_steps(const Target& target, const std::byte* staged) {
  return (target.identity_needed == 0 || identity_is_fresh(target.identity_needed)) &&
         target.quick.try_steps(staged);
}

}  // namespace ringtail::tracer
