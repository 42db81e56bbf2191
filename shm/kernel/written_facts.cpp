#include "shm/kernel/written_facts.hpp"

#include <algorithm>
#include <utility>

namespace ringtail::kernel {
namespace {

constexpr std::size_t kMostFacts = 16384;

std::uint64_t key_of(const Stamp& thread, const unwind::Mapping& mapping) {
  // The kernel's ids are below 2^22, and serials count from 1.
  return mapping.serial << 22 | static_cast<std::uint32_t>(mapping.file ? thread.pid : thread.tid);
}

}  // namespace

bool WrittenFacts::add(std::uint32_t cpu, std::uint64_t subbuffer, const Stamp& thread,
                       const unwind::Mapping& mapping) {
  Subbuffer& present = cpus_[cpu];
  if (std::exchange(present.number, subbuffer) != subbuffer || present.keys.size() > kMostFacts) {
    present.keys.clear();
  }
  return present.keys.insert(key_of(thread, mapping)).second;
}

void WrittenFacts::forget_all() { std::ranges::fill(cpus_, Subbuffer{}); }

void WrittenFacts::note_need(const Stamp& thread, const unwind::Mapping& mapping) {
  if (needed_.size() >= kMostFacts) {
    const std::vector<Fact> latest = needed_since(0, kMostFacts / 2);
    needed_.clear();
    for (const Fact& fact : latest) {
      needed_[key_of(fact.thread, fact.mapping)] = fact;
    }
  }
  needed_[key_of(thread, mapping)] = {thread, mapping};
}

std::vector<Fact> WrittenFacts::needed_since(std::uint64_t time, std::size_t most) const {
  std::vector<Fact> facts;
  for (const auto& [key, fact] : needed_) {
    if (fact.thread.time >= time) {
      facts.push_back(fact);
    }
  }
  std::ranges::sort(facts, {}, [](const Fact& fact) { return fact.thread.time; });
  facts.erase(facts.begin(), facts.end() - static_cast<long>(std::min(most, facts.size())));
  return facts;
}

}  // namespace ringtail::kernel
