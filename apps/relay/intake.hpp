#pragma once

#include <optional>
#include <string>

#include "apps/relay/sessions.hpp"
#include "protocol/os/umask.hpp"

namespace ringtail::relay {

/// The relay's side of one sender's connection, without the socket. It stays on one thread.
class Intake {
 public:
  explicit Intake(Sessions& sessions) : sessions_(sessions) {}

  stream::FrameDecoder& input() { return input_; }

  /// Applies the whole frames in `input`, and appends what the sender is to be told. After a
  /// failure, that is a refusal.
  Result<> work(std::string& answer);

  /// Set once the sender has been welcomed.
  const std::optional<Sessions::Claim>& claim() const { return claim_; }
  bool has_ended() const { return has_ended_; }

 private:
  Result<> apply_frames(std::string& answer);
  void take_reading(const stream::ClockReading& reading, std::string& answer);

  Sessions& sessions_;
  stream::FrameDecoder input_;
  std::optional<Sessions::Claim> claim_;
  std::optional<StricterUmask> senders_umask_;
  std::uint64_t applied_ = 0;
  bool has_ended_ = false;
  /// By the wall clock, when the question was asked that the sender has yet to answer.
  std::optional<std::int64_t> asked_at_;
  /// The exchanges so far of the measurement that is going on.
  std::optional<ClockMeasurement> measured_;
};

}  // namespace ringtail::relay
