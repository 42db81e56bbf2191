#pragma once

#include <memory>
#include <vector>

#include "protocol/os/unique_fd.hpp"
#include "protocol/wire/result.hpp"
#include "shm/kernel/perf_record.hpp"

namespace ringtail::kernel {

class PerfRing;
class Translator;
using PerfRings = std::vector<std::unique_ptr<PerfRing>>;

/// Fills in what all of Ringtail's perf events share, and opens one. Fails as the call does.
UniqueFd open_perf_event(perf_event_attr attributes, std::int32_t tid, std::uint32_t cpu,
                         int group = -1);

/// The kernel's ring on one CPU, to which all of a channel's events there are sent.
class PerfRing {
 public:
  /// They belong to the calling thread. `size` is a power of two, and is halved for all while that
  /// much may not be locked in memory.
  static Result<PerfRings> open_all(std::uint32_t cpus, std::uint64_t size, bool are_for_stacks);

  PerfRing(std::uint32_t cpu, UniqueFd fd, void* mapping, std::uint64_t size);
  PerfRing(const PerfRing&) = delete;
  PerfRing& operator=(const PerfRing&) = delete;
  ~PerfRing();

  /// Readable once enough has been written to be worth waking for.
  int fd() const { return fd_.get(); }
  std::uint32_t cpu() const { return cpu_; }

  /// Whether the kernel may have dropped a record since the last call.
  bool take_suspicion() { return std::exchange(was_crowded_, false); }

  /// Translates the records of all `rings` up to time `until`, in the order of their times.
  static void merge(const std::vector<std::unique_ptr<PerfRing>>& rings, std::uint64_t until,
                    Translator& translator);

 private:
  /// Gives the kernel back what has been read, and sees what it has written.
  void exchange();
  /// Empty if there is none.
  Bytes front();

  std::uint32_t cpu_;
  UniqueFd fd_;
  perf_event_mmap_page* page_;
  const std::byte* data_;
  std::uint64_t size_;
  std::uint64_t head_ = 0;
  std::uint64_t tail_ = 0;
  std::uint64_t released_ = 0;
  bool was_crowded_ = false;
  /// A copy of the record that wraps around the end.
  std::vector<std::byte> wrapped_;
};

}  // namespace ringtail::kernel
