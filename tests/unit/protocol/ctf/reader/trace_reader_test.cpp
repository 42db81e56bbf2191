#include "protocol/ctf/reader/trace_reader.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <numeric>

#include "protocol/os/file.hpp"
#include "tests/support/synthetic_trace.hpp"
#include "tests/support/temp_directory.hpp"

namespace ringtail::reader {
namespace {

using test::kSyntheticOrigin;
using testing::ElementsAre;
using testing::HasSubstr;
using Numbers = std::vector<std::uint64_t>;

Numbers numbers_from(std::uint64_t first, std::uint64_t end) {
  Numbers numbers(end - first);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

class TraceReaderTest : public testing::Test {
 protected:
  static constexpr std::size_t kHeadBytes = 84;
  static constexpr std::size_t kEventBytes = 12;

  TraceReaderTest() { trace.declare("tick", "u64 _n;"); }

  /// Packets of ten events, where event n has the time 1000 + 10 n.
  void write_packets(std::uint64_t first, std::uint64_t end) {
    for (std::uint64_t number = first * 10; number < end * 10; ++number) {
      trace.stream().event(0, 1000 + number * 10).u64(number);
      if (number % 10 == 9) {
        trace.stream().end_packet();
      }
    }
  }

  /// The field n of each event.
  Numbers read(TimeRange range = {}) {
    traces = TraceSet::open({directory.path()}).value();
    return read_opened(range);
  }

  Numbers read_opened(TimeRange range = {}) {
    gaps.clear();
    damage.clear();
    Numbers numbers;
    TraceReader events(*traces, range,
                       {[&](const Gap& gap) { gaps.emplace_back(numbers.size(), gap); },
                        [&](const Damage& found) { damage.push_back(found); }});
    while (const Event* event = events.next()) {
      numbers.push_back((*event)[*event->type->find_payload("n")].integer());
    }
    return numbers;
  }

  static TimeRange between_events(std::int64_t first, std::int64_t last) {
    return {kSyntheticOrigin + 1000 + first * 10, kSyntheticOrigin + 1000 + last * 10};
  }

  std::string& bytes() { return trace.stream().files[0].bytes; }
  std::size_t packet(std::size_t index) { return trace.stream().files[0].packet_offsets[index]; }

  test::TempDirectory directory;
  test::SyntheticTrace trace;
  std::unique_ptr<TraceSet> traces;
  /// With the count of events before each.
  std::vector<std::pair<std::size_t, Gap>> gaps;
  std::vector<Damage> damage;
};

TEST_F(TraceReaderTest, MergesMoreStreamsThanItKeepsOpen) {
  for (std::uint64_t number = 0; number < 3000; ++number) {
    trace.stream(number * 7 % 300).event(0, number * 1'000'000).u64(number);
  }
  trace.write(directory.path());
  EXPECT_EQ(read(), numbers_from(0, 3000));
  EXPECT_TRUE(damage.empty());
}

TEST_F(TraceReaderTest, ReadsEventsLargerThanItsWindow) {
  const unsigned large = trace.declare("large", "string _text; u64 _n;");
  for (std::uint64_t number = 0; number < 6; ++number) {
    trace.stream().event(large, number).string(std::string(number * 100'003, 'x')).u64(number);
  }
  trace.write(directory.path());
  EXPECT_EQ(read(), numbers_from(0, 6));
}

TEST_F(TraceReaderTest, PassesOverPaddingAndEmptyPacketsAndJoinsFilesByTime) {
  for (std::uint64_t file = 0; file < 12; ++file) {
    trace.stream().event(0, 100 + file).u64(file);
    trace.stream().end_packet(0, file * 3);
    trace.stream().end_packet(0, 4096);
    trace.stream().next_file();
  }
  trace.write(directory.path());
  EXPECT_EQ(read(), numbers_from(0, 12));
  EXPECT_EQ(traces->streams().size(), 1U);
  EXPECT_TRUE(gaps.empty() && damage.empty());
}

TEST_F(TraceReaderTest, ReportsLossBetweenTheEventsAroundIt) {
  write_packets(0, 1);
  trace.stream().lose_events(5);
  write_packets(1, 3);
  trace.stream().lose_packets(2);
  write_packets(5, 6);
  trace.write(directory.path());
  read();
  ASSERT_EQ(gaps.size(), 2U);
  EXPECT_EQ(gaps[0].first, 10U);
  EXPECT_EQ(gaps[0].second.events, 5U);
  EXPECT_EQ(gaps[0].second.begin, between_events(9, 19).begin);
  EXPECT_EQ(gaps[0].second.end, between_events(9, 19).end);
  EXPECT_EQ(gaps[1].first, 30U);
  EXPECT_EQ(gaps[1].second.packets, 2U);
  read(between_events(21, 25));
  EXPECT_TRUE(gaps.empty());
}

TEST_F(TraceReaderTest, CountsLossOnceAcrossChunksAndSaysWhenTheFirstIsMissing) {
  trace.stream().lose_events(7);
  write_packets(0, 2);
  trace.write(directory / "archives/1");
  trace.stream().files[0] = {};
  write_packets(2, 4);
  trace.write(directory / "archives/2");
  EXPECT_EQ(read(), numbers_from(0, 40));
  ASSERT_EQ(gaps.size(), 1U);
  EXPECT_FALSE(gaps[0].second.may_be_earlier);
  std::filesystem::remove_all(directory / "archives/1");
  read();
  ASSERT_EQ(gaps.size(), 1U);
  EXPECT_TRUE(gaps[0].second.may_be_earlier);
}

TEST_F(TraceReaderTest, CountsLossOnceWhenAPacketUnderstatesIt) {
  std::uint64_t packets = 0;
  for (const std::uint64_t count : {0, 40, 0, 25, 100}) {
    trace.stream().state_loss_so_far(count);
    write_packets(packets, packets + 1);
    ++packets;
  }
  trace.write(directory.path());
  read();
  ASSERT_EQ(gaps.size(), 2U);
  EXPECT_EQ(gaps[0].second.events, 40U);
  EXPECT_EQ(gaps[1].second.events, 60U);
}

TEST_F(TraceReaderTest, ShowsEventsOnceThatSeveralSnapshotsHold) {
  write_packets(0, 3);
  trace.write(directory / "snapshot-1");
  bytes().erase(0, packet(1));
  write_packets(3, 5);
  trace.write(directory / "snapshot-2");
  EXPECT_EQ(read(), numbers_from(0, 50));
  EXPECT_TRUE(gaps.empty());
}

TEST_F(TraceReaderTest, SeeksWithAGoodShortWrongOrMissingIndex) {
  write_packets(0, 50);
  std::string& index = trace.stream().files[0].index;
  for (const std::string& variant :
       {std::string(index), index.substr(0, 72 * 7 + 5), index.substr(8),
        std::string(index.size(), '\1'), std::string()}) {
    index = variant;
    trace.write(directory.path());
    EXPECT_EQ(read(between_events(255, 301)), numbers_from(255, 302));
    EXPECT_EQ(read(between_events(0, 0)), numbers_from(0, 1));
    EXPECT_EQ(read(between_events(499, 9999)), numbers_from(499, 500));
    EXPECT_TRUE(damage.empty());
  }
}

TEST_F(TraceReaderTest, DoesNotTouchThePacketsThatTheIndexSkips) {
  write_packets(0, 50);
  bytes().replace(packet(5), 1000, 1000, 'x');
  trace.write(directory.path());
  EXPECT_EQ(read(between_events(400, 409)), numbers_from(400, 410));
  EXPECT_TRUE(damage.empty());
}

TEST_F(TraceReaderTest, YieldsEveryWholeEventWhereverTheFileIsCut) {
  write_packets(0, 2);
  trace.write(directory.path());
  const std::size_t packet_bytes = packet(1);
  for (std::size_t size = bytes().size() - 1; size > 0; --size) {
    std::filesystem::resize_file(directory / "channel_0", size);
    const std::size_t rest = std::max(size % packet_bytes, kHeadBytes) - kHeadBytes;
    ASSERT_EQ(read(), numbers_from(0, size / packet_bytes * 10 + rest / kEventBytes)) << size;
    ASSERT_EQ(damage.size(), size == packet_bytes ? 0U : 1U) << size;
    if (size % packet_bytes >= kHeadBytes) {
      EXPECT_EQ(damage[0].path, directory / "channel_0");
      EXPECT_EQ(damage[0].offset, size - rest % kEventBytes);
    }
  }
}

TEST_F(TraceReaderTest, ResumesAtThePacketAfterDamage) {
  write_packets(0, 5);
  bytes()[packet(0) + 1] = 'x';
  bytes()[packet(2) + kHeadBytes + 3 * kEventBytes] |= 0x1e;
  trace.write(directory.path());
  Numbers expected = numbers_from(10, 50);
  expected.erase(expected.begin() + 13, expected.begin() + 20);
  EXPECT_EQ(read(), expected);
  ASSERT_EQ(damage.size(), 2U);
  EXPECT_EQ(damage[0].offset, 0U);
  EXPECT_EQ(damage[1].offset, packet(2) + kHeadBytes + 3 * kEventBytes);
  EXPECT_EQ(damage[1].reason, "the metadata has no event 30");
}

TEST_F(TraceReaderTest, FindsThePacketsAfterOneWhoseSizeIsDamaged) {
  write_packets(0, 3);
  bytes()[packet(1) + 56 + 5] = 1;
  trace.write(directory.path());
  EXPECT_EQ(read(), numbers_from(0, 30));
  ASSERT_EQ(damage.size(), 1U);
  EXPECT_EQ(damage[0].offset, packet(1));
}

TEST_F(TraceReaderTest, DoesNotTakeZeroedBytesForEvents) {
  write_packets(0, 2);
  bytes().replace(kHeadBytes + 4 * kEventBytes, 6 * kEventBytes, 6 * kEventBytes, '\0');
  trace.write(directory.path());
  EXPECT_EQ(read().size(), 14U);
  ASSERT_EQ(damage.size(), 1U);
  EXPECT_THAT(damage[0].reason, HasSubstr("time does not fit"));
}

TEST_F(TraceReaderTest, RefusesLengthsBeyondThePacket) {
  const unsigned numbers = trace.declare("numbers", "u64 _n; u64 _all[_n];");
  const unsigned nothings = trace.declare("nothings", "u64 _n; struct { } _all[_n][_n];");
  trace.stream(0).event(numbers, 1).u64(std::uint64_t{1} << 58);
  trace.stream(1).event(nothings, 1).u64(~std::uint64_t{0});
  trace.write(directory.path());
  EXPECT_TRUE(read().empty());
  EXPECT_EQ(damage.size(), 2U);
}

TEST_F(TraceReaderTest, ReadsGrownMetadataWhenFillerHasBecomeEvents) {
  write_packets(0, 1);
  const std::size_t filler_at = bytes().size();
  trace.stream().end_packet(0, 100);
  trace.write(directory.path());
  traces = TraceSet::open({directory.path()}).value();
  bytes().resize(filler_at);
  trace.stream().event(trace.declare("late", "string _s; u64 _n;"), 5000).string("new").u64(10);
  trace.stream().end_packet(0, 84);
  trace.write(directory.path());
  EXPECT_EQ(read_opened(), numbers_from(0, 11));
  EXPECT_TRUE(damage.empty());
}

TEST_F(TraceReaderTest, ReadsTheOtherTracesWhenOneHasBadMetadata) {
  EXPECT_THAT(TraceSet::open({directory.path()}).error().message, HasSubstr("no trace in"));
  write_packets(0, 1);
  trace.write(directory / "bad");
  ASSERT_TRUE(replace_file(directory / "bad/metadata", "trace {"));
  EXPECT_THAT(TraceSet::open({directory.path()}).error().message,
              HasSubstr("bad/metadata': line 1"));
  trace.write(directory / "good");
  std::filesystem::create_directory_symlink(directory.path(), directory / "good/loop");
  EXPECT_EQ(read(), numbers_from(0, 10));
  ASSERT_EQ(damage.size(), 1U);
  EXPECT_EQ(damage[0].path, directory / "bad/metadata");
}

TEST_F(TraceReaderTest, ShowsTheSieveEveryEventAndMergesThoseItPasses) {
  for (std::uint64_t number = 0; number < 10; ++number) {
    trace.stream(number % 2).event(0, number).u64(number);
  }
  trace.write(directory.path());
  traces = TraceSet::open({directory.path()}).value();
  TraceReader events(*traces);
  int seen = 0;
  std::vector<Time> times;
  const auto sieve = [&](const Event& met) {
    return ++seen > 0 && (met.time - kSyntheticOrigin) % 3 == 0;
  };
  while (const Event* event = events.next(sieve)) {
    times.push_back(event->time - kSyntheticOrigin);
  }
  EXPECT_EQ(seen, 10);
  EXPECT_THAT(times, ElementsAre(0, 3, 6, 9));
}

}  // namespace
}  // namespace ringtail::reader
