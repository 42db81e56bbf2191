#include "actors/runtime/poller.hpp"

#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <span>

#include "protocol/os/unique_fd.hpp"

namespace ringtail::actors {

struct Poller::Loop : worker::Routine {
  void work_and_sleep(bool /*after_commands*/) override {
    std::array<epoll_event, 64> events{};
    const int count = ::epoll_wait(epoll.get(), events.data(), events.size(), -1);
    for (const epoll_event& event : std::span(events.data(), std::max(count, 0))) {
      tell(owner_of(event.data.u64).lock(), SocketReady{});
    }
  }

  /// It gets no commands, so this is its end.
  void wake() override { ::eventfd_write(wakeup.get(), 1); }

  Weak<SocketOwner> owner_of(std::uint64_t token) {
    const std::scoped_lock lock(mutex);
    const auto found = owners.find(token);
    return found != owners.end() ? found->second : Weak<SocketOwner>();
  }

  UniqueFd epoll{::epoll_create1(EPOLL_CLOEXEC)};
  UniqueFd wakeup{::eventfd(0, EFD_CLOEXEC)};
  std::mutex mutex;
  /// By token, from 1.
  std::map<std::uint64_t, Weak<SocketOwner>> owners;
  std::uint64_t last_token = 0;
};

Result<std::shared_ptr<Poller>> Poller::start() {
  auto poller = std::make_shared<Poller>();
  const auto loop = poller->loop_ = std::make_shared<Loop>();
  epoll_event wakeup{.events = EPOLLIN};
  if (::epoll_ctl(loop->epoll.get(), EPOLL_CTL_ADD, loop->wakeup.get(), &wakeup) != 0) {
    return fail_errno("cannot watch sockets");
  }
  RINGTAIL_LET(thread, worker::Thread::start("poller", loop));
  poller->thread_ = std::move(thread);
  return poller;
}

Poller::Watch::Watch(std::shared_ptr<Poller> poller, int fd, const SocketOwner& owner)
    : poller_(std::move(poller)), fd_(fd) {
  Loop& loop = *poller_->loop_;
  const std::scoped_lock lock(loop.mutex);
  token_ = ++loop.last_token;
  loop.owners[token_] = Weak(owner);
}

Poller::Watch::~Watch() {
  Loop& loop = *poller_->loop_;
  ::epoll_ctl(loop.epoll.get(), EPOLL_CTL_DEL, fd_, nullptr);
  const std::scoped_lock lock(loop.mutex);
  loop.owners.erase(token_);
}

Result<> Poller::Watch::arm(std::uint32_t events) {
  epoll_event event{.events = events | EPOLLONESHOT, .data = {.u64 = token_}};
  const int operation = added_ ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
  if (::epoll_ctl(poller_->loop_->epoll.get(), operation, fd_, &event) != 0) {
    return fail_errno("cannot watch a socket");
  }
  added_ = true;
  return {};
}

}  // namespace ringtail::actors
