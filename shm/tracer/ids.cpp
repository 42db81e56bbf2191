#include "shm/tracer/ids.hpp"

#include <pthread.h>
#include <ringtail/ids.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstring>
#include <string_view>

#include <array>
#include "protocol/ctf/spans.hpp"
#include "protocol/os/host_clock.hpp"
#include "protocol/os/system.hpp"
#include "shm/tracer/confinement.hpp"

namespace ringtail::tracer {
namespace {

constexpr std::uint64_t kIdMask = (std::uint64_t{1} << kGlobalIdBits) - 1;
/// Marks the count as begun. Counting never carries it away.
constexpr std::uint64_t kSeeded = std::uint64_t{1} << 62;

constinit std::atomic<std::uint64_t> id_count;

/// Permutes the numbers of 60 bits, so that ids look random to whoever samples by them.
std::uint64_t scramble(std::uint64_t number) {
  for (const std::uint64_t odd : {0xbf58476d1ce4e5b9U, 0x94d049bb133111ebU}) {
    number = number * odd & kIdMask;
    number ^= number >> 30;
  }
  return number;
}

void seed_ids() {
  const KeepErrno keep_errno;
  const std::uint64_t start = is_confined() ? scramble(local_monotonic_ns()) : random_id();
  std::uint64_t unseeded = 0;
  id_count.compare_exchange_strong(unseeded, kSeeded | (start & kIdMask));
}

[[gnu::constructor]] void forget_ids_at_fork() { ::pthread_atfork(nullptr, nullptr, forget_ids); }

bool is_hexadecimal(std::string_view text) {
  return text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_zero(std::string_view digits) {
  return digits.find_first_not_of('0') == std::string_view::npos;
}

char* put_digits(char* text, std::uint64_t number) {
  for (int shift = 60; shift >= 0; shift -= 4) {
    *text++ = "0123456789abcdef"[number >> shift & 0xf];
  }
  return text;
}

}  // namespace

void forget_ids() { id_count.store(0, std::memory_order_relaxed); }

}  // namespace ringtail::tracer

uint64_t ringtail_id_new() noexcept {
  using namespace ringtail::tracer;
  if (id_count.load(std::memory_order_relaxed) == 0) [[unlikely]] {
    seed_ids();
  }
  return ringtail::kGlobalIdTag | scramble(id_count.fetch_add(1, std::memory_order_relaxed));
}

// VERSION-TRACEID-PARENTID-FLAGS, in 2, 32, 16 and 2 lower-case digits. A later version than 00 may
// have more parts, and ff is none.
uint64_t ringtail_id_from_traceparent(const char* text) noexcept {
  using namespace ringtail::tracer;
  constexpr std::size_t kLength = RINGTAIL_TRACEPARENT_SIZE - 1;
  constexpr std::string_view kSpace = " \t\r\n";
  std::string_view header = text != nullptr ? text : "";
  header.remove_prefix(std::min(header.find_first_not_of(kSpace), header.size()));
  header = header.substr(0, header.find_last_not_of(kSpace) + 1);
  if (header.size() < kLength || header[2] != '-' || header[35] != '-' || header[52] != '-') {
    return 0;
  }
  const std::string_view version = header.substr(0, 2);
  const std::string_view trace = header.substr(3, 32);
  const std::string_view parent = header.substr(36, 16);
  const bool ends_well = header.size() == kLength || (version != "00" && header[kLength] == '-');
  if (!ends_well || version == "ff" || is_zero(trace) || is_zero(parent) ||
      !std::ranges::all_of(std::array{version, trace, parent, header.substr(53, 2)},
                           is_hexadecimal)) {
    return 0;
  }
  std::uint64_t low = 0;
  std::from_chars(trace.data() + 16, trace.data() + 32, low, 16);
  return ringtail::kGlobalIdTag | (low & kIdMask);
}

void ringtail_id_to_traceparent(uint64_t id, char* text) noexcept {
  using namespace ringtail::tracer;
  // Neither may be all zeros, whatever the id.
  text = put_digits(::stpcpy(text, "00-"), ringtail::kGlobalIdTag | scramble(id));
  text = ::stpcpy(put_digits(text, id), "-");
  std::memcpy(put_digits(text, id != 0 ? id : 1), "-01", sizeof "-01");
}
