// Early copies of a call site's strings and arrays. Like recording, this takes no lock, keeps errno
// and is safe in a signal handler. An event that is left by longjmp keeps what it has mapped.

#include <ringtail/abi.h>
#include <ringtail/detail/cxx_format.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <new>
#include <utility>

#include "protocol/os/system.hpp"
#include "shm/tracer/confinement.hpp"

namespace ringtail::tracer {
namespace {

/// No sub-buffer holds more. Such an event is counted as lost, and its data is never read.
constexpr std::size_t kLargestCopy = 512 << 20;

/// Holds one copy that is too large for the call site's frame, which follows it.
struct Overflow {
  Overflow* next;
  std::size_t mapped;
};

/// Mappings of this size are used again, so that a busy call site makes no system call.
constexpr std::size_t kUsualOverflow = 64 << 10;
constinit std::array<std::atomic<Overflow*>, 8> spare_overflows{};

Overflow* take_overflow(std::size_t bytes) {
  const std::size_t mapped = std::max(sizeof(Overflow) + bytes, kUsualOverflow);
  for (std::atomic<Overflow*>& spare : spare_overflows) {
    if (mapped == kUsualOverflow && spare.load(std::memory_order_relaxed) != nullptr) {
      if (Overflow* found = spare.exchange(nullptr, std::memory_order_acquire)) {
        return found;
      }
    }
  }
  if (may_make_no_calls()) {
    return nullptr;
  }
  const KeepErrno keep_errno;
  void* memory =
      ::mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memory != MAP_FAILED ? new (memory) Overflow{nullptr, mapped} : nullptr;
}

void give_back(Overflow* overflow) {
  for (std::atomic<Overflow*>& spare : spare_overflows) {
    if (Overflow* none = nullptr;
        overflow->mapped == kUsualOverflow &&
        spare.compare_exchange_strong(none, overflow, std::memory_order_release)) {
      return;
    }
  }
  if (!may_make_no_calls()) {
    const KeepErrno keep_errno;
    ::munmap(overflow, overflow->mapped);
  }
}

/// Not with memcpy: a program's ThreadSanitizer sees that, but not how the threads take turns.
void copy_unseen(char* to, const char* from, std::size_t size) {
  constexpr std::size_t kStep = 16;
  for (std::size_t at = 0; at < size; at += size - at >= kStep ? kStep : 1) {
    if (size - at >= kStep) {
      __builtin_memcpy(to + at, from + at, kStep);
    } else {
      to[at] = from[at];
    }
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
}

}  // namespace
}  // namespace ringtail::tracer

// The first word of `kept` counts the words that hold copies, and the second lists the overflows.

const void* ringtail_keep(uint64_t* kept, const void* data, size_t count, size_t size) noexcept {
  using namespace ringtail::tracer;
  constexpr std::size_t kFirstWord = 2;
  const auto* from = static_cast<const char*>(data);
  if (from == nullptr || (size != 0 && (count > kLargestCopy || count * size > kLargestCopy))) {
    return data;
  }
  const std::size_t bytes =
      size != 0 ? count * size : ::strnlen(from, std::min(count, kLargestCopy));
  const std::size_t words = bytes / sizeof *kept + 1;
  char* copy = nullptr;
  if (kFirstWord + kept[0] + words <= RINGTAIL_KEPT_WORDS) [[likely]] {
    copy = reinterpret_cast<char*>(kept + kFirstWord + kept[0]);
    kept[0] += words;
    std::memcpy(copy, from, bytes);
  } else if (Overflow* overflow = take_overflow(bytes + 1)) {
    overflow->next = reinterpret_cast<Overflow*>(kept[1]);
    kept[1] = reinterpret_cast<std::uintptr_t>(overflow);
    copy = reinterpret_cast<char*>(overflow + 1);
    copy_unseen(copy, from, bytes);
  } else {
    return nullptr;
  }
  copy[bytes] = '\0';
  return copy;
}

void ringtail_keep_argument(uint64_t* kept, const char* format, uint64_t* arguments,
                            size_t index) noexcept {
  if (const auto facts = ringtail_detail::read_format(format, index); facts.is_text) {
    arguments[index] = reinterpret_cast<std::uintptr_t>(
        ringtail_keep(kept, reinterpret_cast<const void*>(arguments[index]),
                      facts.follows_limit ? arguments[index - 1] : facts.limit, 0));
  }
}

void ringtail_release_kept(uint64_t overflows) noexcept {
  using ringtail::tracer::Overflow;
  for (auto* overflow = reinterpret_cast<Overflow*>(overflows); overflow != nullptr;) {
    ringtail::tracer::give_back(std::exchange(overflow, overflow->next));
  }
}
