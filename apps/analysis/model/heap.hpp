#pragma once

// What the malloc events of a trace say about each process's heap.

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "apps/analysis/model/origin.hpp"

namespace ringtail::analysis {

/// Where the events of an allocator's function keep its arguments. Each may be null.
struct HeapRole {
  const reader::Field* released = nullptr;
  const reader::Field* obtained = nullptr;
  const reader::Field* size = nullptr;
  const reader::Field* count = nullptr;
  const reader::Field* error = nullptr;
  const reader::Field* caller = nullptr;
  const reader::Field* stack = nullptr;

  /// Nothing for any other class.
  static std::optional<HeapRole> of(const reader::EventClass& type);
};

/// Blocks that have one origin. Without stacks its text is their caller or, without that, their
/// size.
struct Blocks {
  Origin origin;
  std::uint64_t blocks = 0;
  std::uint64_t bytes = 0;
  /// The oldest of them, if they were never freed.
  reader::Time first_time = 0;
  std::uint64_t first_address = 0;
};

class Heap {
 public:
  /// Takes the events of one process in order of time.
  void take(const reader::Event& event, const HeapRole& role, const Thread& thread, Stacks& stacks);

  std::uint64_t live_blocks() const { return live_.size(); }
  /// Both have the most bytes first. The second is empty without stacks or callers.
  std::vector<Blocks> unfreed(const Process& process, Symbols& symbols, Stacks& stacks) const;
  std::vector<Blocks> at_peak(const Process& process, Symbols& symbols, Stacks& stacks) const;

  std::uint64_t allocations = 0;
  std::uint64_t allocated_bytes = 0;
  std::uint64_t frees = 0;
  /// Frees of blocks whose allocation is not in the trace.
  std::uint64_t unknown_frees = 0;
  std::uint64_t live_bytes = 0;
  std::uint64_t peak_bytes = 0;
  reader::Time peak_time = 0;

 private:
  struct Amount {
    std::uint64_t blocks = 0;
    std::uint64_t bytes = 0;
  };
  /// A stack or, where there is none, a caller or 0.
  struct Site {
    StackId stack = kNoStack;
    std::uint64_t caller = 0;
    reader::Time first_time = 0;
    Amount live;
    /// What `live` was at peak number `peak`. At any later one it was what it is now, so a new peak
    /// need not visit every site.
    Amount at_peak;
    std::uint64_t peak = 0;

    Origin origin(const Process& process, Symbols& symbols, Stacks& stacks) const;
  };
  struct Block {
    std::uint64_t size = 0;
    Site* site = nullptr;
    reader::Time time = 0;
    const Thread* thread = nullptr;
    /// Whether it took the place of a block that another thread's realloc has yet to tell of.
    bool has_displaced = false;
  };

  Site& site_of(const reader::Event& event, const HeapRole& role, const Thread& thread,
                Stacks& stacks);
  /// Counts a block as allocated, for a `sign` of 1, or as freed, for -1.
  void count(const Block& block, int sign);

  std::unordered_map<std::uint64_t, Block> live_;
  /// By caller, or by the complement of the stack.
  std::unordered_map<std::uint64_t, Site> sites_;
  std::uint64_t peak_count_ = 0;
};

/// The heap of each process. The selection chooses whose is shown, and never the events that its
/// figures come from.
class Heaps {
 public:
  using Rows = std::vector<std::pair<const Process*, const Heap*>>;

  void take(const reader::Event& event, const HeapRole& role, const Thread& thread, Stacks& stacks,
            bool is_selected);

  /// Those with a selected event, the highest peak first. Leaves out, with a warning, figures that
  /// the trace cannot support.
  Rows selected(Source& source) const;

 private:
  struct Entry {
    Heap heap;
    bool is_selected = false;
  };

  std::unordered_map<const Process*, Entry> by_process_;
};

}  // namespace ringtail::analysis
