#include <spdlog/sinks/base_sink.h>
#include <sys/resource.h>
#include <ringtail/service.hpp>

#include <filesystem>
#include <future>

#include "actors/client/request_route.hpp"
#include "actors/service/service_actor.hpp"
#include "shm/drain/truncation_guard.hpp"

namespace ringtail::service {
namespace {

using actors::Weak;

class HostLog : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit HostLog(decltype(Options::log) write) : write_(std::move(write)) {}

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    const int above_debug = std::min(message.level, spdlog::level::err) - spdlog::level::debug;
    write_(static_cast<Severity>(above_debug), {message.payload.data(), message.payload.size()});
  }
  void flush_() override {}

  decltype(Options::log) write_;
};

/// It is in no registry, so the host's own use of spdlog neither sees nor changes it.
std::shared_ptr<spdlog::logger> logger_for(const Options& options) {
  auto log = std::make_shared<spdlog::logger>("ringtail");
  if (options.log) {
    log->sinks().push_back(std::make_shared<HostLog>(options.log));
    log->set_level(spdlog::level::debug);
  }
  log->set_error_handler([](const std::string&) {});
  return log;
}

Result<Home> home_for(const Options& options) {
  std::error_code error;
  if (options.home.empty()) {
    return Home::current();
  }
  const std::string directory = std::filesystem::absolute(options.home, error);
  return error ? Result<Home>(fail_errno("cannot find " + quote(options.home), error.value()))
               : Home::below(directory);
}

/// The service's own threads block SIGXFSZ, but the host's make the pid file and the doorbells.
Result<> check_file_size_limit() {
  constexpr rlim_t kLeast = 64 << 10;
  if (rlimit limit{}; ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < kLeast) {
    return fail(ErrorCode::limit_exceeded, "the limit on file sizes is under 64 KiB");
  }
  return {};
}

actors::Command host_command(Request request) {
  return {actors::peer_of(Credentials::current(), ::getpid()), std::move(request)};
}

class Forwarder : public actors::ActorState<Subscription> {
 public:
  Forwarder(Self self, Weak<actors::ServiceActor> service, caf::actor_addr subscriber)
      : ActorState(self), service_(std::move(service)), subscriber_(std::move(subscriber)) {}

  void start() { live(); }

 private:
  actors::Task<> live() {
    RINGTAIL_AWAIT(forward());
    quit();
    co_return {};
  }

  /// Until the service or the subscriber has gone.
  actors::Task<> forward() {
    request::AwaitNotifications wanted;
    wanted.wait_ms = UINT32_MAX;
    while (true) {
      RINGTAIL_CO_LET(reply, ask(service_.lock(), host_command(wanted)));
      RINGTAIL_CO_LET(news, reply_as<Notifications>(std::move(reply)));
      wanted.marks = std::move(news.marks);
      if (!news.items.empty()) {
        RINGTAIL_CO_TRY(offer(subscriber_, News{std::move(news.items), news.dropped}));
      }
    }
  }

  Weak<actors::ServiceActor> service_;
  caf::actor_addr subscriber_;
};

}  // namespace

struct Service::Parts {
  caf::actor_system& system;
  actors::ServiceActor root;
  std::future<void> ended;
  bool is_ending = false;

  void begin_to_end() {
    if (!std::exchange(is_ending, true)) {
      actors::tell(root, actors::Shutdown{});
    }
  }
};

Result<Service> Service::spawn(caf::actor_system& system, const Options& options) {
  RINGTAIL_TRY(check_file_size_limit());
  RINGTAIL_LET(home, home_for(options));
  RINGTAIL_LET(endpoints, actors::claim_home(home));
  const auto ready = std::make_shared<std::promise<void>>();
  const auto ended = std::make_shared<std::promise<void>>();
  auto parts = std::make_unique<Parts>(Parts{system, {}, ended->get_future()});
  const std::future<void> is_ready = ready->get_future();
  RINGTAIL_LET(root, actors::start_service(system,
                                           {.home = home,
                                            .log = logger_for(options),
                                            .on_ready = [ready] { ready->set_value(); },
                                            .survives_bus_errors = options.handles_bus_errors},
                                           std::move(endpoints)));
  parts->root = root;
  const Handle control = actors::spawn_routing_actor(
      system, [service = Weak(root)](actors::ActorContext& actor, Request request) {
        return actor.ask(service.lock(), host_command(std::move(request)));
      });
  actors::end_with(root, control);
  actors::at_end(root, [ended] { ended->set_value(); });
  Service service(control, std::move(parts));
  if (is_ready.wait_for(std::chrono::minutes(1)) != std::future_status::ready) {
    return fail(ErrorCode::timed_out, "the actor system has not run the service in a minute");
  }
  return service;
}

Service::Service(Handle handle, std::unique_ptr<Parts> parts)
    : handle_(std::move(handle)), parts_(std::move(parts)) {}

Service::Service(Service&& other) noexcept = default;

Service::~Service() {
  if (parts_) {
    parts_->begin_to_end();
  }
}

Subscription Service::subscribe_address(const caf::actor_addr& subscriber) const {
  const Subscription forwarder =
      actors::spawn<Forwarder>(parts_->system, Weak(parts_->root), subscriber);
  actors::end_with(parts_->root, forwarder);
  actors::end_with(subscriber, forwarder);
  return forwarder;
}

void Service::shut_down() {
  parts_->begin_to_end();
  parts_->ended.wait();
}

bool repair_bus_error(const void* address) noexcept {
  return drain::repair_truncated_mapping(address);
}

}  // namespace ringtail::service
