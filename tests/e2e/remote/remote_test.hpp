#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <csignal>

#include "protocol/messages/stream_frames.hpp"
#include "protocol/os/file.hpp"
#include "tests/e2e/control/control_test.hpp"
#include "tests/support/reserved_port.hpp"

namespace ringtail::test {

/// Speaks the streaming protocol to a relay, message by message.
class RawSender {
 public:
  explicit RawSender(ReservedPort& port)
      : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const timeval limit{kTimeout.count(), 0};
    ::setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    EXPECT_EQ(::connect(socket_.get(), port.address(), sizeof(sockaddr_in)), 0);
  }

  /// The relay's reason if it refuses the bytes, and "" if it takes them.
  std::string say_bytes(const std::string& bytes) {
    ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    while (true) {
      if (const auto frame = answers_.next().value()) {
        const auto* refusal = std::get_if<stream::Refusal>(&frame->message);
        return refusal != nullptr ? refusal->error.message : "";
      }
      const std::span<char> space = answers_.space();
      const ssize_t count = ::recv(socket_.get(), space.data(), space.size(), 0);
      if (count <= 0) {
        return "no answer";
      }
      answers_.add(static_cast<std::size_t>(count));
    }
  }

  std::string say(const stream::Message& message, const std::string& body = "") {
    return say_bytes(stream::encode_frame(++serial, message, body));
  }

  std::uint64_t serial = 0;

 private:
  UniqueFd socket_;
  stream::FrameDecoder answers_;
};

class RemoteTest : public ScriptedTest {
 protected:
  void TearDown() override {
    if (relay_) {
      relay_->signal(SIGCONT);
      relay_->signal(SIGTERM);
      const Finished finished = relay_->wait();
      EXPECT_EQ(finished.status, 0) << finished.err;
    }
  }

  Arguments relay_command(const Arguments& flags) const {
    Arguments command{product_program("ringtail-relayd"),
                      "-o",
                      stored(),
                      "-C",
                      control_.url("tcp"),
                      "-L",
                      live_.url("tcp")};
    command.insert(command.end(), flags.begin(), flags.end());
    return command;
  }

  void start_relay(const Arguments& flags = {}) { start_relay_with(relay_command(flags)); }

  void start_relay_with(const Arguments& command) {
    relay_.emplace(command, environment());
    ASSERT_THAT(relay_->read_line().value_or(""), HasSubstr("Listening for senders"));
  }

  void kill_relay() {
    relay_->signal(SIGKILL);
    relay_->wait();
    relay_.reset();
  }

  std::string stored() const { return path("relay"); }

  static std::string host() {
    std::array<char, 256> name{};
    ::gethostname(name.data(), name.size() - 1);
    return name.data();
  }

  /// Creates session "s" with `flags`, and starts it with every event enabled.
  void start_streaming(Arguments flags, Arguments channel_flags = {}) const {
    flags.insert(flags.begin(), {"create", "s"});
    ok(flags);
    channel_flags.insert(channel_flags.begin(), {"enable-channel", "c"});
    ok(channel_flags);
    ok({"enable-event", "-c", "c", "test:*,shop:*,plugin:*"});
    ok({"start"});
  }

  ReservedPort control_;
  ReservedPort live_;
  std::optional<Process> relay_;
};

}  // namespace ringtail::test
