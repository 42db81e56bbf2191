#include "shm/drain/worker.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <vector>

#include "protocol/os/system.hpp"
#include "shm/ring/doorbell.hpp"
#include "shm/ring/shared_memory.hpp"
#include "tests/support/process.hpp"

namespace ringtail::drain {
namespace {

TEST(Worker, RunsEachThreadsJobsInOrderBeforeItEnds) {
  constexpr int kJobs = 2000;
  std::array<std::vector<int>, 3> done;
  {
    const std::shared_ptr<Worker> worker = Worker::start("test").value();
    std::vector<std::jthread> posters;
    posters.reserve(done.size());
    for (std::vector<int>& own : done) {
      posters.emplace_back([&] {
        for (int job = 0; job < kJobs; ++job) {
          worker->post([&own, job] { own.push_back(job); });
        }
      });
    }
  }
  for (const std::vector<int>& own : done) {
    EXPECT_EQ(own.size(), kJobs);
    EXPECT_TRUE(std::ranges::is_sorted(own));
  }
}

TEST(Worker, WakesWhenItsRoutineAsks) {
  std::atomic<int> runs = 0;
  const auto worker = Worker::start("test", [&]() -> std::optional<std::uint64_t> {
    return ++runs < 5 ? std::optional(monotonic_ns() + 1000) : std::nullopt;
  });
  EXPECT_TRUE(test::eventually([&] { return runs == 5; }));
}

TEST(Worker, AnswersEachRingOfPatientWritersWhetherItPollsOrSleeps) {
  constexpr std::uint64_t kHourNs = 3'600'000'000'000;
  std::atomic<int> rung = 0;
  std::atomic<int> answered = 0;
  const auto routine = [&] {
    answered = rung.load();
    return std::optional(monotonic_ns() + kHourNs);
  };
  const auto worker = Worker::start("test", routine, [] { return true; }).value();
  const auto memory =
      ring::Mapping::of(worker->doorbell()->get(), ring::Doorbell::kFileSize).value();
  while (++rung < 40) {
    reinterpret_cast<ring::Doorbell*>(memory.data())->ring();
    ASSERT_TRUE(test::eventually([&] { return answered == rung; })) << rung;
    std::this_thread::sleep_for(std::chrono::milliseconds(rung % 10 == 0 ? 40 : 0));
  }
}

}  // namespace
}  // namespace ringtail::drain
