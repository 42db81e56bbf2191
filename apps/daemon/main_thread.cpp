#include "apps/daemon/main_thread.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>

#include <array>

#include "apps/daemon/init_system.hpp"

namespace ringtail::daemon {
namespace {

using Clock = std::chrono::steady_clock;

/// Programs may come and go by the thousand; the status need not follow each.
constexpr std::chrono::milliseconds kStatusPause{500};

template <class R>
Result<typename R::Reply> ask_service(caf::actor_system& system,
                                      const actors::ServiceActor& service, R request) {
  // One for each request, since its end cancels the request's timer, which would wake the daemon.
  caf::scoped_actor self(system);
  RINGTAIL_LET(reply,
               actors::ask_and_wait(self, service,
                                    actors::Command{{.uid = ::geteuid()}, std::move(request)}));
  return reply_to<R>(std::move(reply));
}

std::string status_line(const Result<DaemonInfo>& info) {
  if (!info) {
    return "STATUS=" + info.error().message;
  }
  return fmt::format("STATUS={} session{}, {} program{}", info->sessions,
                     info->sessions == 1 ? "" : "s", info->programs,
                     info->programs == 1 ? "" : "s");
}

int milliseconds_until(Clock::time_point due) {
  if (due == Clock::time_point::max()) {
    return -1;
  }
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(due - Clock::now());
  return static_cast<int>(std::max<std::int64_t>(left.count(), 0));
}

}  // namespace

Result<std::shared_ptr<MainThread>> MainThread::create(const sigset_t& endings) {
  auto made = std::make_shared<MainThread>();
  made->signals_.reset(::signalfd(-1, &endings, SFD_CLOEXEC));
  if (!made->signals_) {
    return fail_errno("cannot wait for signals");
  }
  if (has_supervisor()) {
    made->news_.reset(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (!made->news_) {
      return fail_errno("cannot make an event descriptor");
    }
  }
  return made;
}

void MainThread::note_ready() {
  is_ready_ = true;
  note_change();
}

void MainThread::note_change() const {
  if (news_) {
    ::eventfd_write(news_.get(), 1);
  }
}

void MainThread::run(caf::actor_system& system, const actors::ServiceActor& service) {
  constexpr Clock::time_point kNever = Clock::time_point::max();
  const std::optional<std::chrono::microseconds> watchdog = watchdog_time();
  Clock::time_point next_proof = watchdog ? Clock::now() : kNever;
  Clock::time_point pause_end = kNever;
  for (bool said_ready = false;;) {
    std::array<pollfd, 2> watched{
        {{signals_.get(), POLLIN, 0}, {pause_end == kNever ? news_.get() : -1, POLLIN, 0}}};
    ::poll(watched.data(), watched.size(), milliseconds_until(std::min(next_proof, pause_end)));
    if (watched[0].revents != 0) {
      return notify_supervisor("STOPPING=1\nSTATUS=Finishing the traces");
    }
    pause_end = Clock::now() >= pause_end ? kNever : pause_end;
    eventfd_t changes = 0;
    if (watched[1].revents != 0 && ::eventfd_read(news_.get(), &changes) == 0 && is_ready_) {
      notify_supervisor((std::exchange(said_ready, true) ? "" : "READY=1\n") +
                        status_line(ask_service(system, service, request::Ping{})));
      pause_end = Clock::now() + kStatusPause;
    }
    // The list needs an answer from every session's actor, but none from a thread that is writing.
    if (watchdog && Clock::now() >= next_proof) {
      next_proof = Clock::now() + *watchdog / 2;
      if (ask_service(system, service, request::ListSessions{})) {
        notify_supervisor("WATCHDOG=1");
      }
    }
  }
}

}  // namespace ringtail::daemon
