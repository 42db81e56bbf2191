#pragma once

// What an enabled call site points to. It never changes once published, and is freed only after
// an RCU grace period.

#include <ringtail/context.h>
#include <ringtail/probe.h>

#include <bit>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "protocol/rules/filter.hpp"
#include "shm/ring/quick_plan.hpp"
#include "shm/tracer/mapped_buffer.hpp"
#include "shm/tracer/site_shape.hpp"
#include "shm/tracer/thread_state.hpp"

namespace ringtail::tracer {

class Unwinder;

/// How to get one context's value.
struct ContextSource {
  ContextKind kind = ContextKind::vpid;
  std::uint8_t size = 0;
  bool is_signed = false;
  /// In the thread's Identity; negative for a context that is not kept there.
  int offset = -1;
  std::uint32_t perf_type = 0;
  std::uint64_t perf_config = 0;
  /// An application context's callback, if its provider is there, and the name that it is given.
  ringtail_context_callback callback = nullptr;
  void* data = nullptr;
  std::string name;
};

/// One part of a record. Neighbouring scalars are one piece.
struct Piece {
  enum Kind : std::uint8_t { staged, identity, string, array, sequence, context, stack };
  Kind kind = staged;
  /// The bytes of `staged` and `identity`, those of one element, or the index of a context.
  std::uint32_t size = 0;
  FieldSlot slot;
};

struct BoundFilter {
  Filter filter;
  std::vector<ContextSource> contexts;
};

/// A RangeTest of a field that is staged in two words, made without putting them in memory.
struct WordsTest {
  bool holds(std::uint64_t first, std::uint64_t second) const {
    return std::rotl((first & first_mask) | (second & second_mask), rotation) - low <= span;
  }

  std::uint64_t first_mask = 0;
  std::uint64_t second_mask = 0;
  /// Brings the field to the top of the word, where it wraps around as at its own width.
  int rotation = 0;
  std::uint64_t low = 0;
  std::uint64_t span = 0;
};

/// Records a call site in one channel.
struct alignas(16) Target {
  ring::QuickPlan quick;
  KindSet identity_needed = 0;
  /// The size of a record that is just the first bytes staged, up to 16.
  std::uint16_t words_size = 0;
  /// Every event that fails this is rejected by the filters.
  RangeTest guard;
  WordsTest words_guard;
  HeaderFormat header;
  std::vector<BoundFilter> filters;
  std::vector<Piece> pieces;
  std::vector<ContextSource> contexts;
  std::shared_ptr<MappedBuffer> buffer;
  /// Null unless a piece is the stack.
  Unwinder* unwinder = nullptr;
};

struct AttachedProbe {
  ringtail_probe probe = nullptr;
  void* data = nullptr;
};

struct alignas(16) Armed {
  std::vector<Target> targets;
  std::vector<AttachedProbe> probes;
  std::shared_ptr<const SiteShape> shape;
};

/// The word in a call site. Its low bits say how to record the event, and the rest is an address:
/// that of the site's only Target, or for `general` that of its Armed, or null.
class Route {
 public:
  enum Kind : std::uint8_t {
    general = 0,
    /// The record is the start of the two words.
    words = 1,
    /// The target has filters.
    guarded = 2,
    /// As `words`, after a run of the thread's identity, as `ringtail record` has it.
    identity_and_words = 4,
    /// Any other record that has a quick plan.
    steps = 8,
    /// As `words`, in a ring that the thread holds.
    words_per_thread = 12,
  };

  Route(Kind kind, const void* object) : word_(static_cast<const std::byte*>(object) + kind) {}

  /// Acquire: pairs with `publish`.
  explicit Route(const ringtail_site& site)
      : word_(static_cast<const std::byte*>(__atomic_load_n(&site.armed, __ATOMIC_ACQUIRE))) {}

  /// Release: a thread that follows the route sees all that it leads to.
  void publish(ringtail_site& site) const {
    __atomic_store_n(&site.armed, word_, __ATOMIC_RELEASE);
  }

  /// These two kinds have a bit each, so one instruction tests for them.
  bool is_words_and(std::uint8_t one_or_zero) const {
    static_assert(words == 1);
    return (static_cast<std::uint8_t>(reinterpret_cast<std::uintptr_t>(word_)) & one_or_zero) != 0;
  }
  bool is_guarded() const { return (kind() & guarded) != 0; }
  Kind kind() const { return static_cast<Kind>(reinterpret_cast<std::uintptr_t>(word_) % 16); }
  /// `known` is this route's kind, which a caller often has as a constant.
  const Target& target(Kind known) const { return *reinterpret_cast<const Target*>(word_ - known); }
  const Armed* armed() const { return reinterpret_cast<const Armed*>(word_); }

 private:
  const std::byte* word_;
};

}  // namespace ringtail::tracer

struct ringtail_hit {
  const ringtail::tracer::SiteShape* shape;
  const std::byte* staged;
  const void* address;
};
