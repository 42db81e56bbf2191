// Root recovers what a user's files describe, with that user's rights.

#include <sys/stat.h>

#include <csignal>
#include <filesystem>

#include "protocol/os/file.hpp"
#include "tests/e2e/service/machine.hpp"

namespace ringtail::test {
namespace {

class RecoverRights : public Machine {
 protected:
  /// Leaves Alice's session with 100 events that are only in its ring files.
  void crash() {
    start_daemon();
    start_session(kAlice, "trace", {"--shm-path", rings}, {"--switch-timer=0", "--thread-rings=1"});
    emit(kAlice, 100);
    daemon_->signal(SIGKILL);
    daemon_->wait();
    daemon_.reset();
  }

  /// Puts `after` for `before`, which is as long, in the session's record.
  void edit_record(const std::string& before, const std::string& after) const {
    const std::string file = rings + "/" + list_directory(rings).value().at(0) + "/session";
    std::string record = read_file(file).value();
    record.replace(record.find(before), before.size(), after);
    ASSERT_TRUE(replace_file(file, record));
    ASSERT_EQ(::chown(file.c_str(), kAlice.uid, kAlice.gid), 0);
  }

  const std::string trace = kAlice.home() + "/trace";
  const std::string rings = kAlice.home() + "/rings";
};

TEST_F(RecoverRights, TheTraceAndACopyAreTheOwners) {
  crash();
  const std::string copy = kRoot.home() + "/only/roots";
  EXPECT_THAT(ok(kRoot, {"recover", rings, "-o", copy}),
              testing::HasSubstr("is in " + copy + "\n"));
  std::filesystem::rename(rings, kRoot.home() + "/kept");
  ok(kRoot, {"recover", kRoot.home() + "/kept"});
  ok(kRoot, {"recover", trace});
  for (const std::string& directory : {trace, copy}) {
    expect_owned(directory, kAlice);
    EXPECT_EQ(event_count(directory), 100U);
  }
}

TEST_F(RecoverRights, NothingIsWrittenWhereTheOwnerCouldNot) {
  crash();
  const std::string closed = kCarol.home() + "/trace";
  make_directory(closed, 0, 0, 0755);
  ASSERT_EQ(::chmod(kCarol.home().c_str(), 0755), 0);
  std::filesystem::create_directory_symlink(closed, kAlice.home() + "/link");
  refused(kRoot, {"recover", rings, "-o", kAlice.home() + "/link"});
  edit_record(trace, closed);
  EXPECT_THAT(refused(kRoot, {"recover", rings}), testing::HasSubstr("Permission denied"));
  EXPECT_TRUE(std::filesystem::is_empty(closed));
}

TEST_F(RecoverRights, MendingFollowsNoLinkThatTheOwnerCouldNot) {
  crash();
  ok(kAlice, {"recover", rings});
  const std::string index = trace + "/ust/uid/61001/64-bit/index";
  make_directory("/run/closed", 0, 0, 0755);
  std::filesystem::remove_all(index);
  std::filesystem::create_directory_symlink("/run/closed", index);
  ok(kRoot, {"recover", trace});
  EXPECT_TRUE(std::filesystem::is_empty("/run/closed"));
}

TEST_F(RecoverRights, AnotherUserOnlyCopiesAndOnlyIntoTheOutput) {
  crash();
  edit_record("small", "../up");
  ASSERT_EQ(run({"chmod", "-R", "a+rwX", kAlice.home()}).status, 0);
  EXPECT_THAT(refused(kCarol, {"recover", rings}), testing::HasSubstr("another user's"));
  EXPECT_THAT(refused(kCarol, {"recover", rings, "-o", kCarol.home() + "/copy"}),
              testing::HasSubstr("channel name '../up'"));
}

}  // namespace
}  // namespace ringtail::test
