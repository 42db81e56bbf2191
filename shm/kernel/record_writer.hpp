#pragma once

#include <cstdint>
#include <span>

#include "shm/ring/writer.hpp"

namespace ringtail::kernel {

/// Appends records that bring their own times to the per-CPU rings of a buffer. It must be the
/// buffer's only writer.
class RecordWriter {
 public:
  /// `doorbell`, if not null, is rung each time a sub-buffer is closed.
  RecordWriter(const ring::BufferView& buffer, RecordHeader header, ring::Doorbell* doorbell)
      : writer_(buffer, {.doorbell = doorbell}), header_(header) {}

  /// Records the event or counts its loss. `payload` is readable for 16 bytes beyond its end.
  void write(std::uint32_t cpu, std::uint32_t id, std::uint64_t time,
             std::span<const std::byte> payload) const {
    writer_.write_alone(cpu, {header_, id}, time, payload.data(), payload.size());
  }

  /// For events that never came. The next packet states them, so readers find them where they were.
  void count_dropped(std::uint32_t cpu, std::uint64_t events) const {
    writer_.buffer().control(cpu).lost_full.fetch_add(events, std::memory_order_relaxed);
    // Release: a reader that sees this also sees the count above, against which it checks it.
    writer_.buffer()
        .subbuffer(cpu, subbuffer(cpu))
        .discarded_before.fetch_add(events, std::memory_order_release);
  }
  void count_too_large(std::uint32_t cpu) const {
    writer_.buffer().control(cpu).lost_too_large.fetch_add(1, std::memory_order_relaxed);
  }

  /// Changes when the CPU's ring goes on to another sub-buffer.
  std::uint64_t subbuffer(std::uint32_t cpu) const {
    const ring::Commit commit{writer_.buffer().control(cpu).commit.load(std::memory_order_relaxed)};
    return commit.position() / writer_.buffer().geometry.subbuffer_size;
  }

  std::uint64_t ring_size() const { return writer_.buffer().ring_size; }
  std::uint32_t cpus() const { return writer_.buffer().geometry.cpu_rings; }

 private:
  ring::Writer writer_;
  RecordHeader header_;
};

}  // namespace ringtail::kernel
