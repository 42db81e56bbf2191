// Files follow the umask of whoever asked for them, not that of the daemon which writes them.

#include <sys/stat.h>

#include <filesystem>

#include "tests/e2e/service/machine.hpp"

namespace ringtail::test {
namespace {

class Umask : public Machine {
 protected:
  void TearDown() override {
    ::umask(before_);
    Machine::TearDown();
  }

  static void expect_modes(const std::string& directory, mode_t mask) {
    std::vector<std::string> paths{directory};
    std::size_t files = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
      paths.push_back(entry.path());
      files += entry.is_regular_file() ? 1 : 0;
    }
    EXPECT_GT(files, 0U) << directory;
    for (const std::string& path : paths) {
      struct stat facts{};
      ASSERT_EQ(::lstat(path.c_str(), &facts), 0);
      EXPECT_EQ(facts.st_mode & ALLPERMS, (S_ISDIR(facts.st_mode) ? 0750 : 0640) & ~mask) << path;
    }
  }

  const std::string home = kAlice.home();

 private:
  mode_t before_ = ::umask(022);
};

TEST_F(Umask, ASessionKeepsItsCreatorsThroughRotationAndARestart) {
  ::umask(027);
  start_daemon();
  ::umask(077);
  const std::string closed =
      start_session(kAlice, "closed", {}, {"--tracefile-size=1M", "--tracefile-count=2"});
  ::umask(002);
  const std::string open = start_session(kAlice, "open");
  emit(kCarol, 10);
  ok(kAlice, {"rotate", "closed"});
  ok(kAlice, {"stop", "open"});
  ok(kAlice, {"start", "open"});
  daemon_.reset();
  ::umask(077);
  start_daemon();
  emit(kBob, 10);
  ok(kAlice, {"destroy", "--all"});
  expect_modes(closed, 077);
  expect_modes(open, 002);
  EXPECT_EQ(event_count(open), 20U);
}

TEST_F(Umask, ASnapshotAlsoFollowsWhoeverAskedForIt) {
  start_daemon();
  start_session(kAlice, "usual", {"--snapshot"});
  emit(kAlice, 10);
  ok(kAlice, {"snapshot", "record"});
  expect_modes(home + "/usual", 022);
  ::umask(077);
  ok(kAlice, {"snapshot", "record", home + "/once"});
  ok(kAlice, {"snapshot", "add-output", "--name=added", home + "/added"});
  ok(kAlice, {"add-trigger", "--condition=event-rule-matches", "--type=user", "--name=core:flood",
              "--action=snapshot-session", "usual", "--path=" + home + "/fired"});
  ::umask(022);
  ok(kAlice, {"snapshot", "record", "--name=added"});
  emit(kAlice, 1);
  ok(kAlice, {"remove-trigger", "trigger0"});
  for (const char* name : {"/once", "/added", "/fired"}) {
    expect_modes(home + name, 077);
  }
}

TEST_F(Umask, SavingLoadingRecordingAndExportingFollowIt) {
  start_daemon();
  start_session(kAlice, "first");
  ::umask(077);
  ok(kAlice, {"save", "-o", home + "/all/saved"});
  ok(kAlice,
     {"load", "--force", "-i", home + "/all/saved", "--override-url", home + "/all/loaded"});
  ok(kAlice,
     {"record", "-o", home + "/all/recorded", "--", "core_program", "flood", "0", "1", "5"});
  ok(kAlice, {"destroy", "first"});
  ok(kAlice, {"export", "--format=perfetto", "-o", home + "/all/exported", home + "/all/recorded"});
  expect_modes(home + "/all", 077);
}

TEST_F(Umask, TheRelayAddsTheSendersToItsOwn) {
  start_daemon();
  const auto send = [](const std::string& path, const Arguments& flags, const Arguments& last) {
    ok(kAlice, Arguments{"create", "s", "--set-url=net://127.0.0.1/" + path} + flags);
    ok(kAlice, {"enable-event", "core:*"});
    ok(kAlice, {"start"});
    emit(kAlice, 10);
    ok(kAlice, last);
    ok(kAlice, {"destroy"});
  };
  const auto stored = [](const User& user, const std::string& path) {
    return std::filesystem::directory_iterator(user.home() + "/relay")->path() / path;
  };
  {
    const Process relay = start_relay(kRoot);
    send("open", {}, {"rotate"});
    ::umask(077);
    send("closed", {}, {"rotate"});
    send("snapshot", {"--snapshot"}, {"snapshot", "record"});
  }
  const Process relay = start_relay(kAlice);
  ::umask(0);
  send("careless", {}, {"rotate"});
  expect_modes(stored(kRoot, "open"), 022);
  expect_modes(stored(kRoot, "closed"), 077);
  expect_modes(stored(kRoot, "snapshot"), 077);
  expect_modes(stored(kAlice, "careless"), 077);
}

}  // namespace
}  // namespace ringtail::test
