#include <gtest/gtest.h>

#include <atomic>

#include "actors/client/control_actor.hpp"
#include "actors/service/service_actor.hpp"
#include "tests/support/process.hpp"
#include "tests/support/temp_directory.hpp"

namespace ringtail::actors {
namespace {

/// The service, its two registries and the control actor.
constexpr std::uint64_t kServing = 4;
/// A session's own, its catalog's and its programs'.
constexpr std::uint64_t kOfSession = 3;

/// The service in this process, with a control actor in front of it.
class ServiceActors : public testing::Test {
 protected:
  struct Config : caf::actor_system_config {
    Config() { configure_quiet_scheduler(*this, 2); }
  };

  ~ServiceActors() override {
    stop(control);
    if (!shut_down) {
      EXPECT_TRUE(ask_and_wait(self, service, Shutdown{}));
    }
  }

  bool settles_at(std::uint64_t actors) {
    return test::eventually([&] { return running_actors(system) == actors; });
  }

  const test::TempDirectory directory;
  const Home home = Home::below(directory.path());
  Config config;
  caf::actor_system system{config};
  caf::scoped_actor self{system};
  const std::uint64_t before = running_actors(system);
  ServiceActor service = start_service(system, {home, std::make_shared<spdlog::logger>("silent")},
                                       claim_home(home).value())
                             .value();
  std::uint32_t uid = ::geteuid();
  ControlActor control = spawn_control_actor(system, [this](const Request& request) {
    caf::scoped_actor caller(system);
    return ask_and_wait(caller, service, Command{{.uid = uid}, request});
  });
  bool shut_down = false;
};

TEST_F(ServiceActors, EachSessionAndChannelIsAnActorThatEndsWithIt) {
  ASSERT_TRUE(ask_and_wait(self, control, request::CreateSession{{.name = "one"}}));
  ASSERT_TRUE(ask_and_wait(self, control, request::EnableChannels{"one", {}, {"a", "b"}}));
  EXPECT_TRUE(settles_at(before + kServing + kOfSession + 2));
  const Result<SessionStatus> last = ask_and_wait(self, control, request::DestroySession{"one"});
  EXPECT_EQ(last.value().channels.size(), 2U);
  EXPECT_TRUE(settles_at(before + kServing));
}

TEST_F(ServiceActors, AFailedCreateLeavesNoActorAndFreesTheName) {
  const request::CreateSession bad{{.name = "one", .output = "/proc/version/trace"}};
  EXPECT_FALSE(ask_and_wait(self, control, bad));
  EXPECT_TRUE(settles_at(before + kServing));
  EXPECT_TRUE(ask_and_wait(self, control, request::CreateSession{{.name = "one"}}));
}

TEST_F(ServiceActors, AnotherUserIsRefused) {
  uid = ::geteuid() + 1;
  EXPECT_EQ(ask_and_wait(self, control, request::CreateSession{}).error().code,
            ErrorCode::permission_denied);
}

TEST_F(ServiceActors, OneThatIsEndingForIdlenessTakesNoSession) {
  const Home other = Home::below(directory / "other");
  std::atomic<bool> is_idle = false;
  const ServiceActor ending = start_service(system,
                                            {.home = other,
                                             .log = std::make_shared<spdlog::logger>("silent"),
                                             .idle_time = std::chrono::milliseconds(1),
                                             .on_idle = [&] { is_idle = true; },
                                             .ends_when_idle = true},
                                            claim_home(other).value())
                                  .value();
  EXPECT_TRUE(test::eventually([&] { return is_idle.load(); }));
  EXPECT_FALSE(ask_and_wait(self, ending, Command{{.uid = uid}, request::CreateSession{}}));
  EXPECT_TRUE(ask_and_wait(self, ending, Shutdown{}));
}

TEST_F(ServiceActors, ShutdownLeavesNoActorBehind) {
  for (const char* name : {"one", "two"}) {
    ASSERT_TRUE(ask_and_wait(self, control, request::CreateSession{{.name = name}}));
    ASSERT_TRUE(ask_and_wait(self, control, request::EnableChannels{name, {}, {"a"}}));
  }
  shut_down = ask_and_wait(self, service, Shutdown{}).has_value();
  EXPECT_TRUE(settles_at(before + 1));
  EXPECT_TRUE(claim_home(home));
}

}  // namespace
}  // namespace ringtail::actors
