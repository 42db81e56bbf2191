// Programs that spoil their own rings.

#include "protocol/os/file.hpp"
#include "tests/faults/hazards/hazard.hpp"

namespace ringtail::test {
namespace {

std::string trace_of_process(const std::string& output, pid_t pid) {
  const std::string traces = output + "/ust/pid/";
  const std::vector<std::string> names = list_directory(traces).value();
  const auto found = std::ranges::find_if(names, [&](const std::string& name) {
    return name.starts_with("hazard_program-" + std::to_string(pid) + "-");
  });
  return found != names.end() ? traces + *found : "no trace of " + std::to_string(pid);
}

TEST_P(HazardOnRings, AProgramThatScribblesCostsOnlyItsOwnStreams) {
  const std::string trace =
      start_recording({"--buffers-pid", "--subbuf-size=4k", "--num-subbuf=8", "--thread-rings=8"});
  Process bystander = start_steps({"ticks=500", "wait", "ticks=500"});
  for (int seed = 0; seed < scaled(6, 300); ++seed) {
    run_steps(
        {"ticks=1000", step("scribble", seed), "ticks=5000", "threads=2", step("scribble", seed)});
  }
  expect_success(bystander.wait());
  ok({"stop"});
  EXPECT_THAT(warnings(), testing::HasSubstr("a program has damaged the ring"));
  expect_ticks(bare_events(trace_of_process(trace, bystander.pid())), {{0, 1000}});
  EXPECT_EQ(discarded_events(trace_of_process(trace, bystander.pid())), 0U);
  // Our reader skips what is damaged, and so still shows the bystander among the rest.
  EXPECT_THAT(ringtail({"view", trace}).out, testing::HasSubstr("{ writer = 0, n = 999 }"));
  ok({"destroy"});
}

TEST_P(HazardOnRings, ScribblingOnAUsersRingsIsReportedAndSparesLaterSessions) {
  start_session("spoilt", "hazard:*", ring_flags_);
  run_steps({"ticks=100", "scribble=2", "ticks=100"});
  start_recording();
  run_steps({"ticks=100"});
  expect_ticks(finish(), {{0, 100}});
  EXPECT_THAT(warnings("spoilt"), testing::HasSubstr("a program has damaged the ring"));
  EXPECT_THAT(warnings("spoilt"), testing::HasSubstr("another program has damaged its rings"));
  ok({"destroy", "spoilt"});
}

TEST_F(Hazard, RingsInMemoryCannotBeTruncated) {
  start_daemon();
  start_recording();
  Process program = start_steps({"ticks=10", "wait", "ticks=10"});
  const std::string descriptors = "/proc/" + std::to_string(daemon().pid()) + "/fd/";
  int tried = 0;
  for (const std::vector<std::string> names = list_directory(descriptors).value();
       const std::string& name : names) {
    const std::string link = descriptors + name;
    std::string target(64, '\0');
    if (::readlink(link.c_str(), target.data(), target.size()) > 0 &&
        target.starts_with("/memfd:ringtail-")) {
      EXPECT_EQ(::truncate(link.c_str(), 0) == 0 ? 0 : errno, EPERM) << target;
      tried += target.starts_with("/memfd:ringtail-rings") ? 1 : 0;
    }
  }
  EXPECT_EQ(tried, 1);
  expect_success(program.wait());
  expect_ticks(finish(), {{0, 20}});
}

TEST_P(HazardOnRings, TruncatingARingFileCostsOnlyItsStreams) {
  ok({"create", "hazard", "--output", path("hazard"), "--shm-path", path("rings")});
  ok(Arguments{"enable-channel", "small", "--buffers-pid", "--subbuf-size=64k", "--num-subbuf=2",
               "--thread-rings=2", "--switch-timer=0"} +
     ring_flags_);
  ok({"enable-event", "--channel=small", "hazard:*"});
  ok({"start"});
  // The first loses all, and the second only its records.
  const std::string rings = session_status().config.settings.shm_path + "/";
  std::vector<Process> victims;
  std::vector<std::string> cut;
  for (const off_t size : {0, 64 << 10}) {
    victims.push_back(start_steps({"writer=1", "ticks=100", "wait"}));
    for (const std::vector<std::string> names = list_directory(rings).value();
         const std::string& name : names) {
      if (name.starts_with("rings-") && std::ranges::count(cut, name) == 0) {
        ASSERT_EQ(::truncate((rings + name).c_str(), size), 0);
        cut.push_back(name);
      }
    }
  }
  ASSERT_EQ(cut.size(), 2U);
  run_steps({"ticks=100"});
  ok({"stop"});
  EXPECT_THAT(warnings(), testing::HasSubstr("a program has damaged the ring"));
  EXPECT_EQ(counts().recorded, 100U);
  expect_ticks(bare_events(path("hazard")), {{0, 100}});
  ok({"destroy"});
}

}  // namespace
}  // namespace ringtail::test
