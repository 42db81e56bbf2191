#include "apps/relay/intake.hpp"

#include <chrono>

namespace ringtail::relay {
namespace {

std::int64_t wall_clock_ns() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

Result<> Intake::work(std::string& answer) {
  const std::uint64_t before = applied_;
  Result<> outcome = apply_frames(answer);
  if (applied_ != before) {
    answer += stream::encode_frame(0, stream::Receipt{applied_});
  }
  if (!outcome) {
    answer += stream::encode_frame(0, stream::Refusal{outcome.error()});
  }
  return outcome;
}

Result<> Intake::apply_frames(std::string& answer) {
  while (!has_ended_) {
    RINGTAIL_LET(frame, input_.next());
    if (!frame) {
      break;
    }
    RINGTAIL_TRY(stream::check_frame(*frame));
    const auto* hello = std::get_if<stream::Hello>(&frame->message);
    if ((hello != nullptr) == claim_.has_value()) {
      return fail(ErrorCode::malformed, "a sender must greet once, and first");
    }
    if (hello != nullptr) {
      senders_umask_.emplace(hello->umask);
      RINGTAIL_LET(claimed, sessions_.claim(*hello));
      claim_ = std::move(claimed);
      input_.allow_bodies();
      answer += stream::encode_frame(0, claim_->turn.welcome);
      asked_at_ = wall_clock_ns();
      continue;
    }
    if (const auto* reading = std::get_if<stream::ClockReading>(&frame->message)) {
      take_reading(*reading, answer);
      continue;
    }
    RINGTAIL_TRY(claim_->session->apply(claim_->turn.number, *frame));
    applied_ = std::max(applied_, frame->serial);
    if (std::holds_alternative<stream::End>(frame->message)) {
      has_ended_ = true;
      sessions_.release(*claim_, Sessions::Ending::finished);
    }
  }
  return {};
}

void Intake::take_reading(const stream::ClockReading& reading, std::string& answer) {
  const std::int64_t now = wall_clock_ns();
  // The wall clock can be set back.
  if (const auto asked = std::exchange(asked_at_, std::nullopt); asked && *asked <= now) {
    include_in(measured_,
               ClockMeasurement::of_exchange(*asked, static_cast<std::int64_t>(reading.time), now));
  }
  if (reading.wants_question) {
    answer += stream::encode_frame(0, stream::ClockQuestion{});
    asked_at_ = now;
  } else if (const auto measured = std::exchange(measured_, std::nullopt)) {
    claim_->session->add_measurement(*measured);
  }
}

}  // namespace ringtail::relay
