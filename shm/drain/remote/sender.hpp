#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "protocol/control/config.hpp"
#include "shm/drain/output.hpp"
#include "shm/drain/remote/outbox.hpp"

namespace ringtail::remote {

class Link;

/// Gets messages to a relay or a consumer, each exactly once, on a thread of its own. That thread
/// has the rights of the one that starts it, which is the only one to call it.
class Sender {
 public:
  static Result<std::unique_ptr<Sender>> start(Destination destination, stream::Hello hello,
                                               Ledger ledger);
  ~Sender();

  /// Waits a few seconds for a first connection.
  Result<> reach();

  /// While it is not active, it only tries to connect when `reach` or `flush` asks it to.
  void set_active(bool active);

  /// Fails, and takes nothing, if more than `limit` bytes are waiting.
  Result<std::shared_ptr<Parcel>> send(std::size_t limit, stream::Message message,
                                       std::string_view head = {}, std::string_view tail = {},
                                       std::shared_ptr<Parcel> metadata = nullptr);

  /// Waits, for a bounded time, until all has arrived.
  void flush();

  /// Ends the thread, and gives up what has not arrived.
  void finish();

  drain::Shortfall shortfall() const;

  /// The serial up to which every message has arrived, until `finish`.
  std::uint64_t confirmed() const;

  /// The URL of the traces, as far as the receiver has told.
  std::string location() const;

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

}  // namespace ringtail::remote
