// What one user may take of root's daemon.

#include "apps/lib/client/connection.hpp"
#include "protocol/os/credentials.hpp"
#include "tests/e2e/service/machine.hpp"

namespace ringtail::test {
namespace {

using testing::HasSubstr;

/// One buffer with these takes 4 MiB and a little, however many CPUs there are.
const Arguments kFourMebibytes{"--buffer-ownership=process", "--buffer-allocation=per-thread",
                               "--thread-rings=16"};

TEST_F(Machine, ProgramsBeyondAUsersLimitWaitAndAreReported) {
  start_daemon({"--max-programs-per-user", "1"});
  const std::string trace = start_session(kRoot, "all");
  Process first = start_program(kCarol);
  Process second = start_program(kCarol);
  Process roots = start_program(kRoot);
  emit(second);
  emit(kBob, 10);
  emit(kRoot, 100);
  EXPECT_THAT(ok(kRoot, {"status"}),
              HasSubstr("turned away unrecorded: user 61003 may have at most 1 programs"));
  first.wait();
  ASSERT_TRUE(eventually([&] {
    return ok(kRoot, {"list", "-u"}).find("PID " + std::to_string(second.pid()) + ":") !=
           std::string::npos;
  }));
  ok(kRoot, {"stop"});
  ok(kRoot, {"start"});
  emit(second);
  ok(kRoot, {"stop"});
  EXPECT_EQ(event_count(trace), 111U);
}

TEST_F(Machine, ClientsAndSessionsAreLimitedForEachUser) {
  start_daemon({"--max-clients-per-user", "3", "--max-sessions-per-user", "1"});
  for (const User& user : {kAlice, kBob, kRoot}) {
    ok(user, {"create", "first", "--no-output"});
  }
  ok(kRoot, {"create", "second", "--no-output"});
  EXPECT_THAT(refused(kAlice, {"create", "second"}), HasSubstr("--max-sessions-per-user"));

  std::vector<DaemonConnection> idle;
  // An earlier command counts until the daemon has seen it go.
  ASSERT_TRUE(eventually([&] {
    const auto rights = ActingAs::user({kBob.uid, kBob.gid});
    DaemonConnection next = DaemonConnection::open({"/run/ringtail"}).value();
    if (rights && next.call(request::Ping{}).and_then(reply_to<request::Ping>)) {
      idle.push_back(std::move(next));
    }
    return idle.size() == 3;
  }));
  EXPECT_THAT(refused(kBob, {"list"}), HasSubstr("user 61002 may have at most 3 clients"));
  ok(kAlice, {"list"});
  idle.clear();
  EXPECT_TRUE(eventually([] { return start(kBob, {"ringtail", "list"}).wait().status == 0; }));
}

TEST_F(Machine, AnOwnersRingsAreLimitedAndGivenBack) {
  start_daemon({"--max-memory-per-owner", "6M"});
  const std::string trace = start_session(kAlice, "first", {}, kFourMebibytes);
  EXPECT_THAT(refused(kAlice, {"enable-channel", "large", "--subbuf-size=4M"}),
              HasSubstr("user 61001 may have at most 6291456 bytes of rings"));
  const std::string roots = start_session(kRoot, "free", {}, kFourMebibytes);
  Process held = start_program(kCarol);
  emit(held);
  emit(kCarol, 10);
  EXPECT_THAT(ok(kAlice, {"status"}), HasSubstr("--max-memory-per-owner"));
  held.wait();
  ok(kAlice, {"destroy"});
  ok(kRoot, {"destroy"});
  EXPECT_EQ(event_count(trace), 1U);
  EXPECT_EQ(event_count(roots), 11U);

  const std::string next = start_session(kAlice, "second", {}, kFourMebibytes);
  emit(kCarol, 10);
  ok(kAlice, {"destroy"});
  EXPECT_EQ(event_count(next), 10U);
}

TEST_F(Machine, OneUsersProgramsCannotFillRootsSession) {
  start_daemon({"--max-memory-per-traced-user", "6M"});
  const std::string trace = start_session(kRoot, "all", {}, kFourMebibytes);
  Process held = start_program(kCarol);
  emit(held);
  emit(kCarol, 10);
  emit(kBob, 100);
  EXPECT_THAT(ok(kRoot, {"status"}), HasSubstr("--max-memory-per-traced-user"));
  ok(kRoot, {"destroy"});
  EXPECT_EQ(event_count(trace), 101U);
}

TEST(Limits, ABadOneIsAUsageError) {
  const Tracing tracing;
  for (const char* flag : {"--max-programs-per-user=-1", "--max-memory-per-owner=1.5x"}) {
    const Finished finished = tracing.run_program({product_program("ringtaild"), flag});
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, HasSubstr(" is not a "));
  }
}

}  // namespace
}  // namespace ringtail::test
