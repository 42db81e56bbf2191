#include "tests/e2e/control/control_test.hpp"

namespace ringtail::test {
namespace {

TEST(ControlLibrary, DoesFromCWhatTheCommandLineDoes) {
  const Tracing tracing;
  const Finished finished = tracing.run_program({"control_program", tracing.path("")});
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(bare_events(tracing.path("regular")),
              ElementsAre(R"(test:count: { procname = "control_program" }, { i = 3 })",
                          R"(test:count: { procname = "control_program" }, { i = 4 })"));
  EXPECT_EQ(event_count(tracing.path("snapshots")), 10U);
  EXPECT_EQ(event_count(tracing.path("chunk")), 10U);
}

TEST(ControlLibrary, ExportsOnlyItsInterfaceAndNeedsNoCaf) {
  const Lines symbols = split_lines(run({"nm", "-D", "--defined-only", RINGTAIL_CTL_LIBRARY}).out);
  EXPECT_GT(symbols.size(), 30U);
  for (const std::string& symbol : symbols) {
    EXPECT_THAT(symbol, HasSubstr(" T ringtail_ctl_"));
  }
  EXPECT_EQ(run({"readelf", "-d", RINGTAIL_CTL_LIBRARY}).out.find("caf"), std::string::npos);
}

}  // namespace
}  // namespace ringtail::test
