#include "shm/tracer/heap.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstring>
#include <mutex>
#include <span>
#include <utility>

extern "C" [[gnu::weak, gnu::visibility("default")]] void __lsan_register_root_region(const void*,
                                                                                      std::size_t);

namespace ringtail::tracer {
namespace {

/// Comes before the bytes that are handed out, and is counted in `size`.
struct alignas(std::max_align_t) HeapBlock {
  std::size_t size;
  HeapBlock* next_free;
};

/// Larger blocks are mappings of their own.
constexpr std::size_t kLargestPooled = 128 << 10;

std::byte* map_pages(std::size_t size) {
  void* pages = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages != MAP_FAILED ? static_cast<std::byte*>(pages) : nullptr;
}

/// Enough for a small program, which then starts without a system call for it.
alignas(HeapBlock) std::array<std::byte, kLargestPooled> first_chunk;

/// A list of free blocks for each of four sizes to a doubling.
class Pools {
 public:
  static std::size_t round_up(std::size_t size) {
    const std::size_t step = std::max(sizeof(HeapBlock), std::bit_floor(size) / 4);
    return (size + step - 1) & ~(step - 1);
  }

  void* take(std::size_t size) {
    const std::scoped_lock lock(mutex);
    if (HeapBlock*& free = list_of(size); free != nullptr) {
      return std::exchange(free, free->next_free);
    }
    if (unused_.size() < size && !grow()) {
      return nullptr;
    }
    return std::exchange(unused_, unused_.subspan(size)).data();
  }

  void give_back(HeapBlock* block) {
    const std::scoped_lock lock(mutex);
    block->next_free = std::exchange(list_of(block->size), block);
  }

  std::mutex mutex;

 private:
  HeapBlock*& list_of(std::size_t size) {
    const std::size_t width = std::bit_width(size);
    return free_[4 * width + (size >> (width - 3)) % 4];
  }

  bool grow() {
    constexpr std::size_t kLargestChunk = 4 << 20;
    std::byte* chunk = map_pages(next_chunk_size_);
    if (chunk == nullptr) {
      return false;
    }
    unused_ = {chunk, next_chunk_size_};
    next_chunk_size_ = std::min(2 * next_chunk_size_, kLargestChunk);
    // What the program gave us to keep, such as a probe's data, is no leak.
    if (__lsan_register_root_region != nullptr) {
      __lsan_register_root_region(unused_.data(), unused_.size());
    }
    return true;
  }

  std::array<HeapBlock*, 4 * (std::bit_width(kLargestPooled) + 1)> free_{};
  std::span<std::byte> unused_ = first_chunk;
  std::size_t next_chunk_size_ = kLargestPooled;
};

constinit Pools pools;

HeapBlock* block_of(void* bytes) { return static_cast<HeapBlock*>(bytes) - 1; }

}  // namespace

void lock_heap() { pools.mutex.lock(); }
void unlock_heap() { pools.mutex.unlock(); }

void keep_for_ever(const void* object) {
  struct Kept {
    const void* object;
    const Kept* earlier;
  };
  static std::atomic<const Kept*> last;
  if (auto* kept = new (std::nothrow) Kept{object, nullptr}) {
    kept->earlier = last.exchange(kept);
  }
}

extern "C" {

void* __wrap_malloc(std::size_t wanted) {
  if (wanted > PTRDIFF_MAX / 2) {
    return nullptr;
  }
  const std::size_t size = Pools::round_up(sizeof(HeapBlock) + wanted);
  void* place = size <= kLargestPooled ? pools.take(size) : map_pages(size);
  return place != nullptr ? new (place) HeapBlock{size, nullptr} + 1 : nullptr;
}

void __wrap_free(void* bytes) {
  if (bytes == nullptr) {
    return;
  }
  if (HeapBlock* block = block_of(bytes); block->size <= kLargestPooled) {
    pools.give_back(block);
  } else {
    ::munmap(block, block->size);
  }
}

void* __wrap_realloc(void* old, std::size_t wanted) {
  void* bytes = __wrap_malloc(wanted);
  if (bytes != nullptr && old != nullptr) {
    std::memcpy(bytes, old, std::min(wanted, block_of(old)->size - sizeof(HeapBlock)));
    __wrap_free(old);
  }
  return bytes;
}

}  // extern "C"

}  // namespace ringtail::tracer
