#pragma once

// Which span is whose parent, and so which trace each belongs to.

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "apps/analysis/model/model.hpp"
#include "apps/analysis/otlp/ids.hpp"

namespace ringtail::analysis::otlp {

/// What only its end tells of a span. That takes a pass of its own.
class Outcomes final : public Listener {
 public:
  static constexpr bool kDrawsSpans = true;

  void began(const Span& /*span*/, const reader::Event& /*event*/) override {
    spans_.push_back({});
  }
  void ended(const Span& span, const reader::Event* event, const Work* work) override;

  bool is_exported(const Span& span) const { return of(span).is_exported; }
  /// Whether it lies wholly inside the spans that were open on its thread when it began.
  bool nests(const Span& span) const { return of(span).nests; }
  /// Whether all that its thread does meanwhile is its own work, which is not so for coroutines.
  bool encloses(const Span& span) const {
    return nests(span) && (span.name >= interleaves_.size() || !interleaves_[span.name]);
  }

  /// The chosen spans that the model does not vouch for.
  std::uint64_t left_out = 0;

 private:
  struct Outcome {
    bool is_exported : 1 = false;
    bool nests : 1 = false;
  };

  Outcome of(const Span& span) const {
    return span.number < spans_.size() ? spans_[span.number] : Outcome{};
  }

  std::vector<Outcome> spans_;
  /// By name.
  std::vector<bool> interleaves_;
};

struct Descent {
  TraceId trace{};
  SpanId id{};
  std::optional<SpanId> parent;
  /// That of the span, or of the nearest above it to have one.
  std::optional<TraceParent> context;
};

/// Follows the exported spans that are open.
class Lineage {
 public:
  Lineage(Model& model, const Outcomes& outcomes) : model_(model), outcomes_(outcomes) {}

  /// `given` is the span's own `traceparent`.
  void begin(const Span& span, const reader::Event& event, const Spans& spans,
             const std::optional<TraceParent>& given);
  /// Also for a span whose first event is missing.
  Descent end(const Span& span, const reader::Event& event);

  /// The slot of the innermost span for which a thread is working.
  std::optional<std::uint32_t> worked_for(const Thread& thread, const Spans& spans) const;

 private:
  struct Open {
    Descent descent;
    SpanMark mark;
    std::uint64_t flow = 0;
  };
  struct OfThread {
    /// The slots of the spans that enclose what it does, outermost first.
    std::vector<std::uint32_t> enclosing;
    /// Tells apart its spans that begin at the same time.
    Time last_begin = 0;
    std::uint32_t repeats = 0;
  };
  using MarkKey = std::tuple<Time, std::uint32_t, std::uint32_t>;

  OfThread& of(const Thread& thread);
  std::string key_of(const Span& span, const reader::Event& event);
  std::optional<std::uint32_t> parent_of(const Span& span, const Spans& spans) const;
  Descent descend(const std::string& key, std::optional<std::uint32_t> parent) const;

  Model& model_;
  const Outcomes& outcomes_;
  /// By slot.
  std::vector<Open> open_;
  std::vector<OfThread> threads_;
  /// The slots of the open requests: by their flow, oldest first, and by their mark.
  std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> flows_;
  std::map<MarkKey, std::uint32_t> requests_;
  PerClass<SpanRole> roles_;
};

}  // namespace ringtail::analysis::otlp
