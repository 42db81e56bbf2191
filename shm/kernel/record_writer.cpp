#include "shm/kernel/record_writer.hpp"

#include <algorithm>
#include <cstring>

namespace ringtail::kernel {

void RecordWriter::write(std::uint32_t cpu, std::uint32_t id, std::uint64_t time,
                         std::span<const std::byte> payload) const {
  const std::uint64_t size = buffer_.geometry.subbuffer_size;
  const std::uint64_t capacity = size - ring::kSlack;
  ring::RingControl& control = buffer_.control(cpu);
  ring::Commit commit{control.commit.load(std::memory_order_relaxed)};
  const std::uint64_t last =
      control.last_time[commit.count() % ring::kTimeSlots].load(std::memory_order_relaxed);
  time = std::max(time, last);

  const std::uint16_t escape = compact_ ? kCompactExtendedId : kLargeExtendedId;
  const std::size_t escape_size = compact_ ? 1 : 2;
  const bool is_short = id < escape && (time - last) >> (compact_ ? 27 : 32) == 0;
  const std::size_t header_size =
      is_short ? (compact_ ? 4 : 6) : escape_size + sizeof id + sizeof time;
  const std::uint64_t length = header_size + payload.size();
  if (length > capacity) {
    return count_too_large(cpu);
  }
  if ((commit.word & (size - 1)) + length > capacity && !open_next(cpu, commit, last)) {
    return count_full(cpu, 1);
  }
  std::byte* to = buffer_.data(cpu) + (commit.word & (buffer_.ring_size - 1));
  if (is_short) {
    const std::uint64_t word = id | time << (compact_ ? 5 : 16);
    std::memcpy(to, &word, sizeof word);
  } else {
    std::memcpy(to, &escape, sizeof escape);
    std::memcpy(to + escape_size, &id, sizeof id);
    std::memcpy(to + escape_size + sizeof id, &time, sizeof time);
  }
  std::memcpy(to + header_size, payload.data(), payload.size());
  // Release: a reader that sees this time also sees the commit word before this step.
  control.last_time[(commit.count() + 1) % ring::kTimeSlots].store(time, std::memory_order_release);
  // Release: publishes the record.
  control.commit.store(commit.word + length + ring::Commit::kOneRecord, std::memory_order_release);
}

bool RecordWriter::open_next(std::uint32_t cpu, ring::Commit& commit,
                             std::uint64_t last_time) const {
  const std::uint64_t size = buffer_.geometry.subbuffer_size;
  ring::RingControl& control = buffer_.control(cpu);
  const std::uint64_t slot = commit.position() / size;
  const ring::SubbufferHeader& current = buffer_.subbuffer(cpu, slot);
  const std::uint64_t sequence = current.sequence.load(std::memory_order_relaxed) + 1;
  // Acquire: pairs with the reader's release, so it has finished with what is overwritten next.
  if (!buffer_.geometry.overwrite && sequence - control.released.load(std::memory_order_acquire) >=
                                         buffer_.geometry.subbuffer_count) {
    return false;
  }
  ring::SubbufferHeader& next = buffer_.subbuffer(cpu, slot + 1);
  // Release on each: a reader that sees one of them sees that the header's last use is lapped.
  next.sequence.store(sequence, std::memory_order_release);
  next.records_before.store(
      commit.records_since(current.records_before.load(std::memory_order_relaxed)),
      std::memory_order_release);
  next.time_before.store(last_time, std::memory_order_release);
  next.previous_size.store(commit.word & (size - 1), std::memory_order_release);
  next.discarded_before.store(control.discarded(), std::memory_order_release);
  commit.word = (commit.word & ~ring::Commit::kPositionMask) |
                ((slot + 1) * size & ring::Commit::kPositionMask);
  // Acquire too: no record may overwrite the old data before a reader can see that it is lapped.
  control.commit.exchange(commit.word, std::memory_order_acq_rel);
  if (doorbell_ != nullptr) {
    doorbell_->ring();
  }
  return true;
}

}  // namespace ringtail::kernel
