// Where the kernel stops reporting without a count.

#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "protocol/os/file.hpp"
#include "tests/e2e/kernel/kernel_test.hpp"

namespace ringtail::test {
namespace {

/// With a copy of `kernel_program` that runs as another user.
class SetUserId : public Kernel {
 protected:
  void SetUp() override {
    Kernel::SetUp();
    if (IsSkipped()) {
      return;
    }
    std::filesystem::copy_file(test_program("kernel_program"), program_);
    struct statvfs disk{};
    if (::chown(program_.c_str(), 61003, 0) != 0 || ::chmod(program_.c_str(), 04750) != 0 ||
        ::statvfs(program_.c_str(), &disk) != 0 || (disk.f_flag & ST_NOSUID) != 0 ||
        ::prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 0) {
      GTEST_SKIP() << "no set-user-id program can be run here";
    }
  }

  /// A `kernel_program` that the session "s" tracks, and that can become the copy.
  Process tracked_program(const std::string& tracker) {
    Process program = start_program({"kernel_program"}, {"NEXT_PROGRAM=" + program_});
    step(program, "calls 0");
    create_for(program, tracker);
    ok({"enable-event", "-k", "--syscall", "lseek"});
    return program;
  }

  static void become_the_copy(Process& program) {
    program.write_line("exec 0");
    step(program, "calls 0");
  }

  const std::string program_ = path("privileged");
};

TEST_F(SetUserId, RecordNamesAProgramThatItCouldNotFollow) {
  const Finished recorded = ringtail({"record", "-o", path("trace"), "--syscall", "lseek", "sh",
                                      "-c", "/bin/true; \"$0\" calls 3; /bin/true", program_});
  EXPECT_EQ(recorded.status, 0);
  EXPECT_THAT(recorded.err, testing::ContainsRegex(
                                "let go of 'privileged' .pid [0-9]+. at its exec.*set-user-id"));
  EXPECT_THAT(recorded.err, testing::Not(testing::HasSubstr("'true'")));
  const Finished read = ringtail({"stats", path("trace")});
  EXPECT_THAT(read.out + read.err, testing::ContainsRegex("incomplete.*'privileged'"));
}

TEST_F(SetUserId, ItIsFollowedAgainWithWhatItStarts) {
  Process program = tracked_program("--descendants");
  ok({"start"});
  become_the_copy(program);
  ASSERT_TRUE(eventually([&] {
    return status("s").at("warnings").dump().find("for the first") != std::string::npos;
  }));
  for (const char* text : {"calls 2", "thread 2", "child 2"}) {
    step(program, text);
  }
  ok({"destroy"});
  EXPECT_EQ(call_numbers(path("s")), numbers_from(0, 6));
}

TEST_F(SetUserId, ItIsFoundWhenAStoppedSessionStarts) {
  Process program = tracked_program("--pid");
  become_the_copy(program);
  ok({"start"});
  step(program, "calls 3");
  ok({"destroy"});
  EXPECT_EQ(call_numbers(path("s")), numbers_from(0, 3));
}

TEST_F(Kernel, AShortLivedProcessOfAContainerNeverGetsTheDaemonsIds) {
  const std::string trace =
      record({"--syscall", "lseek"},
             {"unshare", "--pid", "--fork", test_program("kernel_program"), "calls", "1"});
  const Lines calls = events_called(bare_events(trace), "syscall_entry_lseek");
  ASSERT_FALSE(calls.empty());
  const auto call = std::ranges::find_if(calls, [](const std::string& line) {
    return line.find("fd = 4294967289") != std::string::npos;
  });
  ASSERT_NE(call, calls.end());
  EXPECT_THAT(field_of(*call, "vpid"), testing::AnyOf(1, -1));
  EXPECT_GT(field_of(*call, "pid"), 1);
}

TEST_F(Kernel, ACpuThatComesOnlineIsAttachedAndNamed) {
  // The daemon is shown a list of CPUs that lacks all but the first, and then the true one.
  const std::string online = "/sys/devices/system/cpu/online";
  const std::string all = read_file(online).value();
  std::ofstream(path("online")) << "0\n";
  if (all == "0\n" ||
      ::mount(path("online").c_str(), online.c_str(), nullptr, MS_BIND, nullptr) != 0) {
    GTEST_SKIP() << "the machine has one CPU, or its list of them cannot be covered";
  }
  Process program = start_program({"kernel_program"});
  ok({"create", "s", "-o", path("s")});
  ok({"enable-event", "-k", "--syscall", "lseek", "--filter",
      "$ctx.tid == " + std::to_string(program.pid())});
  ok({"start"});
  ASSERT_EQ(::umount2(online.c_str(), MNT_DETACH), 0);
  EXPECT_TRUE(eventually(
      [&] { return status("s").at("warnings").dump().find("come online") != std::string::npos; }));
  for (const char* cpu : {"0", "1"}) {
    run({"taskset", "-pc", cpu, std::to_string(program.pid())});
    step(program, "calls 2");
  }
  ok({"destroy"});
  EXPECT_EQ(call_numbers(path("s")), numbers_from(0, 4));
}

}  // namespace
}  // namespace ringtail::test
