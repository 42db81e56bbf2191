#include "tests/e2e/kernel/kernel_test.hpp"

namespace ringtail::test {
namespace {

TEST_F(Kernel, WhyMountsTracefsUnseenAndTellsWakersFromInterrupts) {
  stop_daemon();
  start_daemon_with({"unshare", "--mount", "--propagation", "private", "sh", "-c",
                     "umount -a -t tracefs,debugfs; exec \"$0\"", product_program("ringtaild")});
  const Lines events = bare_events(record({"--why"}, {"sh", "-c", "sleep 0.05 | cat"}));
  std::map<std::string, long> last_wakings;
  for (const std::string& line : events_called(events, "sched_waking")) {
    for (const char* name : {"sleep", "cat"}) {
      if (line.find("{ comm = \"" + std::string(name)) != std::string::npos) {
        last_wakings[name] = field_of(line, "in_interrupt");
      }
    }
  }
  EXPECT_EQ(last_wakings.at("cat"), 0);
  EXPECT_THAT(run({"cat", "/proc/" + std::to_string(daemon().pid()) + "/mounts"}).out,
              testing::Not(testing::HasSubstr("tracefs")));
}

}  // namespace
}  // namespace ringtail::test
