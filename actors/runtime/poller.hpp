#pragma once

#include <cstdint>
#include <memory>

#include "actors/runtime/caf_handles.hpp"
#include "shm/worker/worker.hpp"

namespace ringtail::actors {

/// Once after each `Poller::Watch::arm`.
struct SocketReady {
  using Reply = void;
};
using SocketOwner = Actor<SocketReady>;

/// One thread that watches every socket and tells actors when theirs is ready.
class Poller {
 public:
  /// One descriptor being watched. It must not outlive the descriptor.
  class Watch {
   public:
    Watch(std::shared_ptr<Poller> poller, int fd, const SocketOwner& owner);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

    /// `events` are EPOLLIN and EPOLLOUT.
    Result<> arm(std::uint32_t events);

   private:
    std::shared_ptr<Poller> poller_;
    int fd_;
    /// Not the descriptor's number, which a later socket may have by the time an event is read.
    std::uint64_t token_;
    bool added_ = false;
  };

  static Result<std::shared_ptr<Poller>> start();

 private:
  struct Loop;
  std::shared_ptr<Loop> loop_;
  std::shared_ptr<worker::Thread> thread_;
};

}  // namespace ringtail::actors
