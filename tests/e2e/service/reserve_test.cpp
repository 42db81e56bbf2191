// Traces leave some of their disk free, and count what that costs.

#include <sys/mount.h>
#include <sys/statvfs.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "protocol/os/file.hpp"
#include "tests/e2e/service/machine.hpp"

namespace ringtail::test {
namespace {

class Reserve : public Machine {
 protected:
  static constexpr std::uint64_t kDisk = 2 << 20;
  static constexpr std::uint64_t kUsual = kDisk / 20;
  /// What states the loss comes out of the reserve.
  static constexpr std::uint64_t kSlack = 32 << 10;
  /// About 3 MiB.
  static constexpr int kEvents = 250'000;

  void SetUp() override {
    Machine::SetUp();
    if (!IsSkipped()) {
      make_directory("/run/disk", 0, 0, 0755);
      ASSERT_EQ(::mount("none", "/run/disk", "tmpfs", 0, "size=2m"), 0);
      start_daemon();
    }
  }

  static std::uint64_t free_bytes() {
    struct statvfs disk{};
    ::statvfs("/run/disk", &disk);
    return disk.f_bavail * disk.f_frsize;
  }

  /// The rings hold all of the events, so that only the disk loses any.
  static void begin(const Arguments& flags, const Arguments& channel_flags = {}) {
    ok(kRoot, Arguments{"create", "s"} + flags);
    ok(kRoot, Arguments{"enable-channel", "channel0", "--subbuf-size=64k", "--num-subbuf=256"} +
                  channel_flags);
    ok(kRoot, {"enable-event", "core:*"});
    ok(kRoot, {"start"});
  }

  static Counts counts_of(const Arguments& command) {
    const auto said = nlohmann::json::parse(ok(kRoot, Arguments{"--json"} + command));
    return counts_in(said.contains("sessions") ? said.at("sessions").at(0) : said.at("snapshot"));
  }

  static void expect_counted(const Counts& counts, std::uint64_t written,
                             const std::string& trace) {
    EXPECT_GT(counts.recorded, 0U);
    EXPECT_GT(counts.lost.output_failed, 0U);
    EXPECT_EQ(counts.recorded + counts.lost.output_failed, written);
    EXPECT_EQ(event_count(trace), counts.recorded);
  }
};

TEST_F(Reserve, IsLeftByDefaultAndTheTraceStatesTheLoss) {
  begin({"-o", "/run/disk/trace"});
  emit(kRoot, kEvents);
  ok(kRoot, {"stop"});
  EXPECT_THAT(ok(kRoot, {"status"}), testing::HasSubstr("--keep-free"));
  const Counts counts = counts_of({"destroy"});
  expect_counted(counts, kEvents, "/run/disk/trace");
  EXPECT_EQ(discarded_events("/run/disk/trace"), counts.lost.total());
  EXPECT_GE(free_bytes(), kUsual - kSlack);
  EXPECT_LT(free_bytes(), 2 * kUsual);
}

TEST_F(Reserve, RecordingResumesWhenThereIsRoomAndLossDoesNotPileUpMeanwhile) {
  begin({"-o", "/run/disk/trace", "--keep-free=1M"}, {"--buffer-allocation=per-thread"});
  ASSERT_TRUE(replace_file("/run/disk/ballast", std::string(7 << 18, 'b')));
  const auto write_ten = [] {
    emit(kRoot, 10);
    ok(kRoot, {"stop"});
    ok(kRoot, {"start"});
    return std::filesystem::file_size("/run/disk/trace/ust/uid/0/64-bit/channel0_t0");
  };
  const std::uintmax_t size = write_ten();
  EXPECT_EQ(write_ten(), size);
  std::filesystem::remove("/run/disk/ballast");
  EXPECT_GT(write_ten(), size);
  expect_counted(counts_of({"destroy"}), 30, "/run/disk/trace");
  EXPECT_EQ(discarded_events("/run/disk/trace"), 20U);
}

TEST_F(Reserve, HoldsAcrossRotationsAndProcesses) {
  begin({"-o", "/run/disk/trace", "--keep-free=128k"}, {"--buffers-pid"});
  emit(kRoot, kEvents);
  constexpr int kRounds = 10;
  for (int round = 0; round < kRounds; ++round) {
    emit(kRoot, 10'000);
    start(kRoot, {"ringtail", "rotate"}).wait();
  }
  expect_counted(counts_of({"destroy"}), kEvents + kRounds * 10'000, "/run/disk/trace");
  EXPECT_GE(free_bytes(), (64 << 10) - kSlack);
}

TEST_F(Reserve, ASnapshotKeepsItsNewestEventsAndTheNextIsRefused) {
  begin({"--snapshot", "-o", "/run/disk/snapshots"});
  emit(kRoot, kEvents);
  expect_counted(counts_of({"snapshot", "record"}), kEvents, "/run/disk/snapshots");
  EXPECT_GE(free_bytes(), kUsual);
  ASSERT_TRUE(replace_file("/run/disk/ballast", std::string(free_bytes() - kUsual, 'b')));
  EXPECT_THAT(refused(kRoot, {"snapshot", "record"}), testing::HasSubstr("--keep-free"));
  EXPECT_EQ(list_directory("/run/disk/snapshots").value().size(), 1U);
}

TEST_F(Reserve, TheRelayLeavesItsOwn) {
  const Process relay = start_relay(kRoot, {"-o", "/run/disk/relay", "--keep-free=1M"});
  EXPECT_THAT(refused(kRoot, {"create", "--set-url=net://127.0.0.1", "--keep-free=1M"}),
              testing::HasSubstr("a relay has a --keep-free of its own"));
  begin({"--set-url=net://127.0.0.1"});
  emit(kRoot, kEvents);
  expect_counted(counts_of({"destroy"}), kEvents, "/run/disk/relay");
  EXPECT_GE(free_bytes(), (1 << 20) - kSlack);
}

}  // namespace
}  // namespace ringtail::test
