#pragma once

#include "protocol/ctf/type.hpp"

namespace ringtail::reader {

using ctf::ByteOrder;
using ctf::Choice;
using ctf::EnumLabel;
using ctf::Kind;
using ctf::kNoSlot;
using ctf::Range;
using ctf::Type;
using ctf::without_underscore;

/// The parts of a trace that hold fields, in the order in which they are decoded.
enum class Scope : std::uint8_t {
  packet_header,
  packet_context,
  event_header,
  stream_context,
  event_context,
  payload,
};

inline std::uint64_t align_up(std::uint64_t position, std::uint64_t alignment) {
  return (position + alignment - 1) & ~(alignment - 1);
}

}  // namespace ringtail::reader
