// Code that comes and goes, or is there twice.

#include "protocol/os/file.hpp"
#include "tests/faults/hazards/hazard.hpp"

namespace ringtail::test {
namespace {

std::string plugin_path() { return test_program("libhazard_plugin.so"); }

TEST_P(HazardOnRings, APluginIsLoadedAndUnloadedWhileSessionsToggle) {
  const int toggles = scaled(2, 100);
  start_recording();
  Process program = start_program({"hazard_program", "cycle=" + plugin_path()}, ring_environment_);
  for (int round = 0; round < toggles; ++round) {
    const std::string name = "toggled" + std::to_string(round);
    const std::string trace = start_session(name, "hazard:plugin", ring_flags_);
    ASSERT_TRUE(eventually([&] {
      const Counts so_far = session_status(name).channels.at(0).counts;
      return so_far.recorded + so_far.buffered > 0;
    }));
    ok({"stop", name});
    ok({"start", name});
    ok({"destroy", name});
    EXPECT_GT(event_count(trace), 0U);
  }
  const Finished finished = program.wait();
  expect_success(finished);
  expect_ticks(finish(), {{2, std::stoi(split_lines(finished.out).back())}});
  EXPECT_EQ(warnings(), "");
}

TEST_P(HazardOnRings, TwoCopiesOfAPluginAreOneEventTypeAndOutliveEachOther) {
  ASSERT_TRUE(replace_file(path("copy.so"), content_of(plugin_path()), 0700));
  const std::string trace = start_recording();
  run_steps({"plugin=" + plugin_path(), "plugin=" + path("copy.so"), "unload",
             "plugin=" + plugin_path(), "unload", "unload"});
  expect_ticks(finish(), {{2, 1 + 2 + 1 + 2 + 1}});
  const std::string metadata =
      content_of(trace + "/ust/uid/" + std::to_string(::getuid()) + "/64-bit/metadata");
  EXPECT_EQ(metadata.find("hazard:plugin"), metadata.rfind("hazard:plugin"));
}

TEST_P(HazardOnRings, TwoVersionsOfAnEventAreBothRecorded) {
  start_recording();
  Process first = start_steps({"ticks=1", "wait", "ticks=1"});
  expect_success(run_program({"hazard_other_version"}, ring_environment_));
  expect_success(first.wait());
  EXPECT_THAT(finish(),
              testing::ElementsAre("hazard:tick: { writer = 0, n = 0 }",
                                   R"(hazard:tick: { writer = "two", n = 0.5, more = 3 })",
                                   "hazard:tick: { writer = 0, n = 1 }"));
}

}  // namespace
}  // namespace ringtail::test
