#pragma once

#include <cstdint>
#include <string>

namespace ringtail::sinks {

/// A sender's part in the measurements of its clock, on one connection. Other messages wait during
/// a measurement, so that the way is clear from its second exchange on.
class ClockDialogue {
 public:
  /// The relay has asked, by its welcome or by a question.
  void take_question();
  /// For when there are messages to send: begins a measurement if the last is old.
  void begin_if_due();
  bool is_measuring() const { return step_ != Step::idle; }
  /// The frame to send now, if any.
  std::string next_frame();

 private:
  enum class Step : std::uint8_t { idle, answering, awaiting_question };

  void begin();

  Step step_ = Step::idle;
  /// When the latest measurement began; 0 if the receiver does not measure.
  std::uint64_t began_ns_ = 0;
  unsigned questions_ = 0;
};

}  // namespace ringtail::sinks
