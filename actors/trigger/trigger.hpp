#pragma once

// What a trigger counts and decides, apart from how it learns of its condition.

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include <algorithm>
#include <map>
#include "actors/stream/channel_gauge.hpp"
#include "protocol/session/triggers.hpp"

namespace ringtail::actors {

/// How many of the firings up to number `last` the policy lets through.
std::uint64_t due_until(const RatePolicy& policy, std::uint64_t last);

/// What is known of a trigger's latest firings, oldest first, in bounded memory.
class RecentFirings {
 public:
  static constexpr std::size_t kMostItems = 1024;
  static constexpr std::size_t kMostBytes = 1 << 20;

  /// Gives up the oldest to make room; the newest always stays.
  void push(Notification notification);
  const std::deque<Notification>& items() const { return items_; }

 private:
  std::deque<Notification> items_;
  std::size_t bytes_ = 0;
};

/// When the first and the last of some firings were, on the host's CLOCK_MONOTONIC.
struct FiringTimes {
  std::uint64_t first = UINT64_MAX;
  std::uint64_t last = 0;

  static FiringTimes at(std::uint64_t time) { return {time, time}; }
  void add(const FiringTimes& more) {
    first = std::min(first, more.first);
    last = std::max(last, more.last);
  }
};

/// A notification, and how many that were due just before it are not known.
struct Notice {
  std::uint64_t dropped_before = 0;
  Notification notification;
};

/// Firings that come while a trigger's actions run wait, and are answered together in the next
/// round. So a storm of events costs neither memory nor a snapshot for each.
class Trigger {
 public:
  /// A stored trigger keeps its counts; what was waiting then is not carried out.
  explicit Trigger(TriggerStatus status);

  const TriggerConfig& config() const { return status_.config; }
  TriggerStatus status() const;
  std::uint64_t fired() const { return status_.fired; }

  /// Every action has been tried for the firings up to this one.
  std::uint64_t answered() const { return answered_; }

  /// The count of firings has risen to `total`, and `known` describes some of the new ones.
  void fire_until(std::uint64_t total, const RecentFirings& known, FiringTimes times = {});
  void fire(Notification notification, FiringTimes times = {});

  /// The action to carry out next, or nothing if all is answered. Call `finish` or `notify` for it
  /// before asking again.
  const TriggerAction* next_action();

  /// The time of the earliest firing that the action answers.
  std::uint64_t fired_at() const { return round_times_.first; }
  /// `paths` is what the action wrote.
  void finish(const Result<std::vector<std::string>>& paths);
  std::vector<Notice> notify(std::int64_t now);

 private:
  struct Step {
    /// The last firing that calls for the action.
    std::uint64_t firing = 0;
    std::size_t action = 0;
    auto operator<=>(const Step&) const = default;
  };

  void begin_round();
  void cool_down(std::size_t index);
  std::uint64_t due_in_round(const TriggerAction& action) const;

  TriggerStatus status_;
  RecentFirings waiting_;
  FiringTimes waiting_times_;
  std::uint64_t answered_;

  /// The round answers the firings after `answered_` up to this one.
  std::uint64_t round_end_;
  RecentFirings round_;
  FiringTimes round_times_;
  /// By action: the time up to which firings are in its cooldown.
  std::map<std::size_t, std::uint64_t> cool_until_;
  std::deque<Step> steps_;
  std::vector<std::string> paths_;
};

/// A level fires a trigger once when it is crossed, and again only after it was crossed back.
struct LevelWatch {
  /// The notification, if the condition has just been seen.
  std::optional<Notification> look(const TriggerCondition& condition,
                                   const std::vector<ChannelGauge>& channels);

  bool is_above = false;
  /// By channel, at the last look.
  std::vector<std::uint64_t> turned_away;
  RINGTAIL_WIRE(is_above)
};

}  // namespace ringtail::actors
