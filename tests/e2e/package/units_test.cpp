// The commands in the systemd units.

#include <gtest/gtest.h>

#include "protocol/os/file.hpp"
#include "tests/support/manual.hpp"

namespace ringtail::test {
namespace {

/// The exit status of a socket unit's `ExecStartPre`, with the test's home for `run_directory`.
int check_before_binding(const Tracing& tracing, const std::string& unit,
                         const std::string& run_directory) {
  const std::string key = "ExecStartPre=";
  const std::string text = read_file(RINGTAIL_SOURCE_DIR "/packaging/systemd/" + unit).value();
  const std::string command = split_lines(text.substr(text.find(key))).at(0).substr(key.size());
  return run({"sh", "-c",
              substituted(substituted(command, "$$", "$"), run_directory,
                          tracing.home().run_directory)})
      .status;
}

TEST(SocketUnits, LeaveTheSocketsOfARunningDaemonAlone) {
  Tracing tracing;
  const auto expect_status = [&](int status) {
    for (const std::string unit : {"ringtaild.socket", "ringtaild-programs.socket"}) {
      EXPECT_EQ(check_before_binding(tracing, "system/" + unit, "/run/ringtail"), status) << unit;
      EXPECT_EQ(check_before_binding(tracing, "user/" + unit, "%h/.ringtail"), status) << unit;
    }
  };
  expect_status(0);
  tracing.start_daemon();
  expect_status(1);
  tracing.stop_daemon();
  expect_status(0);
}

}  // namespace
}  // namespace ringtail::test
