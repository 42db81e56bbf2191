#include "shm/sinks/relay/clock_dialogue.hpp"

#include "protocol/messages/stream_frames.hpp"
#include "protocol/os/system.hpp"

namespace ringtail::sinks {
namespace {

constexpr std::uint64_t kMeasurementPeriodNs = 10'000'000'000;
/// The quickest exchange counts, so more are better, while they delay the packets little.
constexpr unsigned kFewestQuestions = 2;
constexpr unsigned kMostQuestions = 16;
constexpr std::uint64_t kLongestMeasurementNs = 20'000'000;

}  // namespace

void ClockDialogue::begin() {
  began_ns_ = monotonic_ns();
  questions_ = 0;
  step_ = Step::answering;
}

void ClockDialogue::take_question() {
  if (began_ns_ == 0) {
    begin();
  }
  ++questions_;
  step_ = Step::answering;
}

void ClockDialogue::begin_if_due() {
  if (!is_measuring() && began_ns_ != 0 && monotonic_ns() - began_ns_ >= kMeasurementPeriodNs) {
    begin();
  }
}

std::string ClockDialogue::next_frame() {
  if (step_ != Step::answering) {
    return {};
  }
  const std::uint64_t now = monotonic_ns();
  const bool goes_on = questions_ < kFewestQuestions ||
                       (questions_ < kMostQuestions && now - began_ns_ < kLongestMeasurementNs);
  step_ = goes_on ? Step::awaiting_question : Step::idle;
  return stream::encode_frame(0, stream::ClockReading{now, goes_on});
}

}  // namespace ringtail::sinks
