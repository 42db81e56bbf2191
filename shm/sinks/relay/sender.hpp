#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "protocol/session/config.hpp"
#include "shm/sinks/relay/outbox.hpp"
#include "shm/sinks/sink.hpp"

namespace ringtail::sinks {

class Link;

/// Gets messages to a relay or a consumer, each exactly once, on a thread of its own. That thread
/// has the rights of the one that starts it, which is the only one to call it.
class Sender {
 public:
  /// `on_chunk` is given the URL of each chunk that has arrived whole, on the sender's thread.
  static Result<std::unique_ptr<Sender>> start(
      Destination destination, stream::Hello hello, SendLog send_log,
      std::function<void(const std::string&)> on_chunk = nullptr);
  ~Sender();

  /// Waits a few seconds for a first connection.
  Result<> reach();

  /// While it is not active, it only tries to connect when `reach` or `flush` asks it to.
  void set_active(bool active);

  /// Fails, and takes nothing, if more than `limit` bytes are waiting.
  Result<std::shared_ptr<Parcel>> send(std::size_t limit, stream::Message message,
                                       std::string_view head = {}, std::string_view tail = {},
                                       std::shared_ptr<Parcel> metadata = nullptr);

  /// Gives what waits, on any thread and for a bounded time, until all that has been sent so far
  /// has arrived; null if it has. One at a time.
  std::function<void()> flush();

  /// Ends the thread, and gives up what has not arrived.
  void finish();

  Shortfall shortfall() const;

  /// The URL of the traces, as far as the receiver has told.
  std::string location() const;
  std::string location_of(const std::string& chunk) const;

  std::uint64_t chunk() const;
  std::optional<std::uint64_t> inherited_sequence(const stream::StreamName& name) const;

 private:
  explicit Sender(std::shared_ptr<Link> link) : link_(std::move(link)) {}
  void end_thread();

  std::shared_ptr<Link> link_;
  std::thread thread_;
  /// Given up although they were sent, to a receiver that may have stored them.
  std::uint64_t doubtful_records_ = 0;
  bool gave_up_ = false;
  bool finished_ = false;
};

}  // namespace ringtail::sinks
