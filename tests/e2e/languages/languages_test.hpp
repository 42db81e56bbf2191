#pragma once

#include <map>

#include "protocol/os/file.hpp"
#include "tests/e2e/agents/agents_test.hpp"
#include "tests/support/manual.hpp"

namespace ringtail::test {

inline const std::string kLanguagePrograms = RINGTAIL_SOURCE_DIR "/tests/e2e/languages/programs/";

class LanguageTest : public testing::Test, public Tracing {
 protected:
  void SetUp() override {
    if (kSanitized) {
      GTEST_SKIP() << kNotForSanitized;
    }
  }

  /// Runs `ringtail record` on `line`, which must succeed, into a new `trace_`.
  Finished record(Arguments line, const Environment& more = {}) const {
    std::filesystem::remove_all(trace_);
    line.insert(line.begin(), {"record", "--no-context", "-o", trace_});
    Finished finished = ringtail(line, more);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return finished;
  }

  /// With "_" for durations and the given fields.
  Lines events(Lines varying = {}) const {
    varying.emplace_back("duration_ns");
    return masked(bare_events(trace_), varying);
  }

  /// For each end of a span, in order, `field` of the beginning that its duration leads to.
  Lines ended_spans(const std::string& name, const std::string& field) const {
    std::map<std::uint64_t, std::string> begun;
    Lines ended;
    for (const std::string& line : event_lines(trace_, {"--clock-cycles"})) {
      const std::uint64_t time = std::stoull(line.substr(1));
      if (line.find(name + "_begin:") != std::string::npos) {
        begun[time] = values_of({line}, field).at(0);
      } else if (line.find(name + "_end:") != std::string::npos) {
        ended.push_back(begun[time - std::stoull(values_of({line}, "duration_ns").at(0))]);
      }
    }
    return ended;
  }

  const std::string trace_ = path("trace");
};

}  // namespace ringtail::test
