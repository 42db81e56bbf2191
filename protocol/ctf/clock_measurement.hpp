#pragma once

// What a relay has learnt of a sender's clock. It keeps that in a file beside each trace's
// metadata, whose name makes other readers pass over it.

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ringtail {

inline constexpr const char* kClockFile = ".clock";

/// Bounds a clock's origin: the time, by the relay's wall clock, at which it read 0. Clocks drift,
/// so the origin moves, and `not_before` can come to lie after `not_after`.
struct ClockMeasurement {
  static constexpr std::string_view kOpening = "ringtail clock 1\n";
  static constexpr std::size_t kLongestText = 256;
  /// Below this, no sum of two members overflows.
  static constexpr std::int64_t kLimit = INT64_MAX / 2;

  /// What the sender's clock read in the first exchange and in the last.
  std::int64_t first = 0;
  std::int64_t last = 0;
  /// The greatest of the exchanges' lower bounds, and the least of their upper bounds.
  std::int64_t not_before = 0;
  std::int64_t not_after = 0;
  /// Of the quickest exchange; 0 for an origin that somebody has set by hand.
  std::int64_t round_trip = 0;

  /// The sender read its clock after the relay had `asked`, and before it was `answered`.
  static ClockMeasurement of_exchange(std::int64_t asked, std::int64_t reading,
                                      std::int64_t answered) {
    return {reading, reading, asked - reading, answered - reading,
            std::max<std::int64_t>(answered - asked, 1)};
  }

  void include(const ClockMeasurement& other) {
    *this = {std::min(first, other.first), std::max(last, other.last),
             std::max(not_before, other.not_before), std::min(not_after, other.not_after),
             std::min(round_trip, other.round_trip)};
  }

  bool is_set_by_hand() const { return round_trip == 0; }
  std::int64_t origin() const { return (not_before + not_after) / 2; }
  /// How far the true origin may have been from that: half a round trip, and more with drift.
  std::int64_t error() const {
    return std::max<std::int64_t>(round_trip + (not_before - not_after) / 2, 0);
  }

  std::string text() const {
    std::string result(kOpening);
    for (const std::int64_t number : {first, last, not_before, not_after, round_trip}) {
      result += std::to_string(number) + '\n';
    }
    return result;
  }

  /// Nothing unless `untrusted` is a whole measurement.
  static std::optional<ClockMeasurement> parse(std::string_view untrusted) {
    ClockMeasurement found;
    std::string_view rest = untrusted.substr(std::min(kOpening.size(), untrusted.size()));
    for (std::int64_t* number :
         {&found.first, &found.last, &found.not_before, &found.not_after, &found.round_trip}) {
      std::from_chars(rest.begin(), rest.end(), *number);
      rest.remove_prefix(rest.find('\n') + 1);
      *number = std::clamp(*number, -kLimit, kLimit);
    }
    return found.text() == untrusted && found.round_trip >= 0 ? std::optional(found) : std::nullopt;
  }
};

inline void include_in(std::optional<ClockMeasurement>& sum, const ClockMeasurement& more) {
  sum = sum.value_or(more);
  sum->include(more);
}

}  // namespace ringtail
