#include "shm/drain/buffer_drain.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <thread>

#include "shm/drain/drain.hpp"
#include "shm/sinks/files/file_sink.hpp"
#include "shm/worker/worker.hpp"
#include "tests/support/babeltrace.hpp"
#include "tests/support/temp_directory.hpp"
#include "tests/unit/shm/test_buffer.hpp"

namespace ringtail::drain {
namespace {

class Draining : public testing::Test {
 protected:
  Draining() {
    spec.trace->declare(ctf::stream_declaration(0, RecordHeader::compact));
    spec.trace->declare(
        ctf::event_declaration(0, 0, {.name = "t:n", .fields = {{.name = "n", .size = 8}}}, {}));
  }

  const test::TempDirectory output;
  const test::TestBuffer rings{LossMode::discard};
  const StreamSpec spec{
      .geometry = rings.geometry,
      .trace = std::make_shared<sinks::Trace>("trace", TraceDescription{}, sinks::describe_clock()),
      .channel = "c",
      .created_ns = monotonic_ns(),
      .streams = true};
  const std::shared_ptr<sinks::ActiveSink> target =
      std::make_shared<sinks::ActiveSink>(sinks::continue_files(output.path(), {}, 0));
  const std::shared_ptr<BufferDrain> stream =
      std::make_shared<BufferDrain>(spec, rings.buffer, target);
};

TEST_F(Draining, OnItsOwnThreadAccountsForEveryRecord) {
  constexpr std::uint64_t kWritten = 100'000;
  const auto drain = std::make_shared<Drain>(
      Drain::Options{.open_sink = [&](const auto& /*request*/) { return std::move(*target); }},
      DoorbellWait::create().value());
  {
    const worker::Worker worker(worker::Thread::start("drain", drain).value(), drain);
    worker.post(OpenSink{});
    worker.post(AddStream{1, spec, rings.buffer});
    worker.post(Configure{.active = true});
    for (std::uint64_t first = 0; first < kWritten; first += 500) {
      rings.write_numbers(first, first + 500);
      drain->wake();
      std::this_thread::yield();
    }
  }
  const Counts counts = drain->handle(FinishStream{1}).value().counts;
  EXPECT_EQ(counts.recorded + counts.lost.full, kWritten);
  EXPECT_EQ(test::event_count(output.path()), counts.recorded);
  EXPECT_EQ(test::discarded_events(output.path()), counts.lost.full);
}

TEST_F(Draining, ASuccessorDoesNotRepeatAPacketWhoseWriteWasNeverNoted) {
  rings.write_numbers(0, 100);
  stream->flush();
  ring::RingControl& control = rings.buffer->view().control(0);
  const std::uint64_t in_force = control.checkpoint;
  std::array<std::uint64_t, ring::kCheckpointWords> saved{};
  std::ranges::copy(control.checkpoints[in_force % 2], saved.begin());
  rings.write_numbers(100, 200);
  stream->flush();
  // As a daemon leaves it that is killed just after the write.
  std::ranges::copy(saved, control.checkpoints[in_force % 2].begin());
  control.checkpoint = in_force;

  BufferDrain successor(spec, rings.buffer, target);
  successor.resume();
  rings.write_numbers(200, 250);
  EXPECT_EQ(successor.finish().counts.recorded, 250U);
  EXPECT_EQ(test::event_count(output.path()), 250U);
}

TEST_F(Draining, AFailedWriteIsCountedAndStatedByTheNextPacket) {
  rings.write_numbers(0, 10);
  stream->flush();
  std::filesystem::rename(output / "trace", output / "away");
  rings.write_numbers(10, 30);
  stream->flush();
  std::filesystem::rename(output / "away", output / "trace");
  rings.write_numbers(30, 35);
  const StreamReport report = stream->finish();
  EXPECT_EQ(report.counts.lost.output_failed, 20U);
  EXPECT_EQ(report.warnings.size(), 1U);
  EXPECT_EQ(test::event_count(output.path()), 15U);
  EXPECT_EQ(test::discarded_events(output.path()), 20U);
}

}  // namespace
}  // namespace ringtail::drain
