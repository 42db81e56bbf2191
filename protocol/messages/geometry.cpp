#include "protocol/messages/geometry.hpp"

#include <bit>

namespace ringtail {

Result<> validate(const Geometry& untrusted) {
  constexpr std::uint32_t kMaxRingsOfAKind = 1 << 16;
  const auto power_of_two_within = [](std::uint64_t value, std::uint64_t low, std::uint64_t high) {
    return std::has_single_bit(value) && value >= low && value <= high;
  };
  if (!power_of_two_within(untrusted.subbuffer_size, 4 << 10, 512 << 20) ||
      !power_of_two_within(untrusted.subbuffer_count, 2, 4096) ||
      untrusted.ring_size() > std::uint64_t{16} << 30 || untrusted.cpu_rings > kMaxRingsOfAKind ||
      untrusted.thread_rings == 0 || untrusted.thread_rings > kMaxRingsOfAKind) {
    return fail(ErrorCode::malformed, "the rings have an impossible size or number");
  }
  return {};
}

}  // namespace ringtail
