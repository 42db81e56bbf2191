#pragma once

// What the malloc events of a trace say about each process's heap.

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "apps/analysis/model/symbols.hpp"

namespace ringtail::analysis {

/// Where the events of an allocator's function keep its arguments. Each may be null.
struct HeapRole {
  const reader::Field* released = nullptr;
  const reader::Field* obtained = nullptr;
  const reader::Field* size = nullptr;
  const reader::Field* count = nullptr;
  const reader::Field* error = nullptr;
  const reader::Field* caller = nullptr;

  /// Nothing for any other class.
  static std::optional<HeapRole> of(const reader::EventClass& type);
};

/// Blocks that were never freed and have one caller or, if callers were not recorded, one size.
struct Unfreed {
  std::string origin;
  std::uint64_t blocks = 0;
  std::uint64_t bytes = 0;
  /// The oldest of them.
  reader::Time first_time = 0;
  std::uint64_t first_address = 0;
};

class Heap {
 public:
  /// Takes the events of one process in order of time.
  void take(const reader::Event& event, const HeapRole& role, const Thread& thread);

  std::uint64_t live_blocks() const { return live_.size(); }
  /// The most bytes first.
  std::vector<Unfreed> unfreed(const Process& process, Symbols& symbols) const;

  std::uint64_t allocations = 0;
  std::uint64_t allocated_bytes = 0;
  std::uint64_t frees = 0;
  /// Frees of blocks whose allocation is not in the trace.
  std::uint64_t unknown_frees = 0;
  std::uint64_t live_bytes = 0;
  std::uint64_t peak_bytes = 0;
  reader::Time peak_time = 0;

 private:
  struct Block {
    std::uint64_t size = 0;
    std::uint64_t caller = 0;
    reader::Time time = 0;
    const Thread* thread = nullptr;
    /// Whether it took the place of a block that another thread's realloc has yet to tell of.
    bool has_displaced = false;
  };

  std::unordered_map<std::uint64_t, Block> live_;
};

/// The heap of each process. The selection chooses whose is shown, and never the events that its
/// figures come from.
class Heaps {
 public:
  using Rows = std::vector<std::pair<const Process*, const Heap*>>;

  void take(const reader::Event& event, const HeapRole& role, const Thread& thread,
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
