#include "actors/poller.hpp"

#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <array>
#include <map>
#include <mutex>
#include <span>

#include "protocol/os/system.hpp"

namespace ringtail::actors {

struct Poller::Shared {
  static constexpr std::uint64_t kStopToken = 0;

  void run() {
    std::array<epoll_event, 64> events{};
    while (true) {
      const int count = ::epoll_wait(epoll.get(), events.data(), events.size(), -1);
      for (const epoll_event& event : std::span(events.data(), std::max(count, 0))) {
        if (event.data.u64 == kStopToken) {
          return;
        }
        if (const std::function<void()> callback = find(event.data.u64)) {
          callback();
        }
      }
    }
  }

  std::function<void()> find(std::uint64_t token) {
    const std::scoped_lock lock(mutex);
    const auto found = callbacks.find(token);
    return found != callbacks.end() ? found->second : nullptr;
  }

  UniqueFd epoll{::epoll_create1(EPOLL_CLOEXEC)};
  UniqueFd stop{::eventfd(0, EFD_CLOEXEC)};
  std::mutex mutex;
  std::map<std::uint64_t, std::function<void()>> callbacks;
  std::uint64_t last_token = kStopToken;
};

Result<std::shared_ptr<Poller>> Poller::start() {
  auto poller = std::make_shared<Poller>();
  const auto shared = poller->shared_ = std::make_shared<Shared>();
  epoll_event stop{.events = EPOLLIN, .data = {.u64 = Shared::kStopToken}};
  if (::epoll_ctl(shared->epoll.get(), EPOLL_CTL_ADD, shared->stop.get(), &stop) != 0) {
    return fail_errno("cannot watch sockets");
  }
  const SignalsBlocked inherited_by_thread;
  poller->thread_ = std::thread([shared] {
    ::pthread_setname_np(::pthread_self(), "poller");
    shared->run();
  });
  return poller;
}

Poller::~Poller() {
  ::eventfd_write(shared_->stop.get(), 1);
  // A callback may hold the last reference to the actor that holds the last one to us.
  if (thread_.get_id() == std::this_thread::get_id()) {
    thread_.detach();
  } else if (thread_.joinable()) {
    thread_.join();
  }
}

Poller::Watch::Watch(std::shared_ptr<Poller> poller, int fd, std::function<void()> on_ready)
    : poller_(std::move(poller)), fd_(fd) {
  Shared& shared = *poller_->shared_;
  const std::scoped_lock lock(shared.mutex);
  token_ = ++shared.last_token;
  shared.callbacks[token_] = std::move(on_ready);
}

Poller::Watch::~Watch() {
  Shared& shared = *poller_->shared_;
  ::epoll_ctl(shared.epoll.get(), EPOLL_CTL_DEL, fd_, nullptr);
  std::unique_lock lock(shared.mutex);
  const auto destroyed_after_unlocking = shared.callbacks.extract(token_);
  lock.unlock();
}

Result<> Poller::Watch::arm(std::uint32_t events) {
  epoll_event event{.events = events | EPOLLONESHOT, .data = {.u64 = token_}};
  if (::epoll_ctl(poller_->shared_->epoll.get(), added_ ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, fd_,
                  &event) != 0) {
    return fail_errno("cannot watch a socket");
  }
  added_ = true;
  return {};
}

}  // namespace ringtail::actors
