#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shm/sinks/relay/send_log.hpp"

namespace ringtail::sinks {

/// One message on its way.
struct Parcel {
  std::uint64_t serial = 0;
  stream::Message message;
  /// Empty for a packet that died with an earlier daemon.
  std::string frame;
  /// What a packet needs before it.
  std::shared_ptr<Parcel> metadata;
  /// What would be lost with it.
  std::uint64_t records = 0;
  /// The number of the last connection that began to carry it; 0 for none.
  std::uint64_t carried_by = 0;
};

/// The messages that a receiver has not yet confirmed, oldest first. It does no locking.
class Outbox {
 public:
  /// Takes over whatever an earlier daemon left in `send_log`.
  explicit Outbox(SendLog send_log);

  /// The serial number for the next parcel.
  std::uint64_t take_serial() { return ++last_serial_; }
  void push(std::shared_ptr<Parcel> parcel);

  /// What connection number `connection` should carry next, or null.
  std::shared_ptr<Parcel> next_for(std::uint64_t connection);

  /// Drops what has arrived, and counts the dead packets that directly follow it as lost.
  /// Returns the names of the chunks that this completes.
  std::vector<std::string> confirm(std::uint64_t serial);

  /// The same at the start of a connection, which then carries all that is left.
  std::vector<std::string> resume(const stream::Welcome& welcome);

  /// Counts all that is left as lost. Returns the records among it that were ever sent.
  std::uint64_t give_up();

  bool empty() const { return parcels_.empty(); }
  std::uint64_t last_serial() const { return last_serial_; }
  bool holds_any_up_to(std::uint64_t serial) const {
    return !empty() && parcels_.front()->serial <= serial;
  }
  std::size_t bytes() const { return bytes_; }
  std::uint64_t waiting_records() const;
  const Standing& standing() const { return standing_; }
  const SendLog& send_log() const { return send_log_; }

  /// The sequence number of the packet that the earlier daemon took last, if it was of this stream.
  std::optional<std::uint64_t> inherited_sequence(const stream::StreamName& name) const;

 private:
  void enqueue(std::shared_ptr<Parcel> parcel);
  /// Packets that `clear` has deleted are no longer a loss if they never arrive.
  void forgive(const std::string& trace, const std::string& file);
  void count_as_lost(const Parcel& parcel);

  SendLog send_log_;
  Standing standing_;
  Standing inherited_;
  std::deque<std::shared_ptr<Parcel>> parcels_;
  std::size_t bytes_ = 0;
  std::uint64_t last_serial_ = 0;
  /// The present connection has carried the parcels up to this one.
  std::uint64_t carried_ = 0;
};

}  // namespace ringtail::sinks
