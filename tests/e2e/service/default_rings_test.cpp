// How much of a program the rings take when nobody has chosen their size.

#include <sys/mount.h>

#include <cinttypes>

#include "protocol/os/file.hpp"
#include "tests/e2e/service/machine.hpp"

namespace ringtail::test {
namespace {

class DefaultRings : public Machine {
 protected:
  static constexpr std::uint64_t kMiB = 1 << 20;

  static void pretend_cpus(const std::string& range) {
    ASSERT_TRUE(replace_file("/run/cpus", range + "\n", 0644));
    ASSERT_EQ(::mount("/run/cpus", "/sys/devices/system/cpu/possible", nullptr, MS_BIND, nullptr),
              0);
  }

  static std::string start_with(const std::string& name, const Arguments& channel_flags) {
    ok(kRoot, {"create", name, "--output", "/run/" + name});
    ok(kRoot, Arguments{"enable-channel", "channel0"} + channel_flags);
    ok(kRoot, {"enable-event", "core:*"});
    ok(kRoot, {"start"});
    return "/run/" + name;
  }

  static std::uint64_t rings_in(const std::string& maps) {
    std::uint64_t total = 0;
    for (const std::string& line : split_lines(maps)) {
      if (std::uint64_t begin = 0, end = 0;
          line.find("ringtail-rings") != std::string::npos &&
          std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64, &begin, &end) == 2) {
        total += end - begin;
      }
    }
    return total;
  }

  /// Runs a program that records one event, and gives the size of its rings.
  static std::uint64_t rings_of_program(const Arguments& wrapper = {}) {
    Process program = start_program(kRoot, wrapper);
    emit(program);
    return rings_in(read_file("/proc/" + std::to_string(program.pid()) + "/maps").value());
  }

  static auto between(std::uint64_t least_mib, std::uint64_t most_mib) {
    return testing::AllOf(testing::Ge(least_mib * kMiB), testing::Le(most_mib * kMiB));
  }

  const Arguments without_rseq{"env", "GLIBC_TUNABLES=glibc.pthread.rseq=0"};
};

TEST_F(DefaultRings, AreBoundedOnManyCpusAndWithoutRseq) {
  pretend_cpus("0-511");
  start_daemon();
  const std::string trace = start_with("usual", {});
  EXPECT_THAT(rings_of_program(), between(200, 512));
  EXPECT_THAT(rings_of_program(without_rseq), between(200, 512));
  ok(kRoot, {"destroy"});
  EXPECT_EQ(event_count(trace), 2U);

  start_with("threads", {"--buffer-allocation=per-thread"});
  EXPECT_THAT(rings_of_program(), between(200, 512));
  ok(kRoot, {"destroy"});

  Process record =
      start(kRoot, {"ringtail", "record", "--", "sh", "-c", "echo $$; exec core_program lines"});
  const std::string pid = record.read_line().value();
  ASSERT_EQ(record.read_line(), "0");
  EXPECT_THAT(rings_in(read_file("/proc/" + pid + "/maps").value()), between(200, 512));
  EXPECT_EQ(record.wait().status, 0);
}

TEST_F(DefaultRings, SizesThatWereAskedForStayAlsoThroughSaveAndLoad) {
  pretend_cpus("0-63");
  start_daemon();
  start_with("chosen", {"--subbuf-size=1M"});
  EXPECT_GE(rings_of_program(), 64 * 16 * kMiB);
  ok(kRoot, {"save"});
  ok(kRoot, {"load", "--force"});
  EXPECT_GE(rings_of_program(), 64 * 16 * kMiB);
}

TEST_F(DefaultRings, AProgramUnderALimitGetsSmallOnesBesideItsNeighbours) {
  if (kSanitized) {
    GTEST_SKIP() << "a sanitizer's shadow memory fits under no limit on the address space";
  }
  start_daemon();
  const std::string trace = start_with("mixed", {});
  const Arguments limited{"prlimit", "--as=" + std::to_string(512 * kMiB)};
  const std::uint64_t usual = rings_of_program();
  EXPECT_GT(usual, 64 * kMiB);
  EXPECT_THAT(rings_of_program(limited), between(1, 16));
  EXPECT_THAT(rings_of_program(without_rseq + limited), between(1, 16));
  EXPECT_EQ(rings_of_program(), usual);
  EXPECT_THAT(ok(kRoot, {"status"}), testing::HasSubstr("at most 16 x"));
  ok(kRoot, {"destroy"});
  EXPECT_EQ(event_count(trace), 4U);
}

TEST_F(DefaultRings, RecordWorksUnderALimitThatItsDaemonInherits) {
  if (kSanitized) {
    GTEST_SKIP() << "a sanitizer's shadow memory fits under no limit on the address space";
  }
  const Arguments limited{"prlimit", "--as=" + std::to_string(256 * kMiB)};
  daemon_.emplace(
      start(kRoot, limited + Arguments{"--stack=" + std::to_string(128 * kMiB), "ringtaild"}));
  ASSERT_TRUE(
      eventually([] { return start(kRoot, {"ringtail", "-n", "list"}).wait().status == 0; }));
  const Finished recorded =
      start(kRoot, limited + Arguments{"ringtail", "record", "-o", "/run/trace", "--",
                                       "core_program", "flood", "0", "2", "500"})
          .wait();
  EXPECT_EQ(recorded.status, 0) << recorded.err;
  EXPECT_EQ(event_count("/run/trace"), 1000U);
}

TEST_F(DefaultRings, FitInTheMemoryOfACgroup) {
  if (::mount("none", "/sys/fs/cgroup", "tmpfs", 0, nullptr) != 0) {
    GTEST_SKIP() << "this kernel has no cgroups";
  }
  ASSERT_TRUE(make_directories("/sys/fs/cgroup/memory"));
  for (const std::string file : {"memory.max", "memory/memory.limit_in_bytes"}) {
    ASSERT_TRUE(replace_file("/sys/fs/cgroup/" + file, std::to_string(64 * kMiB)));
  }
  start_daemon();
  const std::string trace = start_with("boxed", {"--buffer-allocation=per-thread"});
  EXPECT_THAT(rings_of_program(), between(1, 4));
  ok(kRoot, {"destroy"});
  EXPECT_EQ(event_count(trace), 1U);
}

}  // namespace
}  // namespace ringtail::test
