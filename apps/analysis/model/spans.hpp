#pragma once

// Pairing the events that begin and end a span, a function call or a system call.

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "apps/analysis/model/symbols.hpp"
#include "apps/analysis/text/time_text.hpp"

namespace ringtail::analysis {

enum class SpanKind : std::uint8_t { span, function, system_call };

struct SpanName {
  SpanKind kind = SpanKind::span;
  std::string text;
  auto operator<=>(const SpanName&) const = default;
};

/// What the events of a class do to spans.
struct SpanRole {
  enum class Edge : std::uint8_t { none, begin, end };
  Edge edge = Edge::none;
  SpanKind kind = SpanKind::span;
  /// An index into `Spans::names()`. A function is named by its `address`, which an exit may lack.
  std::uint32_t name = 0;
  const reader::Field* address = nullptr;

  bool has_edge() const { return edge != Edge::none; }
};

struct Span {
  const Thread* thread = nullptr;
  /// Of the event that began it.
  const reader::Stream* stream = nullptr;
  Time begin = 0;
  /// For one whose end was never seen, when it was given up.
  Time end = 0;
  /// An index into `Spans::names()`.
  std::uint32_t name = 0;
  SpanKind kind = SpanKind::span;
  /// Events were lost meanwhile, so its end may be another's.
  bool overlaps_loss = false;

  std::uint64_t duration() const { return elapsed(begin, end); }
};

/// Keeps a stack of open spans for each thread, and tells a `Listener` of those that are selected.
class Spans {
 public:
  /// Beyond this depth the spans of a thread are given up as unfinished.
  static constexpr std::size_t kMaxDepth = 65536;
  /// An end may close at most this many unfinished spans inside its own.
  static constexpr std::size_t kMaxSkipped = 1024;

  Spans(Source& source, Symbols& symbols) : source_(source), symbols_(symbols) {}

  const std::vector<SpanName>& names() const { return names_; }

  SpanRole role_of(const reader::EventClass& type);

  /// Gaps come among the events, in order of their beginnings.
  void take(const reader::Gap& gap) { loss_end_ = std::max(loss_end_, gap.end); }

  /// Takes, in order of time, each event whose role has an edge, whether selected or not.
  template <class L>
  void take(const reader::Event& event, const SpanRole& role, Thread& thread, bool is_selected,
            L& listener) {
    if (thread.index >= stacks_.size() || stacks_[thread.index].thread == nullptr) [[unlikely]] {
      add_stack(thread);
    }
    Stack& stack = stacks_[thread.index];
    const std::uint64_t key = role.address != nullptr ? event[*role.address].integer() : role.name;
    if (role.edge == SpanRole::Edge::begin) {
      if (stack.open.size() == kMaxDepth) [[unlikely]] {
        unwind(stack, 0, event.time, listener);
      } else if (role.kind == SpanKind::system_call && !stack.open.empty() &&
                 stack.open.back().kind == SpanKind::system_call) [[unlikely]] {
        unwind(stack, stack.open.size() - 1, event.time, listener);  // They do not nest.
      }
      const std::uint32_t name = is_selected ? name_of(role, thread, key, event.time) : 0;
      stack.open.push_back({event.time, key, event.stream, name, role.kind, is_selected});
      if (is_selected) {
        listener.began(span_of(stack, event.time), event);
      }
      return;
    }
    const bool ends_any = role.kind == SpanKind::function && role.address == nullptr;
    const std::size_t lowest = stack.open.size() - std::min(stack.open.size(), kMaxSkipped + 1);
    for (std::size_t depth = stack.open.size(); depth > lowest; --depth) {
      const OpenSpan& span = stack.open[depth - 1];
      if (span.kind == role.kind && (span.key == key || ends_any)) [[likely]] {
        unwind(stack, depth, event.time, listener);
        if (span.is_selected) {
          last_end_ = std::max(last_end_, event.time);
          listener.ended(span_of(stack, event.time), &event);
        }
        stack.open.pop_back();
        return;
      }
    }
    if (Thread* caller = role.kind == SpanKind::system_call ? before_exec(thread, key) : nullptr) {
      take(event, role, *caller, is_selected, listener);
    } else if (is_selected) {
      listener.unmatched(thread, name_of(role, thread, key, event.time), event);
    }
  }

  /// Of the selected spans that this pass has finished.
  Time last_end() const { return last_end_; }

  /// Gives up the spans that are still open, not before any inside them. The object can then be
  /// used for another pass.
  template <class L>
  void finish(Time time, L& listener) {
    for (Stack& stack : stacks_) {
      unwind(stack, 0, std::max(time, last_given_up_), listener);
    }
    loss_end_ = last_end_ = last_given_up_ = kNever;
  }

 private:
  static constexpr Time kNever = reader::TimeRange().begin;

  struct OpenSpan {
    Time begin = 0;
    /// What its end must have: the name or, for a function, the address.
    std::uint64_t key = 0;
    const reader::Stream* stream = nullptr;
    std::uint32_t name = 0;
    SpanKind kind = SpanKind::span;
    /// A span is selected by its first event, since the last has no fields to filter by.
    bool is_selected = false;
  };
  struct Stack {
    Thread* thread = nullptr;
    std::vector<OpenSpan> open;
  };
  struct KnownFunction {
    std::uint32_t name = 0;
    reader::TimeRange holds{1, 0};
  };

  /// The innermost one of `stack`.
  Span span_of(const Stack& stack, Time end) const {
    const OpenSpan& open = stack.open.back();
    return {stack.thread,           open.stream, open.begin, end, open.name, open.kind,
            loss_end_ >= open.begin};
  }

  template <class L>
  void unwind(Stack& stack, std::size_t depth, Time time, L& listener) {
    for (; stack.open.size() > depth; stack.open.pop_back()) {
      if (stack.open.back().is_selected) {
        last_given_up_ = std::max(last_given_up_, time);
        listener.ended(span_of(stack, time), nullptr);
      }
    }
  }

  std::uint32_t name_of(const SpanRole& role, const Thread& thread, std::uint64_t key, Time time) {
    return role.address == nullptr ? role.name : function_name(*thread.process, key, time);
  }
  void add_stack(Thread& thread);
  /// What `thread` was before an `exec`, if that is still in the system call `key`; else null.
  Thread* before_exec(const Thread& thread, std::uint64_t key) const;
  std::uint32_t function_name(const Process& process, std::uint64_t address, Time time);
  std::uint32_t intern(SpanKind kind, std::string_view text);

  Source& source_;
  Symbols& symbols_;
  std::vector<Stack> stacks_;
  std::vector<SpanName> names_;
  std::map<SpanName, std::uint32_t> name_indexes_;
  /// By process, then by address.
  std::vector<std::unordered_map<std::uint64_t, KnownFunction>> functions_;
  std::set<std::string_view> event_names_;
  std::size_t classes_seen_ = 0;
  bool has_warned_ = false;
  /// The latest end of the gaps that have begun so far.
  Time loss_end_ = kNever;
  Time last_end_ = kNever;
  Time last_given_up_ = kNever;
};

/// "span", "function" or "system call".
std::string_view span_kind_name(SpanKind kind);

}  // namespace ringtail::analysis
