#include "shm/tracer/registration_timeout.hpp"

#include <gtest/gtest.h>

namespace ringtail::test {
namespace {

TEST(RegistrationTimeout, IsAQuarterOfASecondExceptBelowRecord) {
  EXPECT_EQ(tracer::registration_timeout(nullptr, false).count(), 250);
  EXPECT_EQ(tracer::registration_timeout("soon", false).count(), 250);
  EXPECT_EQ(tracer::registration_timeout(nullptr, true).count(), 10'000);
}

TEST(RegistrationTimeout, IsWhatItIsTold) {
  EXPECT_EQ(tracer::registration_timeout("0", false).count(), 0);
  EXPECT_EQ(tracer::registration_timeout("20", true).count(), 20);
  EXPECT_EQ(tracer::registration_timeout("0.6s", false).count(), 600);
  EXPECT_TRUE(tracer::registration_timeout("-1", false) > std::chrono::days(300));
}

}  // namespace
}  // namespace ringtail::test
