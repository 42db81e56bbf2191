#pragma once

#include <cstdint>

#include "protocol/wire/result.hpp"

namespace ringtail::reader {

/// Where and why reading stopped.
struct Fault {
  std::uint64_t offset = 0;
  Error error;
};

}  // namespace ringtail::reader
