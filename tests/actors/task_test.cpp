#include "actors/runtime/task.hpp"

#include <gtest/gtest.h>

#include <stdexcept>

namespace ringtail::actors {
namespace {

struct Holder {
  int number = 0;
  std::shared_ptr<int> held;
};

Task<int> number_after(Task<> wait, Holder holder) {
  RINGTAIL_CO_TRY(wait);
  co_return holder.number;
}

Task<> store_sum(Task<> wait, std::shared_ptr<int> sum) {
  RINGTAIL_CO_LET(first, number_after(wait, Holder{1, sum}));
  RINGTAIL_CO_LET(second, number_after(Result<>(), Holder{2, sum}));
  *sum = first + second;
  co_return {};
}

TEST(Task, GoesOnWhenItsPromiseIsKeptAndReleasesWhatItHeldOnce) {
  const auto sum = std::make_shared<int>(0);
  Promise<> promise;
  store_sum(promise.task(), sum);
  EXPECT_EQ(*sum, 0);
  promise.set();
  EXPECT_EQ(*sum, 3);
  EXPECT_EQ(sum.use_count(), 1);
}

TEST(Task, IsDroppedWithAllThatWaitForItWhenItsPromiseIs) {
  const auto sum = std::make_shared<int>(0);
  std::optional<Promise<>> promise(std::in_place);
  const Task<> never = promise->task();
  store_sum(never, sum);
  promise.reset();
  EXPECT_EQ(sum.use_count(), 1);
  store_sum(Promise<>().task(), sum);
  EXPECT_EQ(sum.use_count(), 1);
  EXPECT_EQ(*sum, 0);
}

Task<> throw_error() {
  throw std::runtime_error("no room");
  co_return {};
}

TEST(Task, TurnsAnExceptionIntoAnError) {
  EXPECT_EQ(throw_error().awaited().await_resume().error().message, "no room");
}

}  // namespace
}  // namespace ringtail::actors
