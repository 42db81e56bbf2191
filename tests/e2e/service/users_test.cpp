// Who controls root's daemon, what each user sees, and whose rights write the files.

#include <sys/stat.h>

#include <csignal>
#include <filesystem>

#include "protocol/os/file.hpp"
#include "protocol/os/unix_address.hpp"
#include "tests/e2e/service/machine.hpp"

namespace ringtail::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// The files that hold a process's rings.
std::vector<ino_t> ring_inodes(pid_t pid) {
  std::vector<ino_t> inodes;
  for (const std::string& line :
       split_lines(read_file("/proc/" + std::to_string(pid) + "/maps").value())) {
    if (ino_t inode = 0; line.find("ringtail-rings") != std::string::npos &&
                         std::sscanf(line.c_str(), "%*s %*s %*s %*s %ju", &inode) == 1) {
      inodes.push_back(inode);
    }
  }
  return inodes;
}

TEST_F(Machine, AMemberRecordsEveryUserToFilesOfTheirOwn) {
  start_daemon();
  EXPECT_THAT(ok(kAlice, {"create", "all"}), HasSubstr(kAlice.home() + "/ringtail-traces/all-"));
  ok(kAlice, {"enable-event", "core:*"});
  ok(kAlice, {"start"});
  emit(kRoot, 1);
  emit(kAlice, 20);
  emit(kCarol, 300);
  ok(kAlice, {"rotate"});
  emit(kBob, 4000);
  ok(kAlice, {"destroy"});
  EXPECT_EQ(event_count(kAlice.home() + "/ringtail-traces"), 4321U);
  expect_owned(kAlice.home() + "/ringtail-traces", kAlice);
  EXPECT_EQ(split_lines(ok(kAlice, {"view"})).size(), 4321U);
}

TEST_F(Machine, AMemberRunsRecord) {
  start_daemon();
  Process bystander = start_program(kCarol);
  ok(kBob, {"record", "--", "core_program", "flood", "0", "2", "50"});
  EXPECT_EQ(event_count(kBob.home() + "/ringtail-traces"), 100U);
  expect_owned(kBob.home() + "/ringtail-traces", kBob);
}

TEST_F(Machine, OnlyMembersOfTheChosenGroupAreServed) {
  start_daemon({"--group", "project"});
  ok(kAlice, {"create", "mine", "--no-output"});
  EXPECT_THAT(refused(kBob, {"--group", "tracing", "list"}),
              HasSubstr("only root and the members of group 'project' may control the daemon"));
  EXPECT_THAT(refused(kCarol, {"list"}), HasSubstr("no daemon is running"));

  // The daemon does not rely on the socket's mode, which an init system may have chosen.
  ASSERT_EQ(::chmod("/run/ringtail/control.sock", 0666), 0);
  EXPECT_THAT(refused(kBob, {"--group", "tracing", "destroy", "mine"}),
              HasSubstr("only root and the members of group 61100 may control this daemon"));

  const Finished unknown = start(kRoot, {"ringtaild", "--group", "tracers"}).wait();
  EXPECT_EQ(unknown.status, 1);
  EXPECT_THAT(unknown.err, HasSubstr("there is no group 'tracers'"));
}

TEST_F(Machine, UsersShareNamesAndLearnNothingOfEachOther) {
  start_daemon();
  const std::string before = refused(kBob, {"status", "nightly"});
  const std::string alices = start_session(kAlice, "nightly");
  EXPECT_EQ(refused(kBob, {"status", "nightly"}), before);
  EXPECT_THAT(refused(kBob, {"status", "nightlu"}), Not(HasSubstr("nightly")));
  EXPECT_THAT(refused(kAlice, {"status", "nightlu"}), HasSubstr("nightly"));
  EXPECT_THAT(refused(kBob, {"stop", "61001/nightly"}), HasSubstr("there is no session"));
  EXPECT_THAT(refused(kBob, {"create", "other", "--output", alices}),
              AllOf(HasSubstr("Permission denied"), Not(HasSubstr("already"))));
  EXPECT_EQ(ok(kBob, {"list"}), "There are no sessions.\n");
  EXPECT_THAT(ok(kRoot, {"status", "nightly"}), HasSubstr("[user 61001]: " + alices));
  EXPECT_THAT(ok(kRoot, {"--json", "list"}), HasSubstr("\"owner\":61001"));

  const std::string bobs = start_session(kBob, "nightly");
  EXPECT_THAT(ok(kRoot, {"list"}), AllOf(HasSubstr("61001/nightly"), HasSubstr("61002/nightly")));
  EXPECT_THAT(refused(kRoot, {"stop", "nightly"}),
              HasSubstr("say '61001/nightly' or '61002/nightly'"));
  emit(kCarol, 5);
  ok(kBob, {"destroy", "--all"});
  emit(kCarol, 5);
  ok(kRoot, {"destroy", "61001/nightly"});
  EXPECT_EQ(event_count(alices), 10U);
  EXPECT_EQ(event_count(bobs), 5U);
}

