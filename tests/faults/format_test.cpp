// Format 1 of the files under --shm-path, byte by byte and without the product's own headers. Later
// releases must still open these, so a change that needs this test changed is a break.

#include "protocol/os/file.hpp"
#include "tests/faults/rig.hpp"

namespace ringtail::test {
namespace {

std::string leb128(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7) {
    bytes += static_cast<char>(number | 0x80);
  }
  return bytes + static_cast<char>(number);
}

/// Numbers, enumerators, booleans, and the counts and tags before lists, optionals and variants.
std::string wire_numbers(const std::vector<std::uint64_t>& numbers) {
  std::string bytes;
  for (const std::uint64_t number : numbers) {
    bytes += leb128(number);
  }
  return bytes;
}

/// A string, or a struct around its members.
std::string wire_sized(const std::string& bytes) { return leb128(bytes.size()) + bytes; }

std::string little_endian(std::uint64_t number, std::size_t size) {
  return {reinterpret_cast<const char*>(&number), size};
}

std::string format1_session(const std::string& output) {
  // Name, regular mode, output, has output, clock, shm path, outlives its creator.
  const std::string settings = wire_sized("old") + wire_numbers({0}) + wire_sized(output) +
                               wire_numbers({0, 1}) + wire_sized("/elsewhere") + wire_numbers({0});
  // Discard; 2 x 4 KiB; timers; trace files of 1 MiB, all kept; mmap; no blocking; not
  // preallocated; per user; per CPU; 1 thread ring; automatic header.
  const std::string channel_settings =
      wire_numbers({1, 0, 4096, 2, 500'000, 0, 1 << 20, 0, 0, 0, 0, 0, 0, 1, 1, 0});
  // Pattern, no exclusions, any level, level, no filter; then enabled.
  const std::string rule =
      wire_sized(wire_sized("old:*") + wire_numbers({0, 0, 13}) + wire_sized("")) + leb128(1);
  // Name, user domain, settings, enabled, one rule, no contexts.
  const std::string channel = wire_sized("chan") + leb128(0) + wire_sized(channel_settings) +
                              wire_numbers({1, 1}) + wire_sized(rule) + leb128(0);
  std::string trackers = leb128(5);
  for (std::uint64_t kind = 0; kind < 5; ++kind) {
    trackers += wire_sized(wire_numbers({kind, 1, 0}));
  }
  // Settings, active, one channel, trackers, no snapshot outputs, time of creation.
  const std::string config = wire_sized(settings) + wire_numbers({1, 1}) + wire_sized(channel) +
                             trackers + wire_numbers({0, 1'700'000'000});
  const std::string clock =
      wire_sized("01234567-89ab-4def-8123-456789abcdef") + leb128(1'700'000'000'000'000'000);
  // Id, configuration, clock, creator, snapshots taken, state dumps.
  return "ringtail session 1\n" +
         wire_sized(leb128(77) + wire_sized(config) + wire_sized(clock) + wire_numbers({9, 0, 1}));
}

std::string wire_fact(std::uint64_t kind, const std::string& members) {
  return wire_sized(leb128(kind) + wire_sized(members));
}

/// Recorded, buffered, bytes, and the five kinds of loss.
std::string wire_counts(std::uint64_t recorded) {
  return wire_sized(wire_numbers({recorded, 0, 0}) + wire_sized(wire_numbers({0, 0, 0, 0, 0})));
}

std::string format1_journal() {
  const auto fact = wire_fact;
  // Per user, uid, pid, instance.
  const std::string owner = wire_sized(wire_numbers({0, 1000, 0, 0}));
  const std::string description =
      "0123456789abcdef" + leb128(1) +
      wire_sized(wire_sized("tracer_name") + leb128(0) + wire_sized("ringtail"));
  // Name, scalar, unsigned, 4 bytes, decimal, length, little-endian, recorded, no labels.
  const std::string field = wire_sized("value") + wire_numbers({0, 1, 4, 0, 0, 0, 0, 0});
  const std::string schema =
      wire_sized("old:event") + wire_numbers({13, 1}) + wire_sized(field) + wire_sized("");
  // Sub-buffer size and count, CPU rings, thread rings, discard.
  const std::string geometry = wire_sized(wire_numbers({4096, 2, 1, 1, 0}));
  const auto buffer = [&](std::uint64_t id, std::uint64_t generation) {
    return fact(3, leb128(id) + owner + wire_numbers({0, generation}) + geometry + leb128(50));
  };
  const auto retired = [&](std::uint64_t id, std::uint64_t recorded) {
    return fact(4, leb128(id) + wire_counts(recorded));
  };
  // A trace, a stream class with compact headers, an event, and buffers, of which one is retired
  // before a clear and one after. A rotation follows, and the last fact is torn.
  return fact(0, owner + wire_sized("ust/uid/1000/64-bit") + wire_sized(description)) +
         fact(1, owner + wire_numbers({0, 0})) +
         fact(2, owner + leb128(0) + wire_sized(wire_sized(schema)) + leb128(0)) +
         buffer(0xabc, 0) + buffer(1, 1) + retired(1, 500) + fact(5, "") + buffer(2, 2) +
         retired(2, 10) + fact(6, "") + buffer(3, 3).substr(0, 5);
}

std::string format1_rings() {
  std::string file(139'264, '\0');
  const auto put = [&](std::size_t offset, const std::vector<std::uint64_t>& words) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      file.replace(offset + 8 * i, 8, little_endian(words[i], 8));
    }
  };
  const auto record = [](std::uint64_t time, std::uint64_t value) {
    return little_endian(time << 5, 4) + little_endian(value, 4);
  };
  // Magic; version 1 and one thread ring used; recording.
  file.replace(0, 8, "RINGTAIL");
  put(8, {1 | std::uint64_t{1} << 32, 1});

  // CPU 0: three records at times 100, 200 and 300, the last of them in sub-buffer 1.
  put(256, {std::uint64_t{3} << 36 | (4096 + 8), 0, 100, 200, 300});
  // Lost: full, too large, no ring.
  put(256 + 64, {4, 2, 1});
  // Checkpoint 1 is in force: past the first record, which could not be written.
  put(256 + 192, {1});
  put(256 + 200 + 128, {0, 8, 1, 100, 0, 0, 0, 0, 1});
  // Sub-buffer 1: sequence, records and time before it, size of the last, discards before it.
  put(256 + 512 + 40, {1, 2, 200, 16, 4});
  file.replace(65'536, 16, record(100, 1) + record(200, 2));
  file.replace(65'536 + 4096, 8, record(300, 3));

  // Thread ring 0: one record with an extended header, and one that was never committed.
  put(1024, {std::uint64_t{1} << 36 | 17, 0, 1'000'000'000});
  file.replace(
      131'072, 25,
      little_endian(31, 5) + little_endian(1'000'000'000, 8) + little_endian(4, 4) + record(1, 5));
  return file;
}

TEST(StoredFormat, VersionOneIsStillRecovered) {
  const Tracing tracing;
  const std::string shm = tracing.path("shm");
  const std::string own = tracing.path("own");
  ASSERT_TRUE(make_directories(shm) && make_directories(own) &&
              replace_file(shm + "/session", format1_session(own)) &&
              replace_file(shm + "/journal", format1_journal()) &&
              replace_file(shm + "/rings-0000000000000abc", format1_rings()));
  const auto events_in = [](const std::string& trace) {
    return event_lines(trace, {"--clock-seconds", "--no-delta"});
  };
  const Lines all{"[1700000000.000000100] old:event: { cpu_id = 0 }, { value = 1 }",
                  "[1700000000.000000200] old:event: { cpu_id = 0 }, { value = 2 }",
                  "[1700000000.000000300] old:event: { cpu_id = 0 }, { value = 3 }",
                  "[1700000001.000000000] old:event: { cpu_id = -1 }, { value = 4 }"};

  EXPECT_THAT(tracing.ok({"recover", shm, "-o", tracing.path("copy")}),
              testing::HasSubstr("7 lost (4 buffer full, 2 too large, 1 no ring free)"));
  EXPECT_EQ(events_in(tracing.path("copy")), all);

  EXPECT_THAT(tracing.ok({"recover", shm}), testing::HasSubstr("old recovered: 13 events"));
  EXPECT_EQ(events_in(own), Lines(all.begin() + 1, all.end()));
  EXPECT_EQ(discarded_events(own), 8U);
  EXPECT_THAT(list_directory(own + "/ust/uid/1000/64-bit").value(),
              testing::ElementsAre("chan_0_0", "chan_t0_0", "index", "metadata"));
}

using CompactedJournal = FaultTest;

TEST_F(CompactedJournal, KeepsCountsAndLetsClearFindTheTracesThatItHasForgotten) {
  const std::string trace = begin("old", {"--buffers-pid"});
  launch().write(0, 10);
  ok({"stop"});
  kill_daemon();
  const std::string state = home().state_directory() + "/";
  // One channel's counts, no path of a finished trace, and one that is forgotten.
  ASSERT_TRUE(replace_file(state + list_directory(state)->at(0) + "/journal",
                           wire_fact(7, leb128(1) + wire_counts(10) + wire_numbers({0, 1}))));
  start_daemon();
  EXPECT_EQ(counts().recorded, 10U);
  EXPECT_FALSE(stream_files(trace).empty());
  ok({"clear"});
  EXPECT_TRUE(list_directory(trace)->empty());
}

}  // namespace
}  // namespace ringtail::test
