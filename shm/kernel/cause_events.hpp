#pragma once

// The types of the events in protocol/ctf/causes.hpp, and records of them for a Translator.

#include <span>
#include <string_view>
#include <vector>

#include "shm/kernel/event_type.hpp"
#include "shm/kernel/perf_record.hpp"
#include "shm/unwind/address_spaces.hpp"

namespace ringtail::kernel {

struct CauseTypes {
  EventTypePtr sample;
  EventTypePtr wait;
  EventTypePtr mapping;
  EventTypePtr own_thread;
  EventTypePtr detach;
};
const CauseTypes& cause_types();

/// Each record lasts until the next is made.
class CauseRecords {
 public:
  using Addresses = std::span<const std::uint64_t>;

  Bytes sample(Addresses stack, std::string_view activity, std::uint64_t period_ns);
  Bytes wait(std::int32_t tid, std::uint64_t began_ns_ago, std::string_view call, Addresses stack);
  Bytes mapping(std::int32_t pid, const unwind::Mapping& mapping);
  Bytes own_thread(std::int32_t tid);

 private:
  template <class... Values>
  Bytes make(const Values&... values);

  std::vector<std::byte> record_;
};

}  // namespace ringtail::kernel
