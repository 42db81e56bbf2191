#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>

namespace ringtail::actors {

/// Bounds the memory that all connections together hold in frames that have not fully arrived.
/// Over the bound, the frames that began longest ago lose their connections, so peers that stall
/// cannot keep out one that does not. Thread-safe.
class FrameBudget {
 public:
  static constexpr std::size_t kBytes = 128 << 20;

  /// One connection's part. It must not outlive the socket.
  class Share {
   public:
    Share(std::shared_ptr<FrameBudget> budget, int socket)
        : budget_(std::move(budget)), socket_(socket) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { hold(0); }

    /// Says what the connection holds now. False once it has been evicted, which also makes its
    /// socket readable, so that its owner comes to ask.
    bool hold(std::size_t bytes);

   private:
    void release();

    std::shared_ptr<FrameBudget> budget_;
    int socket_;
    std::size_t bytes_ = 0;
    /// Valid while `bytes_` is not 0.
    std::list<Share*>::iterator place_;
    bool evicted_ = false;
  };

 private:
  std::mutex mutex_;
  /// Oldest first.
  std::list<Share*> holders_;
  std::size_t held_ = 0;
};

}  // namespace ringtail::actors
