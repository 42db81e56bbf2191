#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <thread>

#include "protocol/os/unique_fd.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail::actors {

/// One thread that watches every socket and tells actors when theirs is ready.
class Poller {
 public:
  /// One descriptor being watched. It must not outlive the descriptor.
  class Watch {
   public:
    /// `on_ready` runs on the poller's thread, once after each `arm`.
    Watch(std::shared_ptr<Poller> poller, int fd, std::function<void()> on_ready);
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
  ~Poller();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace ringtail::actors
