#pragma once

#include <cstdint>
#include <span>

#include "protocol/ctf/packet.hpp"
#include "shm/ring/doorbell.hpp"
#include "shm/ring/layout.hpp"

namespace ringtail::kernel {

/// Appends records that bring their own times to the per-CPU rings of a buffer, by the steps of
/// shm/ring/layout.hpp. It must be the buffer's only writer.
class RecordWriter {
 public:
  /// `doorbell`, if not null, is rung each time a sub-buffer is closed.
  RecordWriter(const ring::BufferView& buffer, RecordHeader header, ring::Doorbell* doorbell)
      : buffer_(buffer), compact_(header == RecordHeader::compact), doorbell_(doorbell) {}

  /// Records the event or counts its loss. A time before the ring's last is raised to that.
  void write(std::uint32_t cpu, std::uint32_t id, std::uint64_t time,
             std::span<const std::byte> payload) const;

  void count_full(std::uint32_t cpu, std::uint64_t events) const {
    buffer_.control(cpu).lost_full.fetch_add(events, std::memory_order_relaxed);
  }
  void count_too_large(std::uint32_t cpu) const {
    buffer_.control(cpu).lost_too_large.fetch_add(1, std::memory_order_relaxed);
  }

  std::uint32_t cpus() const { return buffer_.geometry.cpu_rings; }

 private:
  /// False if the ring is full.
  bool open_next(std::uint32_t cpu, ring::Commit& commit, std::uint64_t last_time) const;

  ring::BufferView buffer_;
  bool compact_;
  ring::Doorbell* doorbell_;
};

}  // namespace ringtail::kernel
