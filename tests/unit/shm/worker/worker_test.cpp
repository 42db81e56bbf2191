#include "shm/worker/worker.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>
#include <vector>

#include "protocol/os/system.hpp"
#include "shm/drain/doorbell_wait.hpp"
#include "tests/support/process.hpp"

namespace ringtail::worker {
namespace {

struct Lists {
  struct Append {
    using Reply = void;
    std::size_t list = 0;
    int number = 0;
  };
  Result<> handle(const Append& append) {
    lists.at(append.list).push_back(append.number);
    return {};
  }
  std::array<std::vector<int>, 3> lists;
};

TEST(Worker, RunsEachThreadsCommandsInOrderBeforeItEnds) {
  constexpr int kCommands = 2000;
  const auto model = std::make_shared<Lists>();
  {
    const Worker worker(Thread::start("test").value(), model);
    std::vector<std::jthread> posters;
    posters.reserve(model->lists.size());
    for (std::size_t list = 0; list < model->lists.size(); ++list) {
      posters.emplace_back([&worker, list] {
        for (int number = 0; number < kCommands; ++number) {
          worker.post(Lists::Append{list, number});
        }
      });
    }
  }
  for (const std::vector<int>& own : model->lists) {
    EXPECT_EQ(own.size(), kCommands);
    EXPECT_TRUE(std::ranges::is_sorted(own));
  }
}

TEST(Worker, RepliesWithAnErrorToACommandThatThrows) {
  struct Kept : ReplyTo {
    void take(AnyResult given) override { reply = given.as<void>(); }
    Result<> reply;
  };
  const auto kept = std::make_shared<Kept>();
  Worker(Thread::start("test").value(), std::make_shared<Lists>()).post(Lists::Append{3}, kept);
  EXPECT_FALSE(kept->reply);
}

/// Sleeps on a doorbell until the time that `work` gives.
struct OnDoorbell : Routine {
  explicit OnDoorbell(std::function<std::optional<std::uint64_t>()> given)
      : work(std::move(given)) {}
  void work_and_sleep(bool after_commands) override {
    doorbell.sleep({.deadline = work(), .may_poll = true, .after_commands = after_commands});
  }
  void wake() override { doorbell.ring(); }

  std::function<std::optional<std::uint64_t>()> work;
  drain::DoorbellWait doorbell = drain::DoorbellWait::create().value();
};

TEST(Worker, WakesWhenItsRoutineAsks) {
  std::atomic<int> runs = 0;
  const auto routine = std::make_shared<OnDoorbell>([&]() -> std::optional<std::uint64_t> {
    return ++runs < 5 ? std::optional(monotonic_ns() + 1000) : std::nullopt;
  });
  const auto thread = Thread::start("test", routine);
  EXPECT_TRUE(test::eventually([&] { return runs == 5; }));
}

TEST(Worker, AnswersEachRingOfTheDoorbellWhetherItPollsOrSleeps) {
  constexpr std::uint64_t kHourNs = 3'600'000'000'000;
  std::atomic<int> rung = 0;
  std::atomic<int> answered = 0;
  const auto routine = std::make_shared<OnDoorbell>([&] {
    answered = rung.load();
    return std::optional(monotonic_ns() + kHourNs);
  });
  const auto thread = Thread::start("test", routine);
  const auto memory =
      ring::Mapping::of(routine->doorbell.fd()->get(), ring::Doorbell::kFileSize).value();
  while (++rung < 40) {
    reinterpret_cast<ring::Doorbell*>(memory.data())->ring();
    ASSERT_TRUE(test::eventually([&] { return answered == rung; })) << rung;
    std::this_thread::sleep_for(std::chrono::milliseconds(rung % 10 == 0 ? 40 : 0));
  }
}

}  // namespace
}  // namespace ringtail::worker
