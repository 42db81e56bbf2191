#pragma once

// The one pass that turns events into threads, spans, heaps and gaps. Every answer is a listener to
// it, so no two can disagree.
//
// To model something new, give `EventRoles` what an event class means for it, feed it in
// `Pass::take_in_order`, and tell listeners of what it finishes.

#include <optional>
#include <string>
#include <vector>

#include "apps/analysis/model/heap.hpp"
#include "apps/analysis/model/spans.hpp"

namespace ringtail::analysis {

/// What the events of a class mean to the model.
struct EventRoles {
  IdentityFields identity;
  SpanRole span;
  std::optional<HeapRole> heap;
};

/// A listener derives from this and hides the members that it wants; nothing is virtual, since they
/// are called for every event. It hears only of what the source selects.
struct Listener {
  static constexpr bool kWantsInstants = false;
  static constexpr bool kWantsHeaps = false;

  /// Called once for each class. What it returns is passed to `count`.
  std::nullptr_t describe(const reader::EventClass& /*type*/, const EventRoles& /*roles*/) {
    return nullptr;
  }

  /// Each event, in the order of its stream alone. This is the cheapest way to see them.
  void count(const reader::Event& /*event*/, const Thread& /*thread*/,
             std::nullptr_t /*described*/) {}

  // The rest are called in order of time.

  /// With `kWantsInstants`: an event that neither begins nor ends a span.
  void instant(const Thread& /*thread*/, const reader::Event& /*event*/) {}
  /// The span has no end yet.
  void began(const Span& /*span*/, const reader::Event& /*event*/) {}
  /// `event` is null if the span's end was never seen.
  void ended(const Span& /*span*/, const reader::Event* /*event*/) {}
  /// An end that has no beginning.
  void unmatched(const Thread& /*thread*/, std::uint32_t /*name*/, const reader::Event& /*event*/) {
  }
  void gap(const reader::Gap& /*gap*/) {}

  /// False ends the pass early.
  bool keep_going() { return true; }
};

class Model {
 public:
  explicit Model(Source& input)
      : source(input), threads(*input.traces), symbols(input), spans(input, symbols) {}
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  /// Reads the source's range. Returns the times of the first and the last of the selected events
  /// and ends of selected spans, or 0 for both if there are none. Threads and the names of spans
  /// keep their indexes from one pass to the next.
  template <class L>
  reader::TimeRange read(L& listener) {
    return Pass<L>(*this, listener).run();
  }

  /// A pass that only finds the threads, for a listener that needs their last names from the start.
  void find_threads();

  EventRoles roles_of(const reader::EventClass& type) {
    return {IdentityFields(type), spans.role_of(type), HeapRole::of(type)};
  }

  /// The fields of the event that began a span, which is read again for them.
  std::string opening_fields(const Span& span);

  Source& source;
  Threads threads;
  Symbols symbols;
  Spans spans;
  /// Filled by a pass whose listener has `kWantsHeaps`.
  Heaps heaps;

 private:
  template <class L>
  class Pass;
};

/// Sees each event stream by stream, and merges by time only those that need an order.
template <class L>
class Model::Pass {
 public:
  Pass(Model& model, L& listener) : model_(model), source_(model.source), listener_(listener) {}

  reader::TimeRange run() {
    reader::TraceReader events(*source_.traces, source_.range,
                               source_.observer([this](const reader::Gap& gap) {
                                 model_.spans.take(gap);
                                 listener_.gap(gap);
                               }));
    const auto sieve = [this](const reader::Event& event) { return take_unordered(event); };
    while (const reader::Event* event = listener_.keep_going() ? events.next(sieve) : nullptr) {
      take_in_order(*event);
    }
    extent_.end = std::max(extent_.end, model_.spans.last_end());
    model_.spans.finish(extent_.end, listener_);
    return extent_.begin <= extent_.end ? extent_ : reader::TimeRange{0, 0};
  }

 private:
  struct ClassInfo {
    EventRoles roles;
    /// Whether the model needs its events even if they are not selected.
    bool is_modelled = false;
    decltype(std::declval<L>().describe(std::declval<reader::EventClass>(), roles)) described;
  };
  /// What is known of the event of a stream that waits to be merged.
  struct Waiting {
    const EventRoles* roles = nullptr;
    Thread* thread = nullptr;
    bool is_selected = false;
  };

  ClassInfo describe(const reader::EventClass& type) {
    const EventRoles roles = model_.roles_of(type);
    return {roles, roles.span.has_edge() || (L::kWantsHeaps && roles.heap),
            listener_.describe(type, roles)};
  }

  /// Returns whether the event has to be seen again in order of time.
  [[gnu::always_inline]] bool take_unordered(const reader::Event& event) {
    ClassInfo& info =
        classes_.get(*event.type, [this](const auto& type) { return describe(type); });
    const bool is_selected = source_.selection.admits(event);
    if (!is_selected && !info.is_modelled) {
      return false;
    }
    Thread& thread = model_.threads.of(event, info.roles.identity);
    if (is_selected) [[likely]] {
      extent_ = {std::min(extent_.begin, event.time), std::max(extent_.end, event.time)};
      listener_.count(event, thread, info.described);
    }
    if (!info.is_modelled && !L::kWantsInstants) {
      return false;
    }
    waiting_[event.stream->index] = {&info.roles, &thread, is_selected};
    return true;
  }

  void take_in_order(const reader::Event& event) {
    const auto [roles, thread, is_selected] = waiting_[event.stream->index];
    if (roles->span.has_edge()) {
      return model_.spans.take(event, roles->span, *thread, is_selected, listener_);
    }
    if (L::kWantsHeaps && roles->heap) {
      model_.heaps.take(event, *roles->heap, *thread, is_selected);
    }
    if (L::kWantsInstants && is_selected) {
      listener_.instant(*thread, event);
    }
  }

  Model& model_;
  Source& source_;
  L& listener_;
  PerClass<ClassInfo> classes_;
  std::vector<Waiting> waiting_{source_.traces->streams().size()};
  reader::TimeRange extent_{reader::TimeRange().end, reader::TimeRange().begin};
};

}  // namespace ringtail::analysis
