// The input is a script for a program and the daemon on one small buffer. Its first byte chooses
// the mode, and each four after that are one step, which may be to scribble on the bookkeeping.

#include <cstring>
#include <stdexcept>

#include "protocol/os/file.hpp"
#include "shm/drain/buffer_drain.hpp"
#include "shm/ring/writer.hpp"
#include "shm/sinks/files/file_sink.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/support/temp_directory.hpp"

namespace ringtail {
namespace {

class RingScript {
 public:
  explicit RingScript(bool overwrite)
      : spec_{.geometry = {.subbuffer_size = 4096,
                           .subbuffer_count = 2,
                           .thread_rings = 2,
                           .overwrite = overwrite},
              .trace = std::make_shared<sinks::Trace>("t", TraceDescription{}, ClockDescription{}),
              .channel = "c",
              .streams = true},
        buffer_(drain::Buffer::create(spec_.geometry, "", false).value()),
        writer_(buffer_->view(), {}),
        drain_(std::in_place, spec_, buffer_, target_) {
    buffer_->set_recording(true);
    buffer_->view().header->thread_rings_used = 2;
  }

  void step(char action, std::uint8_t first, std::uint8_t second, std::uint8_t third) {
    switch (action & 7) {
      case 0:
      case 1:
        return write(first % 2, second * 20U, third % 16U);
      case 2:
        return scribble(first, [&](std::uint64_t) { return std::uint64_t{second} << third % 64; });
      case 3:
        return scribble(first, [&](std::uint64_t word) {
          return word + (static_cast<std::uint64_t>(second - 128) << third % 64);
        });
      case 4:
        buffer_->reclaim_thread_rings();
        drain_->service(1);
        return;
      case 5:
        return drain_->flush();
      case 6:
        drain_->capture();
        drain_->report();
        return;
      default:
        return start_over(first);
    }
  }

  void finish() {
    const drain::StreamReport last = drain_->finish();
    if (!scribbled_ &&
        (last.counts.recorded + last.counts.lost.total() != written_ || !last.warnings.empty())) {
      throw std::logic_error("an undamaged buffer does not add up");
    }
    for (const char* stream : {"t/c_t0", "t/c_t1"}) {
      check_packets(read_file(output_ / stream).value_or(""));
    }
  }

 private:
  void write(std::uint32_t ring, std::size_t size, unsigned count) {
    for (written_ += count; count > 0; --count) {
      std::array<ring::Segment, 2> record{
          {{nullptr, 0}, {nullptr, size + 1, ring::Segment::zeros}}};
      writer_.write_per_thread(ring, {RecordHeader::compact, 0}, record);
    }
  }

  /// Changes a word of the header, the owners or either ring's control.
  template <class Change>
  void scribble(std::uint8_t place, const Change& change) {
    ring::Word& word = reinterpret_cast<ring::Word*>(buffer_->view().header)[place];
    word = change(word.load());
    scribbled_ = true;
  }

  void start_over(std::uint8_t how) {
    if (how % 2 == 0) {
      if (!drain_->clear()) {
        throw std::logic_error("the files cannot be removed");
      }
      written_ = 0;
    } else {
      drain_.emplace(spec_, buffer_, target_);
      drain_->resume();
      believed_damage_ |= scribbled_;
    }
  }

  /// Whatever the records are, readers must be able to go from packet to packet.
  void check_packets(std::string_view file) const {
    for (PacketHeader previous, header; !file.empty(); previous = header) {
      std::memcpy(&header, file.data(), std::min(sizeof header, file.size()));
      const bool framed = header.magic == kPacketMagic && header.packet_bits / 8 <= file.size() &&
                          header.content_bits / 8 >= sizeof header &&
                          header.content_bits <= header.packet_bits;
      const bool ordered = previous.end_time <= header.begin_time &&
                           header.begin_time <= header.end_time &&
                           previous.events_discarded <= header.events_discarded;
      if (!framed || (!ordered && !believed_damage_)) {
        throw std::logic_error("a packet's header does not follow from the one before");
      }
      file.remove_prefix(header.packet_bits / 8);
    }
  }

  test::TempDirectory output_;
  drain::StreamSpec spec_;
  std::shared_ptr<drain::Buffer> buffer_;
  ring::Writer writer_;
  std::shared_ptr<sinks::ActiveSink> target_ = std::make_shared<sinks::ActiveSink>(
      sinks::ActiveSink{std::make_unique<sinks::FileSink>(output_.path())});
  std::optional<drain::BufferDrain> drain_;
  std::uint64_t written_ = 0;
  bool scribbled_ = false;
  /// A restarted daemon has only the checkpoints in the buffer to go by.
  bool believed_damage_ = false;
};

void fuzz_ring_reader(std::string_view input) {
  RingScript script(!input.empty() && (input[0] & 1) != 0);
  for (std::size_t at = 1; at + 4 <= input.size(); at += 4) {
    script.step(input[at], input[at + 1], input[at + 2], input[at + 3]);
  }
  script.finish();
}

std::vector<std::string> ring_reader_seeds() {
  const auto script_step = [](int action, int first, int second = 0, int third = 0) {
    return std::string{static_cast<char>(action), static_cast<char>(first),
                       static_cast<char>(second), static_cast<char>(third)};
  };
  const std::string writing = script_step(0, 0, 50, 9) + script_step(0, 1, 3, 15);
  const std::string reading = script_step(4, 0) + writing + script_step(6, 0) + script_step(5, 0);
  std::vector<std::string> seeds;
  for (const char mode : {'\0', '\1'}) {
    const std::string start = std::string(1, mode).append(writing).append(reading).append(writing);
    for (const int how : {0, 1}) {
      seeds.push_back(std::string(start).append(script_step(7, how)).append(reading));
    }
    // Ring 0's commit word, times, counts and release, and then its sub-buffer headers.
    for (const int place : {32, 33, 34, 35, 36, 40, 41, 42, 48}) {
      seeds.push_back(std::string(start).append(script_step(3, place, 129, 36)).append(reading));
    }
    for (int place = 96; place < 116; ++place) {
      seeds.push_back(std::string(start).append(script_step(3, place, 127, 0)).append(reading));
    }
  }
  return seeds;
}

RINGTAIL_FUZZ(RingReader, fuzz_ring_reader, ring_reader_seeds(), 1000)

}  // namespace
}  // namespace ringtail
