#pragma once

#include <array>
#include <memory>

#include "shm/drain/buffer.hpp"
#include "shm/ring/writer.hpp"

namespace ringtail::test {

/// A buffer with small rings that is recording, and a writer of 8-byte numbers to it.
struct TestBuffer {
  explicit TestBuffer(LossMode mode, Allocation allocation = Allocation::per_thread)
      : geometry(drain::geometry_of({.mode = mode,
                                     .subbuffer_size = 4096,
                                     .subbuffer_count = 4,
                                     .allocation = allocation,
                                     .thread_rings = 2})),
        buffer(drain::Buffer::create(geometry, "", false).value()),
        writer(buffer->view(), {}) {
    buffer->set_recording(true);
  }

  /// Writes to thread ring 0.
  void write(std::uint64_t number) const {
    std::array<ring::Segment, 2> record{{{}, {&number, sizeof number}}};
    writer.write_per_thread(0, format, record);
  }

  void write_numbers(std::uint64_t first, std::uint64_t end) const {
    for (; first < end; ++first) {
      write(first);
    }
  }

  Geometry geometry;
  std::shared_ptr<drain::Buffer> buffer;
  ring::Writer writer;
  HeaderFormat format{RecordHeader::compact, 0};
};

}  // namespace ringtail::test