TEST_F(Machine, APathOrALinkGainsNothing) {
  start_daemon();
  // Open to root's group, which the daemon must have left too.
  const std::string closed = "/run/closed";
  make_directory(closed, 0, 0, 0775);
  const std::string link = kAlice.home() + "/link";
  std::filesystem::create_symlink(closed, link);
  ok(kAlice, {"create", "flight", "--snapshot", "--output", kAlice.home() + "/flight"});
  for (const std::string& path : {closed + "/new", link, link + "/new", "/proc/1/root" + closed}) {
    for (const Arguments& command : {Arguments{"create", "--output"},
                                     {"create", "--snapshot", "--output"},
                                     {"create", "--no-output", "--shm-path"},
                                     {"snapshot", "add-output"},
                                     {"snapshot", "record"}}) {
      EXPECT_THAT(refused(kAlice, command + Arguments{path}), HasSubstr("Permission denied"));
    }
  }

  // Directories that become links after they were checked.
  const std::string trace = start_session(kAlice, "moved", {"--shm-path", kAlice.home() + "/shm"});
  for (const std::string& checked :
       {trace, kAlice.home() + "/shm/" + list_directory(kAlice.home() + "/shm").value().at(0)}) {
    emit(kAlice, 5);
    std::filesystem::rename(checked, checked + ".old");
    std::filesystem::create_symlink(closed, checked);
  }
  ASSERT_TRUE(replace_file(closed + "/session", "kept"));
  ok(kAlice, {"enable-event", "--channel", "late", "core:*"});
  emit(kAlice, 5);
  EXPECT_THAT(ok(kAlice, {"status"}), HasSubstr("Permission denied"));
  ok(kAlice, {"destroy"});
  EXPECT_EQ(list_directory(closed).value(), Lines{"session"});
  EXPECT_EQ(read_file(closed + "/session").value(), "kept");
}

