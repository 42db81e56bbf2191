// What goes on while a command waits for a relay, and what happens when the relay has answered.

#include <poll.h>

#include <atomic>
#include <deque>
#include <thread>

#include "protocol/os/system.hpp"
#include "tests/e2e/remote/remote_test.hpp"

namespace ringtail::test {
namespace {

/// Stands in for a relay, and stores nothing. It takes one connection at a time.
class MockRelay {
 public:
  /// `slow` confirms a message a second, so that a sender neither finishes nor gives up.
  enum class Pace : std::uint8_t { fast, slow, silent };

  MockRelay() : listener_(port.listen()), thread_([this] { accept_all(); }) {}
  ~MockRelay() {
    ending_ = true;
    thread_.join();
  }

  ReservedPort port;
  std::atomic<Pace> pace = Pace::fast;
  std::atomic<int> greetings = 0;
  std::atomic<int> packets = 0;
  std::atomic<int> ends = 0;

 private:
  static bool has_input(int fd) {
    pollfd watched{fd, POLLIN};
    return ::poll(&watched, 1, 5) > 0;
  }

  void accept_all() {
    while (!ending_) {
      if (has_input(listener_)) {
        serve(UniqueFd(::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)));
      }
    }
  }

  void serve(const UniqueFd& peer) {
    stream::FrameDecoder input;
    input.allow_bodies();
    std::deque<stream::Message> answers;
    for (std::uint64_t last_answer = monotonic_ns(); !ending_;) {
      if (const auto frame = input.next().value()) {
        answers.push_back(note(*frame));
      } else if (!answers.empty() && is_time(answers.front(), last_answer)) {
        const std::string bytes = stream::encode_frame(0, answers.front());
        ::send(peer.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
        answers.pop_front();
        last_answer = monotonic_ns();
      } else if (has_input(peer.get())) {
        const std::span<char> space = input.space();
        const ssize_t count = ::recv(peer.get(), space.data(), space.size(), 0);
        if (count <= 0) {
          return;
        }
        input.add(static_cast<std::size_t>(count));
      }
    }
  }

  stream::Message note(const stream::Frame& frame) {
    packets += std::holds_alternative<stream::Packet>(frame.message) ? 1 : 0;
    ends += std::holds_alternative<stream::End>(frame.message) ? 1 : 0;
    if (std::holds_alternative<stream::Hello>(frame.message)) {
      ++greetings;
      return stream::Welcome{.directory = "mock"};
    }
    return stream::Receipt{frame.serial};
  }

  bool is_time(const stream::Message& answer, std::uint64_t last_answer) const {
    return pace == Pace::fast ||
           (pace == Pace::slow && (std::holds_alternative<stream::Welcome>(answer) ||
                                   monotonic_ns() > last_answer + 1'000'000'000));
  }

  int listener_;
  std::atomic<bool> ending_ = false;
  std::thread thread_;
};

class SlowRelay : public RemoteTest {
 protected:
  /// Leaves some 200 packets to be confirmed, which outlasts the limit of any wait here.
  void fall_behind(Arguments flags) {
    flags.insert(flags.end(), {"--set-url", mock_.port.url()});
    start_streaming(flags, {"--subbuf-size=4k", "--num-subbuf=512"});
    mock_.pace = MockRelay::Pace::slow;
    play({"count 100000"});
  }

  void expect_only_it_waits(Process& waiting) {
    Process tail =
        start_program({"sh", "-c", "exec \"$0\" tail 2>&1", product_program("ringtail")});
    EXPECT_THAT(tail.read_line().value_or(""), testing::StartsWith("Following session"));
    ok({"list", "s"});
    play({"count 5"});
    EXPECT_THAT(tail.read_line().value_or(""), HasSubstr("i = 0"));
    const Counts now = counts();
    EXPECT_EQ(now.recorded + now.buffered, 100'005U);
    EXPECT_FALSE(process_has_ended(waiting.pid()));
    expect_success_once_fast(waiting);
  }

  void expect_success_once_fast(Process& waiting) {
    mock_.pace = MockRelay::Pace::fast;
    const Finished finished = waiting.wait();
    EXPECT_EQ(finished.status, 0);
    EXPECT_THAT(finished.err, testing::Not(HasSubstr("relay")));
  }

  MockRelay mock_;
};

TEST_F(SlowRelay, HoldsUpNothingButTheSnapshot) {
  fall_behind({"--snapshot"});
  Process snapshot = start_ringtail({"snapshot", "record"});
  ASSERT_TRUE(eventually([&] { return mock_.packets > 0; }));
  expect_only_it_waits(snapshot);
}

TEST_F(SlowRelay, HoldsUpNothingButTheFlush) {
  fall_behind({});
  Process flush = start_ringtail({"regenerate", "metadata"});
  ASSERT_TRUE(eventually([&] {
    const std::string tasks = "/proc/" + std::to_string(daemon().pid()) + "/task/";
    return std::ranges::any_of(list_directory(tasks).value(), [&](const std::string& task) {
      return read_file(tasks + task + "/comm").value_or("") == "slow-output\n";
    });
  }));
  expect_only_it_waits(flush);
}

TEST_F(SlowRelay, LeavesTheStatusOfASessionThatIsBeingDestroyed) {
  fall_behind({});
  Process destroy = start_ringtail({"destroy"});
  ASSERT_TRUE(eventually([&] { return mock_.ends == 1; }));
  EXPECT_EQ(counts("s").recorded, 100'000U);
  expect_success_once_fast(destroy);
}

TEST_F(SlowRelay, HoldsUpNoProgramWhileItIsTried) {
  start_streaming({"--snapshot"});
  mock_.pace = MockRelay::Pace::silent;
  Process adding = start_ringtail({"snapshot", "add-output", mock_.port.url()});
  ASSERT_TRUE(eventually([&] { return mock_.greetings == 1; }));
  play({"count 5"});
  EXPECT_EQ(counts().buffered, 5U);
  expect_success_once_fast(adding);
}

class LateChunks : public RemoteTest {
 protected:
  void start_watched(const Arguments& flags) const {
    start_streaming(flags);
    ok({"add-trigger", "--condition", "session-rotation-completed", "s", "--action", "notify"});
  }

  std::string first_notification() const {
    return ok({"notifications", "--kept", "--count=1", "--timeout=60s"});
  }
};

TEST_F(LateChunks, AreAnnouncedWhenDestroyDeliversThem) {
  start_relay();
  start_watched({"--set-url", control_.url()});
  play({"count 4"});
  ok({"stop"});
  kill_relay();
  const std::string url = json({"rotate"}).at("chunk").at("path");
  start_relay();
  ok({"destroy"});
  EXPECT_THAT(first_notification(), HasSubstr(url));
  EXPECT_EQ(bare_events(stored() + url.substr(control_.url().size())), numbered(0, 4));
  EXPECT_EQ(files_named(stored(), "metadata").size(), 1U) << "the empty last chunk leaves nothing";
}

TEST_F(LateChunks, AreAnnouncedAfterStopHasGivenUpWaiting) {
  Process consumer({RINGTAIL_CONSUMER_EXAMPLE, path("socket"), path("copy")}, environment());
  ASSERT_EQ(consumer.read_line(), "listening");
  start_watched({"--consumer", path("socket")});
  consumer.signal(SIGSTOP);
  ASSERT_TRUE(eventually([&] { return process_is_stopped(consumer.pid()); }));
  play({"count 4"});
  ok({"rotate"});
  EXPECT_THAT(ringtail({"stop"}).err, HasSubstr("have not yet arrived"));
  EXPECT_EQ(json({"list-triggers"})["triggers"][0]["fired"], 0);
  consumer.signal(SIGCONT);
  EXPECT_THAT(first_notification(), HasSubstr("/archives/"));
}

TEST_F(LateChunks, KeepTheirUrlAndAreAnnouncedAcrossRestartsOfTheDaemon) {
  start_relay();
  start_watched({"--set-url", control_.url()});
  play({"count 4"});
  ok({"stop"});
  kill_relay();
  kill_daemon();
  start_daemon();
  const std::string url = json({"rotate"}).at("chunk").at("path");
  kill_daemon();
  start_daemon();
  start_relay();
  ok({"start"});
  EXPECT_THAT(first_notification(), HasSubstr(url));
  EXPECT_EQ(bare_events(stored() + url.substr(control_.url().size())), numbered(0, 4));
}

}  // namespace
}  // namespace ringtail::test
