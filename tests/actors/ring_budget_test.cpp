#include "actors/stream/ring_budget.hpp"

#include <gtest/gtest.h>

#include "protocol/os/file.hpp"
#include "protocol/session/edits.hpp"
#include "tests/support/temp_directory.hpp"

namespace ringtail::actors {
namespace {

constexpr std::uint64_t kMebibyte = 1 << 20;

TEST(RingBudget, HoldsForAnyNumberOfCpus) {
  for (const std::uint32_t cpus : {0, 1, 2, 3, 24, 64, 384, 8192}) {
    for (const bool lacks_rseq : {false, true}) {
      const Geometry small =
          shrink({kMebibyte, 64, cpus, 256}, {{400 * kMebibyte, kNoLimit, lacks_rseq}});
      SCOPED_TRACE(cpus);
      EXPECT_TRUE(validate(small));
      EXPECT_LE(mapped_size(small, lacks_rseq), 400 * kMebibyte);
      EXPECT_GT(mapped_size(small, lacks_rseq), 190 * kMebibyte);
      EXPECT_EQ(small.thread_rings, 256U);
    }
  }
}

TEST(RingBudget, SubbuffersGetFewerBeforeTheyGetSmaller) {
  const RingBudget budget{{400 * kMebibyte}};
  EXPECT_EQ(shrink({kMebibyte, 64, 2, 256}, budget).ring_size(), 64 * kMebibyte);
  const Geometry many = shrink({kMebibyte, 64, 64, 256}, budget);
  EXPECT_EQ(many.subbuffer_size, kMebibyte);
  EXPECT_EQ(many.subbuffer_count, 4U);
}

TEST(RingBudget, ASmallOneGoesToTheCpusRatherThanToSpares) {
  EXPECT_EQ(shrink({kMebibyte, 64, 2, 256}, {{7 * kMebibyte}}).ring_size(), 2 * kMebibyte);
}

TEST(RingBudget, ANumberOfThreadRingsThatWasAskedForStays) {
  const Geometry wanted{kMebibyte, 16, 0, 200};
  EXPECT_LT(shrink(wanted, {{8 * kMebibyte}}).thread_rings, 200U);
  EXPECT_EQ(shrink(wanted, {{8 * kMebibyte}, kNoLimit, false}).thread_rings, 200U);
}

TEST(RingBudget, ASessionsChannelsShareIt) {
  SessionConfig config = make_session({.name = "s"}, Home::below("/h"), 0).value();
  ASSERT_TRUE(ringtail::apply(config, request::EnableChannels{.channels = {"a", "b", "c"}}));
  ASSERT_TRUE(ringtail::apply(config, request::EnableChannels{"s", Domain::python, {"logs"}}));
  const Program program{.room = {.lacks_rseq = true}};
  std::uint64_t total = 0;
  for (std::size_t channel = 0; channel < config.channels.size(); ++channel) {
    total += mapped_size(geometry_for(config, channel, program), true);
  }
  EXPECT_LE(total, 512 * kMebibyte);
}

TEST(RoomOfAProcess, IsTheLowestLimitAboveItInEitherVersionOfCgroups) {
  const test::TempDirectory root;
  const auto write = [&](const std::string& path, const std::string& text) {
    ASSERT_TRUE(make_directories(root / path.substr(0, path.rfind('/'))));
    ASSERT_TRUE(replace_file(root / path, text));
  };
  const auto memory = [&] { return room_of(7, 0, false, root.path()).memory; };
  write("proc/7/cgroup", "0::/slice/job\n");
  write("sys/fs/cgroup/slice/job/memory.max", "max\n");
  EXPECT_GT(memory(), 64 * kMebibyte);
  write("sys/fs/cgroup/slice/memory.max", "9000\n");
  EXPECT_EQ(memory(), 9000U);
  write("sys/fs/cgroup/slice/job/memory.high", "8000\n");
  EXPECT_EQ(memory(), 8000U);
  write("proc/7/cgroup", "5:cpu:/\n4:memory:/unmounted/box\n0::/slice/job\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
  EXPECT_EQ(memory(), 7000U);

  write("proc/7/statm", "10 5 1\n");
  EXPECT_EQ(room_of(7, kMebibyte, false, root.path()).address_space,
            kMebibyte - 10 * static_cast<std::uint64_t>(::getpagesize()));
  EXPECT_EQ(room_of(7, 1, false, root.path()).address_space, 0U);
}

}  // namespace
}  // namespace ringtail::actors
