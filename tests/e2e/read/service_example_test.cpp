// The demo's service times its own requests, and the trace must agree.

#include <gmock/gmock.h>

#include <fstream>

#include "tests/support/tracing.hpp"

namespace ringtail::test {
namespace {

class ServiceExample : public TracingTest {
 protected:
  static constexpr int kRequests = 1500;

  /// Gives the rows of `stats`, by name.
  std::map<std::string, nlohmann::json> record(Arguments flags, const char* pause_us) {
    const std::string service = RINGTAIL_BUILD_DIR "/examples/service";
    flags.insert(flags.begin(), {"record", "-o", path("trace")});
    flags.insert(flags.end(), {"--", service, std::to_string(kRequests), pause_us, path("own")});
    ok(flags);
    std::map<std::string, nlohmann::json> rows;
    const nlohmann::json stats = json({"stats", "--by", "number", "--top", "10000", path("trace")});
    for (const nlohmann::json& row : stats.at("spans")) {
      rows[row.at("name")] = row;
    }
    return rows;
  }

  void expect_own_timings(const nlohmann::json& requests) const {
    // The trace's clock follows the kernel's to within some microseconds.
    constexpr std::int64_t kClockError = 10'000;
    std::map<int, std::pair<std::int64_t, std::int64_t>> own;
    std::ifstream file(path("own"));
    for (int number = 0; file >> number;) {
      file >> own[number].first >> own[number].second;
    }
    EXPECT_EQ(requests.at("by").size(), requests.at("count"));
    for (const nlohmann::json& request : requests.at("by")) {
      const auto [least, most] = own.at(request.at("value"));
      EXPECT_GE(request.at("total_ns"), least - kClockError) << request;
      EXPECT_LE(request.at("total_ns"), most + kClockError) << request;
    }
  }
};

TEST_F(ServiceExample, EveryRequestIsAsLongAsItSaysItself) {
  auto rows = record({"-e", "web:*,store:*"}, "100");
  for (const char* span : {"web:request", "web:lookup", "store:get"}) {
    EXPECT_EQ(rows[span]["count"], kRequests) << span;
  }
  EXPECT_EQ(rows["web:request"]["piece_count"], 3 * kRequests);
  expect_own_timings(rows["web:request"]);
}

TEST_F(ServiceExample, SoAreThoseThatRemainAfterLoss) {
  auto rows = record({"--subbuf-size=4k", "--num-subbuf=8", "--read-timer=100ms"}, "500");
  EXPECT_THAT(rows["web:request"]["count"].get<int>(),
              testing::AllOf(testing::Gt(0), testing::Lt(kRequests)));
  expect_own_timings(rows["web:request"]);
}

}  // namespace
}  // namespace ringtail::test
