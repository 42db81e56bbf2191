// Which of the machine's users a relay on loopback serves.

#include <netinet/in.h>

#include <csignal>

#include "protocol/messages/stream_frames.hpp"
#include "protocol/os/credentials.hpp"
#include "protocol/os/file.hpp"
#include "shm/sinks/relay/dial.hpp"
#include "tests/e2e/service/machine.hpp"

namespace ringtail::test {
namespace {

class RelayUsers : public Machine {
 protected:
  /// A connection on which `user` has said `bytes`.
  static UniqueFd say(const User& user, const std::string& host, std::uint16_t port,
                      const std::string& bytes) {
    const sinks::TcpAddress address = sinks::resolve(host, port).value().front();
    const ActingAs rights = ActingAs::user({user.uid, user.gid}).value();
    UniqueFd socket(::socket(address.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const timeval limit{kTimeout.count(), 0};
    ::setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    EXPECT_EQ(::connect(socket.get(), address.get(), address.size), 0);
    ::send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    return socket;
  }

  static std::string answer_on(const UniqueFd& socket) {
    std::string answer(1024, '\0');
    answer.resize(std::max<ssize_t>(::recv(socket.get(), answer.data(), answer.size(), 0), 0));
    return answer;
  }

  static std::string greeting_of(const User& user) {
    return stream::encode_frame(0,
                                stream::Hello{user.uid + 1, "host", std::to_string(user.uid), "0"});
  }

  static void expect_served(const User& user, bool is_served,
                            const std::string& host = "127.0.0.1") {
    SCOPED_TRACE(std::to_string(user.uid) + " at " + host);
    for (const std::uint16_t port : {5342, 5343}) {
      EXPECT_THAT(answer_on(say(user, host, port, greeting_of(user))),
                  testing::HasSubstr(is_served ? "host/" : "serves only its own user"));
    }
    // A viewer's first command, in big-endian words: its size, CONNECT, and version 2.4.
    std::string connect;
    for (const std::uint32_t word : {0, 20, 1, 0, 0, 0, 2, 4, 1}) {
      const std::uint32_t sent = htonl(word);
      connect.append(reinterpret_cast<const char*>(&sent), sizeof sent);
    }
    EXPECT_EQ(answer_on(say(user, host, 5344, connect)).empty(), !is_served);
  }

  const User relays{61010, 61010};
};

TEST_F(RelayUsers, AreItsOwnRootAndTheMembersOfTheGroup) {
  ASSERT_TRUE(
      replace_file("/etc/passwd", "alice:x:61001:61001::/:\nbob:x:61002:61000::/:\n", 0644));
  ASSERT_TRUE(replace_file("/etc/group", "tracing:x:61000:alice\n", 0644));
  make_directory(relays.home(), relays.uid, relays.gid, 0700);
  const Process relay = start_relay(relays);
  for (const User& user : {relays, kRoot, kAlice, kBob}) {
    expect_served(user, true);
  }
  expect_served(kCarol, false);
  EXPECT_EQ(list_directory(relays.home() + "/relay/host").value().size(), 4U);
}

TEST_F(RelayUsers, AreToldApartOverIpv6) {
  if (!read_file("/proc/self/net/tcp6")) {
    GTEST_SKIP() << "this kernel has no IPv6";
  }
  const Process first = start_relay(kAlice);
  const Process second =
      start_relay(kAlice, {"-C", "tcp://[::1]:5342", "-D", "tcp://[::1]:5343", "-L",
                           "tcp://[::1]:5344", "-o", kAlice.home() + "/second"});
  for (const char* host : {"::1", "::ffff:127.0.0.1"}) {
    expect_served(kAlice, true, host);
    expect_served(kCarol, false, host);
  }
}

TEST_F(RelayUsers, ASenderThatHasAlreadyHungUpIsNotTakenForRoot) {
  Process relay = start_relay(kRoot);
  relay.signal(SIGSTOP);
  say(kCarol, "127.0.0.1", 5342, greeting_of(kCarol));
  relay.signal(SIGCONT);
  expect_served(kRoot, true);
  relay.signal(SIGTERM);
  EXPECT_EQ(relay.wait().status, 0);
  EXPECT_THAT(list_directory(kRoot.home() + "/relay/host").value(), testing::ElementsAre("0-0"));
}

TEST_F(RelayUsers, ASessionOfRootsDaemonCountsAsItsOwner) {
  start_daemon();
  const Process relay = start_relay(kRoot, {"--group", "project"});
  ok(kAlice, {"create", "--set-url=net://127.0.0.1"});
  EXPECT_THAT(refused(kBob, {"create", "--set-url=net://127.0.0.1"}),
              testing::HasSubstr("and not user 61002"));
}

}  // namespace
}  // namespace ringtail::test
