#include "protocol/session/edits.hpp"

namespace ringtail {

Result<> check_can_rotate(const SessionConfig& config) {
  if (config.settings.streams()) {
    return {};
  }
  return fail(ErrorCode::unsupported,
              "session " + quote(config.settings.name) + " cannot rotate, since it " +
                  (config.settings.no_output ? "has no output" : "only writes snapshots"));
}

Result<Done> apply(SessionConfig& config, const request::EnableRotation& enable) {
  constexpr std::uint64_t kShortestPeriodUs = 10'000;
  constexpr std::uint64_t kLongestPeriodUs = 10ULL * 366 * 24 * 3600 * 1'000'000;
  RINGTAIL_TRY(check_can_rotate(config));
  const RotationSchedule& wanted = enable.schedule;
  RotationSchedule& schedule = config.rotation;
  if (wanted == RotationSchedule{}) {
    return fail(ErrorCode::invalid_argument, "give a period, a size or a retention limit above 0");
  }
  if (wanted.period_us != 0 &&
      (wanted.period_us < kShortestPeriodUs || wanted.period_us > kLongestPeriodUs)) {
    return fail(ErrorCode::invalid_argument, "a rotation's period is from 10 ms to 10 years");
  }
  const bool has_period = wanted.period_us != 0 && schedule.period_us != 0;
  if (has_period || (wanted.size != 0 && schedule.size != 0)) {
    return fail(ErrorCode::already_exists,
                "session " + quote(config.settings.name) + " already rotates by " +
                    (has_period ? "time" : "size") + "; disable that rotation first");
  }
  const auto take = [](auto& member, auto value) { member = value != 0 ? value : member; };
  take(schedule.period_us, wanted.period_us);
  take(schedule.size, wanted.size);
  take(schedule.keep_count, wanted.keep_count);
  take(schedule.keep_size, wanted.keep_size);
  return Done{};
}

Result<Done> apply(SessionConfig& config, const request::DisableRotation& disable) {
  RINGTAIL_TRY(check_can_rotate(config));
  RotationSchedule& schedule = config.rotation;
  const auto lacks = [&](const std::string& what) {
    return fail(ErrorCode::not_found, "session " + quote(config.settings.name) + " has no " + what);
  };
  if (!disable.period && !disable.size && !disable.retention) {
    return fail(ErrorCode::invalid_argument, "say which to disable: period, size or retention");
  }
  if (disable.period && std::exchange(schedule.period_us, 0) == 0) {
    return lacks("rotation by time");
  }
  if (disable.size && std::exchange(schedule.size, 0) == 0) {
    return lacks("rotation by size");
  }
  if (disable.retention &&
      (std::exchange(schedule.keep_count, 0) | std::exchange(schedule.keep_size, 0)) == 0) {
    return lacks("retention limit");
  }
  return Done{};
}

}  // namespace ringtail
