#pragma once

#include <cstdint>

#include "protocol/ctf/reader/walk.hpp"

namespace ringtail::reader {

/// Takes an event's id and time from its header. `cycles` starts as the last event's.
struct HeaderVisitor : Visitor {
  std::uint64_t id = 0;
  std::uint64_t cycles = 0;

  void integer(const Type& type, std::uint64_t value) {
    if (type.is_event_id) {
      id = value;
    }
    if (type.is_time) {
      cycles += (value - cycles) & (UINT64_MAX >> (64 - type.bits));
    }
  }
};

}  // namespace ringtail::reader
