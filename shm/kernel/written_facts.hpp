#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "shm/kernel/perf_record.hpp"
#include "shm/unwind/address_spaces.hpp"

namespace ringtail::kernel {

/// What a reader must know to understand other events: a mapping of a process or, with no file,
/// that a thread is Ringtail's.
struct Fact {
  /// With the time at which an event last needed it.
  Stamp thread;
  unwind::Mapping mapping;
};

/// Which facts each CPU's present sub-buffer has, and which were needed lately, in bounded memory.
class WrittenFacts {
 public:
  explicit WrittenFacts(std::uint32_t cpus) : cpus_(cpus) {}

  /// Notes that the sub-buffer has the fact, and returns whether that is new.
  bool add(std::uint32_t cpu, std::uint64_t subbuffer, const Stamp& thread,
           const unwind::Mapping& mapping);
  void forget(std::uint32_t cpu) { cpus_[cpu].keys.clear(); }
  void forget_all();

  void note_need(const Stamp& thread, const unwind::Mapping& mapping);
  /// The latest `most` of them, oldest first.
  std::vector<Fact> needed_since(std::uint64_t time, std::size_t most) const;

 private:
  struct Subbuffer {
    std::uint64_t number = 0;
    std::unordered_set<std::uint64_t> keys;
  };

  std::vector<Subbuffer> cpus_;
  std::unordered_map<std::uint64_t, Fact> needed_;
};

}  // namespace ringtail::kernel
