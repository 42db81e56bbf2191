#include <gmock/gmock.h>
#include <sched.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <ringtail/service.hpp>

#include "protocol/os/file.hpp"
#include "tests/support/tracing.hpp"

namespace ringtail::service {
namespace {

using actors::ask_and_wait;

struct HostsOwnMessage {
  using Reply = int;
};
static_assert(!caf::allowed_unsafe_message_type<HostsOwnMessage>::value);

/// All of the process's state that a library could be tempted to change.
std::string process_state() {
  std::string state = spdlog::get("ringtail") ? "logger" : "";
  for (const std::string& line : test::split_lines(read_file("/proc/thread-self/status").value())) {
    for (const char* key : {"SigBlk", "SigIgn", "SigCgt", "Umask"}) {
      state += line.starts_with(key) ? line : "";
    }
  }
  return state + read_file("/proc/self/limits").value();
}

class Embedding : public testing::Test {
 protected:
  Service spawn_in(const test::Tracing& home, Options options = {}) {
    options.home = home.path("");
    return Service::spawn(system, options).value();
  }

  void start_session(const Service& service, const std::string& output) {
    const Handle& handle = service.handle();
    ASSERT_TRUE(ask_and_wait(self, handle, request::CreateSession{{"s", {}, output}}));
    ASSERT_TRUE(ask_and_wait(self, handle, request::EnableRules{.session = "s", .rules = {{}}}));
    ASSERT_TRUE(ask_and_wait(self, handle, request::Start{"s"}));
  }

  const test::Tracing first;
  const test::Tracing second;
  caf::actor_system_config config;
  caf::actor_system system{config};
  caf::scoped_actor self{system};
  const std::uint64_t hosts_actors = actors::running_actors(system);
};

TEST_F(Embedding, TwoServicesKeepApartAndLeaveNoActorBehind) {
  {
    Service one = spawn_in(first);
    const Service two = spawn_in(second);
    EXPECT_EQ(Service::spawn(system, {first.path("")}).error().code, ErrorCode::already_exists);
    start_session(one, first.path("trace"));
    start_session(two, second.path("trace"));
    first.run_program({"scripted", "count 3"});
    second.run_program({"scripted", "count 5"});
    EXPECT_THAT(second.ok({"list"}), testing::HasSubstr(second.path("trace")));

    one.shut_down();
    EXPECT_EQ(test::event_count(first.path("trace")), 3U);
    EXPECT_FALSE(ask_and_wait(self, one.handle(), request::Ping{}));
    const Service again = spawn_in(first);
    again.subscribe(self);
  }
  EXPECT_TRUE(test::eventually([&] { return actors::running_actors(system) == hosts_actors; }));
  EXPECT_EQ(test::event_count(second.path("trace")), 5U);
}

TEST_F(Embedding, TheHostsSignalsLimitsAndLoggerAreLeftAlone) {
  const std::string before = process_state();
  std::string log;
  Service service = spawn_in(first, {.log = [&](Severity, std::string_view line) { log += line; }});
  start_session(service, first.path("trace"));
  first.run_program({"scripted", "count 1"});
  EXPECT_EQ(process_state(), before);

  std::set<std::string> own_threads;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    const std::string name = read_file(task.path() / "comm").value_or("");
    if (name == "poller\n" || name == "drain\n" || name == "store\n") {
      const std::string status = read_file(task.path() / "status").value();
      const auto blocked = std::stoull(status.substr(status.find("SigBlk:") + 7), nullptr, 16);
      for (const int signal : {SIGINT, SIGTERM, SIGCHLD, SIGPIPE, SIGXFSZ, SIGUSR1}) {
        EXPECT_NE(blocked >> (signal - 1) & 1, 0U) << name << signal;
      }
      own_threads.insert(name);
    }
  }
  EXPECT_EQ(own_threads.size(), 3U);
  service.shut_down();
  EXPECT_THAT(log, testing::HasSubstr("session 's' is open"));
}

TEST_F(Embedding, AClientThatHangsUpAndAFileSizeLimitDoNotEndTheHost) {
  Service service = spawn_in(first);
  first.ok({"add-trigger", "--condition", "event-rule-matches", "--action", "notify"});
  test::Process waiter = first.start_ringtail({"notifications", "--kept"});
  first.run_program({"scripted", "count 1"});
  ASSERT_TRUE(waiter.read_line());
  waiter.signal(SIGKILL);
  waiter.wait();
  start_session(service, first.path("trace"));
  test::Process program = first.start_program({"scripted"});
  program.write_line("count 1");
  ASSERT_EQ(program.read_line(), "ok");

  rlimit before{};
  ::getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{64 << 10, before.rlim_max};
  ::setrlimit(RLIMIT_FSIZE, &small);
  program.write_line("count 20000");
  program.read_line();
  const auto stopped = ask_and_wait(self, service.handle(), request::Stop{"s"});
  ::setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_GT(stopped.value().channels.at(0).counts.lost.output_failed, 0U);
  service.shut_down();
}

TEST_F(Embedding, RingsInFilesNeedTheHostsHandler) {
  const request::CreateSession create{{.name = "s", .shm_path = first.path("rings")}};
  Service unguarded = spawn_in(first);
  EXPECT_EQ(ask_and_wait(self, unguarded.handle(), create).error().code, ErrorCode::unsupported);
  unguarded.shut_down();

  static std::atomic<int> repairs;
  struct sigaction handler{};
  struct sigaction before{};
  handler.sa_flags = SA_SIGINFO;
  handler.sa_sigaction = [](int, siginfo_t* fault, void*) {
    repair_bus_error(fault->si_addr) ? void(++repairs) : std::abort();
  };
  ::sigaction(SIGBUS, &handler, &before);
  Service guarded = spawn_in(first, {.handles_bus_errors = true});
  ASSERT_TRUE(ask_and_wait(self, guarded.handle(), create));
  first.ok({"enable-event", "-s", "s", "-a"});
  first.ok({"start", "s"});
  first.run_program({"scripted", "count 3"});
  for (const auto& file : std::filesystem::recursive_directory_iterator(first.path("rings"))) {
    if (file.path().filename().string().starts_with("rings-")) {
      std::filesystem::resize_file(file, 0);
    }
  }
  guarded.shut_down();
  ::sigaction(SIGBUS, &before, nullptr);
  EXPECT_GT(repairs, 0);
}

TEST_F(Embedding, ABusySubscriberGetsOneMessageAtATimeAndTheCountOfTheRest) {
  Service service = spawn_in(first);
  ASSERT_TRUE(
      ask_and_wait(self, service.handle(),
                   request::AddTrigger{{.condition = {.captures = {"i"}}, .actions = {{}}}}));
  const caf::scoped_actor subscriber(system);
  service.subscribe(subscriber);
  for (int burst = 0; burst < 4; ++burst) {
    // On one CPU, so that the events are numbered in the order of their fields.
    first.run_program({"taskset", "-c", std::to_string(::sched_getcpu()),
                       test::test_program("scripted"), "count 1000"});
    first.ok({"list-triggers"});
  }
  std::uint64_t seen = 0;
  std::uint64_t dropped = 0;
  for (int messages = 0; messages < 2; ++messages) {
    subscriber->receive([&](const News& news) {
      seen += news.notifications.size();
      dropped += news.dropped;
      const Notification& last = news.notifications.back();
      EXPECT_EQ(last.captures.at(0).numbers.at(0), (last.firing - 1) % 1000);
    });
  }
  EXPECT_EQ(seen + dropped, 4000U);
  EXPECT_GT(dropped, 0U);
  service.shut_down();
}

}  // namespace
}  // namespace ringtail::service
