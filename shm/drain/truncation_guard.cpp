#include "shm/drain/truncation_guard.hpp"

#include <sys/mman.h>

#include <array>
#include <atomic>

namespace ringtail::drain {

struct CoveredRange {
  std::atomic<std::byte*> begin;
  std::atomic<std::size_t> size;
};

namespace {

/// A fixed table, since a signal handler reads it.
constinit std::array<CoveredRange, 8192> covered_ranges{};

}  // namespace

TruncationGuard::~TruncationGuard() {
  if (range_ != nullptr) {
    range_->size = 0;
    range_->begin = nullptr;
  }
}

Result<> TruncationGuard::cover(std::byte* begin, std::size_t size) {
  for (CoveredRange& range : covered_ranges) {
    if (std::byte* free = nullptr; range.begin.compare_exchange_strong(free, begin)) {
      range.size = size;
      range_ = &range;
      return {};
    }
  }
  return fail(ErrorCode::limit_exceeded, "more than 8192 buffers are in files");
}

bool repair_truncated_mapping(const void* address) noexcept {
  for (const CoveredRange& range : covered_ranges) {
    std::byte* begin = range.begin;
    const std::size_t size = range.size;
    if (reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(begin) <
        size) {
      return ::mmap(begin, size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) != MAP_FAILED;
    }
  }
  return false;
}

}  // namespace ringtail::drain
