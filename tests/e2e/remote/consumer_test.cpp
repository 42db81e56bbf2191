#include <ringtail/consumer.h>

#include "tests/e2e/remote/remote_test.hpp"

namespace ringtail::test {
namespace {

class Consumers : public RemoteTest {
 protected:
  Process start_example(const std::string& directory = "copy") const {
    Process example({RINGTAIL_CONSUMER_EXAMPLE, socket(), path(directory)}, environment());
    EXPECT_EQ(example.read_line(), "listening");
    return example;
  }

  /// For session "s". Returns the error, or "".
  std::string register_consumer(const std::string& at) const {
    ::setenv("RINGTAIL_HOME", path("").c_str(), 1);
    ringtail_ctl_handle* handle = nullptr;
    EXPECT_EQ(ringtail_ctl_open("s", RINGTAIL_CTL_DOMAIN_USER, &handle), 0);
    const int result = ringtail_ctl_register_consumer(handle, at.c_str());
    ringtail_ctl_close(handle);
    return result == 0 ? "" : ringtail_ctl_last_error();
  }

  std::string socket() const { return path("consumer.sock"); }
};

TEST_F(Consumers, TheExampleStoresAWholeTrace) {
  Process example = start_example();
  ok({"create", "s"});
  const std::string unused = status().at("output");
  ok({"enable-event", "test:*"});
  Process program = waiting_program();
  EXPECT_THAT(register_consumer(path("nobody")), HasSubstr("cannot use the consumer"));
  EXPECT_EQ(status().at("output"), unused);
  ASSERT_EQ(register_consumer(socket()), "");
  EXPECT_FALSE(std::filesystem::exists(unused));
  ok({"start"});
  order(program, "count 1000");
  ok({"stop"});
  expect_one_line(ringtail({"register-consumer", socket()}), 1, "has been started");
  EXPECT_EQ(finish("s").recorded, 1000U);
  const Finished finished = example.wait();
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(finished.out, "1000 events\n");
  EXPECT_EQ(bare_events(path("copy")), numbered(0, 1000));
}

TEST_F(Consumers, ADeadOneMeansCountedLossAndItsSuccessorGetsTheRest) {
  Process first = start_example();
  start_streaming({"--consumer", socket()});
  Process program = waiting_program();
  order(program, "count 5");
  ok({"stop"});
  first.signal(SIGKILL);
  first.wait();
  ok({"start"});
  order(program, "count 6");
  Process second = start_example("second");
  ok({"stop"});
  ASSERT_TRUE(eventually([&] { return status().at("warnings").empty(); }));
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(path("second")); }));
  second.signal(SIGKILL);
  second.wait();
  ok({"start"});
  order(program, "count 7");
  const Counts last = finish("s");
  EXPECT_EQ(last.recorded, 11U);
  EXPECT_EQ(last.lost.output_failed, 7U);
}

TEST_F(Consumers, ASlowOneGetsExactlyWhatCountsAsRecorded) {
  ::setenv("RINGTAIL_HOME", path("").c_str(), 1);
  ringtail_ctl_consumer* consumer = nullptr;
  ASSERT_EQ(ringtail_ctl_consumer_listen(socket().c_str(), &consumer), 0);
  ringtail_ctl_consumer* rival = nullptr;
  EXPECT_LT(ringtail_ctl_consumer_listen(socket().c_str(), &rival), 0);
  const std::string url = "unix://" + socket();
  const ringtail_ctl_session_settings settings{
      .size = sizeof settings, .name = "s", .output = url.c_str()};
  ASSERT_EQ(ringtail_ctl_create(&settings, nullptr), 0) << ringtail_ctl_last_error();
  ok({"enable-channel", "-s", "s", "c", "--subbuf-size", "4k", "--num-subbuf", "512"});
  ok({"enable-event", "-s", "s", "-c", "c", "test:*"});
  ok({"start", "s"});
  play({"count 100000"});

  std::uint64_t received = 0;
  const auto take = [&](int timeout_ms) {
    ringtail_ctl_delivery delivery{.size = sizeof delivery};
    const int taken = ringtail_ctl_consumer_next(consumer, timeout_ms, &delivery);
    received += delivery.events;
    return taken;
  };
  while (received < 2000) {
    ASSERT_EQ(take(60'000), 1);
  }
  EXPECT_THAT(ringtail({"stop", "s"}).err, HasSubstr("is not keeping up"));
  const Counts last = finish("s");
  while (take(0) == 1) {
  }
  ringtail_ctl_consumer_close(consumer);
  EXPECT_EQ(last.recorded, received);
  EXPECT_EQ(last.lost.output_failed, 100'000 - received);
  EXPECT_FALSE(std::filesystem::exists(socket()));
}

TEST_F(Consumers, AnEmptyLastChunkIsNoClear) {
  ringtail_ctl_consumer* consumer = nullptr;
  ASSERT_EQ(ringtail_ctl_consumer_listen(socket().c_str(), &consumer), 0);
  start_streaming({"--consumer", socket()});
  play({"count 3"});
  ok({"rotate"});
  Process destroy = start_ringtail({"destroy"});
  ringtail_ctl_delivery delivery{.size = sizeof delivery};
  while (ringtail_ctl_consumer_next(consumer, 60'000, &delivery) == 1 &&
         delivery.kind != RINGTAIL_CTL_SESSION_END && delivery.kind != RINGTAIL_CTL_CLEARED) {
  }
  EXPECT_EQ(delivery.kind, RINGTAIL_CTL_SESSION_END);
  ringtail_ctl_consumer_close(consumer);
  EXPECT_EQ(destroy.wait().status, 0);
}

}  // namespace
}  // namespace ringtail::test
