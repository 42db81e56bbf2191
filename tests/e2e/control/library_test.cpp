#include "protocol/base/file.hpp"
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

TEST(ControlLibrary, TheManualsExampleWorks) {
  const std::string source = read_file(RINGTAIL_SOURCE_DIR "/docs/examples/control.c").value();
  EXPECT_NE(read_file(RINGTAIL_SOURCE_DIR "/docs/control-api.md").value().find(source),
            std::string::npos);
  Tracing tracing;
  tracing.start_daemon();
  const Finished finished = tracing.run_program({"control_example", tracing.path("trace")});
  EXPECT_EQ(finished.out, "2 recorded, 0 lost\n") << finished.err;
  EXPECT_THAT(bare_events(tracing.path("trace")),
              ElementsAre("shop:order: { id = 3 }", "shop:order: { id = 4 }"));
}

/// Runs the manual's `sh` blocks as one script, with `scripted` standing in for the reader's
/// program.
TEST(Manual, TheRecordingExamplesWork) {
  std::string script = "set -e; cd \"$RINGTAIL_HOME\"\n";
  bool inside = false;
  for (const std::string& line :
       split_lines(read_file(RINGTAIL_SOURCE_DIR "/docs/recording.md").value())) {
    script += inside && line != "```" ? line + "\n" : "";
    inside = line == "```sh" || (inside && line != "```");
  }
  const Tracing tracing;
  ASSERT_TRUE(replace_file(tracing.path("app"),
                           "#!/bin/sh\nexec " + test_program("scripted") + " orders\n", 0755));
  const Finished finished =
      tracing.run_program({"sh", "-c", script}, {"PATH=" + product_program("") + ":/usr/bin:/bin"});
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(event_count(tracing.path("dear")), 2U);
  EXPECT_EQ(event_count(tracing.path("nightly")), 4U);
  EXPECT_EQ(event_count(tracing.path("incidents")), 4U);
  EXPECT_EQ(event_count(tracing.path("months/archives")), 4U);
}

}  // namespace
}  // namespace ringtail::test
