#pragma once

// The spans that have begun and not ended, by time and by their place on a thread.

#include <deque>
#include <vector>

#include "apps/analysis/model/requests.hpp"
#include "apps/analysis/source/selection.hpp"

namespace ringtail::analysis {

struct OpenSpan;

/// A span's place in a `Chain`.
struct Links {
  OpenSpan* outer = nullptr;
  OpenSpan* inner = nullptr;
  bool is_linked = false;
};

struct OpenSpan {
  Span span;
  /// What its end must have: the name or, for a function, the address.
  std::uint64_t key = 0;
  /// Counts all beginnings from 1, and is 0 once the span has ended.
  std::uint64_t serial = 0;
  Links nesting;
  Links by_name;
  Requests::Claim claim;
  bool pairs_by_time = false;
  bool is_piece = false;
  Selection::Verdict verdict = Selection::Verdict::no;
  Selection::HeldValues held;
};

/// A stack from which any span can be taken out.
template <Links OpenSpan::* kLinks>
class Chain {
 public:
  /// Null if it is empty.
  OpenSpan* innermost() const { return innermost_; }

  void push(OpenSpan& open) {
    open.*kLinks = {innermost_, nullptr, true};
    if (innermost_ != nullptr) {
      (innermost_->*kLinks).inner = &open;
    }
    innermost_ = &open;
  }

  /// Does nothing if the span is not in it.
  void remove(OpenSpan& open) {
    const Links links = std::exchange(open.*kLinks, {});
    if (links.is_linked) {
      (links.inner != nullptr ? (links.inner->*kLinks).outer : innermost_) = links.outer;
    }
    if (links.outer != nullptr) {
      (links.outer->*kLinks).inner = links.inner;
    }
  }

 private:
  OpenSpan* innermost_ = nullptr;
};

class OpenSpans {
 public:
  /// Of the spans that began at one time, only this many are searched.
  static constexpr std::size_t kMostAtOneTime = 1024;

  std::size_t size() const { return slots_.size() - free_.size(); }
  OpenSpan& operator[](std::uint32_t slot) { return slots_[slot]; }
  const OpenSpan& operator[](std::uint32_t slot) const { return slots_[slot]; }

  /// Spans are added in order of time, and never move. Gives `span` its slot.
  OpenSpan& add(const Span& span);
  void remove(OpenSpan& open);

  /// Null if there is none.
  OpenSpan* oldest();
  /// The beginning that an end with a duration points to, of that thread if there are several.
  OpenSpan* find_by_time(Time begin, std::uint32_t name, const Thread& thread);

  /// The oldest first, until `visit` returns false.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const Entry& entry : std::span(by_time_).subspan(first_)) {
      if (!entry.has_ended() && !visit(*entry.open)) {
        return;
      }
    }
  }

 private:
  /// May outlive its span.
  struct Entry {
    Time begin = 0;
    std::uint64_t serial = 0;
    OpenSpan* open = nullptr;

    bool has_ended() const { return open->serial != serial; }
  };

  std::deque<OpenSpan> slots_;
  std::vector<OpenSpan*> free_;
  std::vector<Entry> by_time_;
  /// All entries before this one have ended.
  std::size_t first_ = 0;
  std::uint64_t serial_ = 0;
};

}  // namespace ringtail::analysis
