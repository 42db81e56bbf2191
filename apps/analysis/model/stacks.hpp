#pragma once

// Call stacks: a small id for each, and its frames on demand.

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "apps/analysis/model/symbols.hpp"

namespace ringtail::analysis {

/// Ids count up from 1, so they can index a table. Stacks with different ids may well have the same
/// frames: two addresses in one line, or one stack in two processes.
using StackId = std::uint32_t;
/// Has no frames.
inline constexpr StackId kNoStack = 0;

/// The `callstack_user` in the payload or the context of a class; null if it has none.
const reader::Field* stack_field(const reader::EventClass& type);

/// Replaces `addresses` with those in the value of a `stack_field`.
void read_addresses(const reader::Value& value, std::vector<std::uint64_t>& addresses);

class Stacks {
 public:
  /// Beyond this many addresses in all, new stacks keep only their innermost ones, and at last
  /// none.
  static constexpr std::size_t kMaxAddresses = std::size_t{4} << 20;

  Stacks(Source& source, Symbols& symbols) : source_(source), symbols_(symbols) {}

  /// The first address is an instruction, and the others are return addresses. Looks up no name.
  StackId intern(const Process& process, reader::Time time,
                 std::span<const std::uint64_t> addresses);
  /// From the value of a `stack_field`.
  StackId intern(const Process& process, reader::Time time, const reader::Value& addresses);

  /// Innermost first, with those that were inlined.
  std::vector<Frame> frames(StackId id);

  /// "Store::get (store.cpp:88) < handle (web.cpp:31)": the innermost `most` of the program's own
  /// frames, or of all if none is its own. Unescaped; empty for `kNoStack`.
  std::string text(StackId id, std::size_t most = 3);

 private:
  struct Entry {
    const Process* process;
    /// When it was first met.
    reader::Time time;
    std::uint32_t replacements;
    /// Its part of `addresses_`.
    std::uint32_t first;
    std::uint32_t count;
  };

  std::span<const std::uint64_t> addresses_of(const Entry& entry) const {
    return std::span(addresses_).subspan(entry.first, entry.count);
  }

  Source& source_;
  Symbols& symbols_;
  /// By id, less 1.
  std::vector<Entry> entries_;
  std::vector<std::uint64_t> addresses_;
  std::unordered_multimap<std::uint64_t, StackId> by_hash_;
  std::vector<std::uint64_t> last_read_;
};

/// As `Stacks::text`.
std::string frames_text(std::span<const Frame> frames, std::size_t most);

}  // namespace ringtail::analysis