TEST_F(Machine, RootsSocketsAndKeysAreClosedToAMembersSession) {
  start_daemon();
  const std::string key = kRoot.home() + "/key.pem";
  ASSERT_TRUE(replace_file(key, "secret"));
  EXPECT_THAT(refused(kAlice, {"create", "--set-url=net://127.0.0.1", "--tls-cert", key,
                               "--tls-key", key, "--tls-ca", key}),
              HasSubstr("Permission denied"));

  const Result<UnixAddress> address = UnixAddress::of_path("/run/roots.sock");
  const UniqueFd listener(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  ASSERT_TRUE(::bind(listener.get(), address->get(), address->size()) == 0 &&
              ::chmod("/run/roots.sock", 0600) == 0 && ::listen(listener.get(), 1) == 0);
  EXPECT_THAT(refused(kAlice, {"create", "--consumer", "/run/roots.sock"}),
              HasSubstr("Permission denied"));
}

TEST_F(Machine, SupplementaryGroupsCountAndSnapshotsAreTheOwners) {
  start_daemon();
  make_directory("/run/project", 0, kProjectGroup, 0770);
  EXPECT_THAT(refused(kBob, {"create", "--output", "/run/project/bob"}),
              HasSubstr("Permission denied"));
  start_session(kAlice, "flight", {"--snapshot"});
  emit(kCarol, 7);
  // Root may ask, but the rights are still the owner's.
  ok(kRoot, {"snapshot", "record", "--session", "flight", "/run/project/alice"});
  EXPECT_EQ(event_count("/run/project/alice"), 7U);
  expect_owned("/run/project/alice", kAlice);
}

TEST_F(Machine, UsersShareNoRings) {
  start_daemon();
  const std::string trace = start_session(kAlice, "all");
  Process bobs = start_program(kBob);
  Process carols = start_program(kCarol);
  const std::vector<ino_t> carols_rings = ring_inodes(carols.pid());
  ASSERT_THAT(carols_rings, Not(IsEmpty()));
  EXPECT_THAT(ring_inodes(bobs.pid()),
              AllOf(Not(IsEmpty()), testing::Each(Not(testing::AnyOfArray(carols_rings)))));

  int rings = 0;
  for (const auto& held :
       std::filesystem::directory_iterator("/proc/" + std::to_string(daemon_->pid()) + "/fd")) {
    std::error_code closed;
    if (read_symlink(held, closed).string().find("ringtail-rings") != std::string::npos) {
      struct stat facts{};
      ASSERT_EQ(::stat(held.path().c_str(), &facts), 0);
      EXPECT_EQ(std::pair(facts.st_uid, facts.st_mode & 0777), std::pair(0U, 0600U));
      ++rings;
    }
  }
  EXPECT_EQ(rings, 2);
  emit(bobs);
  ok(kAlice, {"stop"});
  EXPECT_EQ(event_count(trace + "/ust/uid/61002"), 1U);
}

TEST_F(Machine, AMembersRingFilesHoldOnlyTheirOwnPrograms) {
  start_daemon();
  const std::string trace = start_session(kAlice, "kept", {"--shm-path", kAlice.home() + "/shm"});
  emit(kAlice, 3);
  emit(kRoot, 40);
  emit(kCarol, 500);
  expect_owned(kAlice.home() + "/shm", kAlice);
  EXPECT_THAT(ok(kAlice, {"status"}), HasSubstr("only its owner's programs are recorded"));
  ok(kAlice, {"destroy"});
  EXPECT_EQ(event_count(trace), 3U);
  EXPECT_THAT(list_directory(kAlice.home() + "/shm").value(), IsEmpty());
}

TEST_F(Machine, AMemberCannotFireRootsTriggerByTakingASessionsName) {
  start_daemon();
  for (const std::string& session :
       {std::string("nightly"), std::to_string(kAlice.uid) + "/nightly"}) {
    ok(kRoot, {"add-trigger", "--name", session == "nightly" ? "own" : "hers", "--condition",
               "session-rotation-completed", session, "--action", "notify"});
  }
  start_session(kAlice, "nightly");
  ok(kAlice, {"rotate"});
  EXPECT_THAT(ok(kRoot, {"remove-trigger", "hers", "--json"}), HasSubstr(R"("fired":1)"));
  EXPECT_THAT(ok(kRoot, {"remove-trigger", "own", "--json"}), HasSubstr(R"("fired":0)"));
}

TEST_F(Machine, ATriggerIsItsOwnersAndActsOnlyOnItsOwnersSessions) {
  start_daemon();
  const std::string snapshots = start_session(kAlice, "flight", {"--snapshot"});
  const Arguments add =
      Arguments{"add-trigger", "--name", "t", "--condition", "event-rule-matches"} +
      Arguments{"--action", "snapshot-session", "flight", "--action", "notify"};
  const Arguments of_alice{"--owner-uid", std::to_string(kAlice.uid)};
  EXPECT_THAT(refused(kBob, add + of_alice), HasSubstr("only root"));
  ok(kRoot, add + of_alice);
  EXPECT_EQ(ok(kBob, {"list-triggers"}), "There are no triggers.\n");
  EXPECT_THAT(refused(kBob, {"notifications", "t"}), HasSubstr("no trigger"));
  EXPECT_THAT(refused(kBob, {"remove-trigger", "t"}), HasSubstr("no trigger"));
  ok(kBob, add);
  emit(kCarol, 1);
  const Arguments first{"notifications", "--kept", "--count", "1", "--timeout", "60s"};
  EXPECT_THAT(ok(kAlice, first), HasSubstr(snapshots));
  EXPECT_EQ(ok(kBob, first).find(snapshots), std::string::npos);
  EXPECT_THAT(ok(kBob, {"list-triggers"}), HasSubstr("failure: there is no session 'flight'"));
  EXPECT_EQ(list_directory(snapshots).value().size(), 1U);
  expect_owned(snapshots, kAlice);
  ok(kRoot, Arguments{"remove-trigger", "t"} + of_alice);
  EXPECT_EQ(ok(kAlice, {"list-triggers"}), "There are no triggers.\n");
}

TEST_F(Machine, ARestoredSessionKeepsItsOwner) {
  start_daemon();
  const std::string trace = start_session(kAlice, "long");
  Process program = start_program(kCarol);
  emit(program);
  daemon_->signal(SIGKILL);
  daemon_->wait();
  start_daemon();
  emit(program);
  ASSERT_TRUE(eventually(
      [] { return ok(kAlice, {"status"}).find("Programs: 1 running") != std::string::npos; }));
  emit(kBob, 10);
  EXPECT_EQ(ok(kBob, {"list"}), "There are no sessions.\n");
  ok(kAlice, {"destroy", "long"});
  EXPECT_EQ(event_count(trace), 12U);
  expect_owned(trace, kAlice);
}

}  // namespace
}  // namespace ringtail::test
