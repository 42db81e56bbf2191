#include "shm/sinks/relay/outbox.hpp"

#include <algorithm>
#include <functional>

#include "protocol/os/system.hpp"
#include "protocol/session/limits.hpp"
#include "shm/sinks/files/archives.hpp"

namespace ringtail::sinks {
namespace {

std::uint64_t hash_of(const stream::StreamName& name) {
  return std::hash<std::string>{}(name.path()) | 1;
}

std::size_t footprint(const Parcel& parcel) { return sizeof parcel + parcel.frame.size(); }

}  // namespace

Outbox::Outbox(SendLog send_log) : send_log_(std::move(send_log)) {
  SendLog::Contents left = send_log_.load();
  standing_ = left.standing;
  for (stream::Frame& frame : left.frames) {
    const bool is_dead = std::holds_alternative<stream::Packet>(frame.message);
    enqueue(std::make_shared<Parcel>(
        Parcel{.serial = frame.serial,
               .message = frame.message,
               .frame = is_dead ? "" : stream::encode_frame(frame.serial, frame.message),
               .carried_by = UINT64_MAX}));
  }
  // Those already cover the effect of some notes, which have just been applied again.
  standing_.undelivered = left.standing.undelivered;
  inherited_ = standing_;
  // Sessions do not outlive a boot, and no daemon sends a message every nanosecond.
  last_serial_ = monotonic_ns();
  // Should the clock have gone back all the same, the relay would drop new packets as repeats.
  if (const std::uint64_t used =
          left.frames.empty() ? standing_.confirmed : left.frames.back().serial;
      last_serial_ <= used) {
    constexpr std::uint64_t kMoreThanGoUnnoted = std::uint64_t{1} << 32;
    last_serial_ = used + kMoreThanGoUnnoted;
  }
}

void Outbox::push(std::shared_ptr<Parcel> parcel) {
  const stream::Message& message = parcel->message;
  if (std::holds_alternative<stream::Watermark>(message)) {
    if (!empty() && std::holds_alternative<stream::Watermark>(parcels_.back()->message)) {
      bytes_ -= footprint(*parcels_.back());
      parcels_.pop_back();
    }
  } else if (!std::holds_alternative<stream::Metadata>(message) &&
             !std::holds_alternative<stream::End>(message)) {
    send_log_.note(parcel->serial, message);
  }
  const bool had_loss = !standing_.undelivered.empty();
  enqueue(std::move(parcel));
  if (had_loss && standing_.undelivered.empty()) {
    send_log_.update(standing_);
  }
}

void Outbox::enqueue(std::shared_ptr<Parcel> parcel) {
  const stream::Message& message = parcel->message;
  if (const auto* packet = std::get_if<stream::Packet>(&message)) {
    parcel->records = packet->records;
    standing_.last_stream = hash_of(packet->stream);
    standing_.last_sequence = packet->sequence;
  } else if (const auto* removal = std::get_if<stream::RemoveStream>(&message)) {
    forgive(removal->stream.trace, removal->stream.file);
  } else if (const auto* whole = std::get_if<stream::RemoveTrace>(&message);
             whole != nullptr && !whole->is_empty) {
    forgive(whole->trace, "");
  } else if (const auto* archive = std::get_if<stream::Archive>(&message)) {
    standing_.chunk = chunk_id(archive->name).value_or(standing_.chunk) + 1;
    standing_.last_stream = 0;
  }
  bytes_ += footprint(*parcel);
  parcels_.push_back(std::move(parcel));
}

void Outbox::forgive(const std::string& trace, const std::string& file) {
  standing_.undelivered.clear();
  standing_.last_stream = 0;
  for (const auto& parcel : parcels_) {
    const auto* packet = std::get_if<stream::Packet>(&parcel->message);
    if (packet != nullptr && packet->stream.trace == trace &&
        (file.empty() || packet->stream.file == file)) {
      parcel->records = 0;
    }
  }
}

std::shared_ptr<Parcel> Outbox::next_for(std::uint64_t connection) {
  const auto found = std::ranges::upper_bound(parcels_, carried_, {},
                                              [](const auto& parcel) { return parcel->serial; });
  // Nothing passes a dead packet until `confirm` has counted it.
  if (found == parcels_.end() || (*found)->frame.empty()) {
    return nullptr;
  }
  std::shared_ptr<Parcel> parcel = *found;
  if (parcel->metadata && parcel->metadata->carried_by != connection) {
    parcel = parcel->metadata;
  } else {
    carried_ = parcel->serial;
  }
  parcel->carried_by = connection;
  return parcel;
}

std::vector<std::string> Outbox::confirm(std::uint64_t serial) {
  std::vector<std::string> chunks;
  standing_.confirmed = std::max(standing_.confirmed, std::min(serial, last_serial_));
  for (; !empty(); parcels_.pop_front()) {
    const Parcel& first = *parcels_.front();
    if (first.serial > serial) {
      if (!first.frame.empty()) {
        break;
      }
      // A dead packet: everything before it has arrived, and it has not.
      count_as_lost(first);
      standing_.confirmed = first.serial;
    } else if (const auto* archive = std::get_if<stream::Archive>(&first.message)) {
      chunks.push_back(archive->name);
    }
    bytes_ -= footprint(first);
  }
  send_log_.update(standing_);
  return chunks;
}

std::vector<std::string> Outbox::resume(const stream::Welcome& welcome) {
  carried_ = 0;
  standing_.directory = welcome.directory;
  return confirm(welcome.applied);
}

void Outbox::count_as_lost(const Parcel& parcel) {
  const auto* packet = std::get_if<stream::Packet>(&parcel.message);
  if (parcel.records != 0 && packet != nullptr && packet->stream_class < kMaxChannels) {
    std::vector<std::uint64_t>& lost = standing_.undelivered;
    lost.resize(std::max<std::size_t>(lost.size(), packet->stream_class + 1));
    lost[packet->stream_class] += parcel.records;
  }
}

std::uint64_t Outbox::give_up() {
  std::uint64_t sent = 0;
  for (const auto& parcel : std::exchange(parcels_, {})) {
    count_as_lost(*parcel);
    sent += parcel->carried_by != 0 ? parcel->records : 0;
  }
  confirm(last_serial_);
  bytes_ = 0;
  return sent;
}

std::uint64_t Outbox::waiting_records() const {
  std::uint64_t records = 0;
  for (const auto& parcel : parcels_) {
    records += parcel->records;
  }
  return records;
}

std::optional<std::uint64_t> Outbox::inherited_sequence(const stream::StreamName& name) const {
  const bool still_stands = standing_.chunk == inherited_.chunk;
  return still_stands && inherited_.last_stream == hash_of(name)
             ? std::optional(inherited_.last_sequence)
             : std::nullopt;
}

}  // namespace ringtail::sinks
