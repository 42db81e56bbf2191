// The entry points of call sites. Here each instruction is about a hundredth of an event's cost, so
// the usual routes save few registers and call nothing; all else is reached by a tail call.
//
// `Fields` are what the call site passed: two words, or the address of its staged bytes.

#include <array>

#include "shm/tracer/guest.hpp"
#include "shm/tracer/hosted_events.hpp"
#include "shm/tracer/rcu.hpp"
#include "shm/tracer/record.hpp"

namespace ringtail::tracer {
namespace {

/// The two words in memory, with room after them for a quick plan to read.
class StagedWords {
 public:
  StagedWords(std::uint64_t first, std::uint64_t second) {
    words_[0] = first;
    words_[1] = second;
  }
  const std::byte* bytes() const { return reinterpret_cast<const std::byte*>(words_.data()); }
  static bool suits(const Target& /*target*/) { return true; }

 private:
  std::array<std::uint64_t, 4> words_;
};

struct StagedBlock {
  const std::byte* bytes() const { return static_cast<const std::byte*>(start); }
  bool suits(const Target& target) const { return is_within_reach(target, bytes()); }

  const void* start;
};

template <class... Fields>
using Staged = std::conditional_t<sizeof...(Fields) == 2, StagedWords, StagedBlock>;

/// Needs no QuickSection, and assumes nothing.
template <class... Fields>
[[gnu::noinline]] void emit_generally(const ringtail_site& site, Fields... fields,
                                      const void* address) noexcept {
  const Staged<Fields...> staged{fields...};
  if (this_thread.sharing != Sharing::none) [[unlikely]] {
    return record_while_sharing(
        [&site, bytes = staged.bytes(), address] { offer_by_route(site, bytes, address); });
  }
  offer_by_route(site, staged.bytes(), address);
}

// Each of the `finish_` functions takes over a QuickSection, and leaves it.

template <auto Action, class... Fields>
[[gnu::noinline]] void finish_with(const Target& target, Fields... fields,
                                   const void* address) noexcept {
  Action(target, Staged<Fields...>{fields...}.bytes(), address);
  QuickSection::taken_over().leave();
}

template <class... Fields>
[[gnu::noinline]] void finish_steps(const Target& target, Fields... fields,
                                    const void* address) noexcept {
  if (const Staged<Fields...> staged{fields...};
      staged.suits(target) && try_steps(target, staged.bytes())) [[likely]] {
    return QuickSection::taken_over().leave();
  }
  finish_with<record, Fields...>(target, fields..., address);
}

using Word = std::uint64_t;

[[gnu::noinline]] void finish_words_per_thread(const Target& target, Word first, Word second,
                                               const void* address) noexcept {
  // The bound, which always holds, lets the copy be two stores.
  if (target.buffer->try_held_ring(target.header, StagedWords(first, second).bytes(),
                                   std::min<std::size_t>(target.words_size, 2 * sizeof(Word))))
      [[likely]] {
    return QuickSection::taken_over().leave();
  }
  finish_with<record, Word, Word>(target, first, second, address);
}

/// The `ip` context. It is not a plain value so that the quickest route does not load it.
struct ReturnAddress {
  [[gnu::always_inline]] const void* operator()() const { return __builtin_return_address(0); }
};

template <class Address>
[[gnu::always_inline]] inline void emit_words(const ringtail_site& site, Word first, Word second,
                                              Address address) {
  const QuickSection section;
  if (!section.try_enter()) [[unlikely]] {
    return emit_generally<Word, Word>(site, first, second, address());
  }
  const Route route(site);
  if (route.is_words_and(this_thread.is_outside_dump)) [[likely]] {
    const Target& target = route.target(Route::words);
    if (target.quick.try_words<false>(first, second)) [[likely]] {
      return section.leave();
    }
    return finish_with<record, Word, Word>(target, first, second, address());
  }
  if (route.is_guarded()) {
    const Target& target = route.target(Route::guarded);
    if (!target.words_guard.holds(first, second)) [[likely]] {
      return section.leave();
    }
    return finish_with<offer, Word, Word>(target, first, second, address());
  }
  if (this_thread.dump == nullptr) [[likely]] {
    if (route.kind() == Route::identity_and_words) {
      const Target& target = route.target(Route::identity_and_words);
      if (identity_is_fresh(target.identity_needed) && target.quick.try_words<true>(first, second))
          [[likely]] {
        return section.leave();
      }
      return finish_with<record, Word, Word>(target, first, second, address());
    }
    if (route.kind() == Route::steps) {
      return finish_steps<Word, Word>(route.target(Route::steps), first, second, address());
    }
    if (route.kind() == Route::words_per_thread) {
      return finish_words_per_thread(route.target(Route::words_per_thread), first, second,
                                     address());
    }
  }
  section.leave();
  emit_generally<Word, Word>(site, first, second, address());
}

[[gnu::always_inline]] inline void emit_block(const ringtail_site& site, const void* staged,
                                              const void* address) {
  if (const QuickSection section; section.try_enter()) [[likely]] {
    const Route route(site);
    if (route.kind() == Route::steps && this_thread.dump == nullptr) [[likely]] {
      return finish_steps<const void*>(route.target(Route::steps), staged, address);
    }
    if (route.is_guarded()) {
      const Target& target = route.target(Route::guarded);
      return target.guard.holds(static_cast<const std::byte*>(staged))
                 ? finish_with<offer, const void*>(target, staged, address)
                 : section.leave();
    }
    section.leave();
  }
  emit_generally<const void*>(site, staged, address);
}

}  // namespace
}  // namespace ringtail::tracer

// Aligned, so that an event's cost does not depend on where the linker happens to put them.

[[gnu::aligned(64)]] void ringtail_emit_words(const ringtail_site* site, uint64_t first,
                                              uint64_t second) noexcept {
  ringtail::tracer::emit_words(*site, first, second, ringtail::tracer::ReturnAddress{});
}

[[gnu::aligned(64)]] void ringtail_emit_words_from(const ringtail_site* site, uint64_t first,
                                                   uint64_t second, const void* ip) noexcept {
  ringtail::tracer::emit_words(*site, first, second, [ip] { return ip; });
}

void ringtail_emit(const ringtail_site* site, const void* staged) noexcept {
  ringtail::tracer::emit_block(*site, staged, __builtin_return_address(0));
}

void ringtail_emit_from(const ringtail_site* site, const void* staged, const void* ip) noexcept {
  ringtail::tracer::emit_block(*site, staged, ip);
}

void ringtail_count_unstaged(const ringtail_site* site) noexcept {
  using namespace ringtail::tracer;
  const ReadSection section;
  const Route route(*site);
  std::span<const Target> targets;
  if (route.kind() != Route::general) {
    targets = {&route.target(route.kind()), 1};
  } else if (route.armed() != nullptr) {
    targets = route.armed()->targets;
  }
  for (const Target& target : targets) {
    if (const auto& writer = target.buffer->writer(); writer.recording()) {
      writer.buffer().control(0).lost_too_large.fetch_add(1, std::memory_order_relaxed);
    }
  }
}
