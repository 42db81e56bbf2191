#include "apps/analysis/source/typed_time.hpp"

#include <algorithm>
#include <ctime>
#include <optional>
#include <string>

#include "apps/analysis/text/time_text.hpp"
#include "protocol/wire/amounts.hpp"

namespace ringtail::analysis {
namespace {

using namespace std::chrono_literals;

constexpr Time kOneSecond = std::chrono::nanoseconds(1s).count();
constexpr Time kOneDay = std::chrono::nanoseconds(24h).count();

Failure bad_time(std::string_view text, const std::string& fault = "") {
  return fail(ErrorCode::usage,
              quote(text) + " " +
                  (fault.empty() ? "is not a time such as 14:03:09.25, '2026-03-01 14:03', "
                                   "2026-03-01T14:03:09Z or +1.5s"
                                 : fault));
}

std::uint64_t time_between(Time one, Time other) {
  return elapsed(one, other) + elapsed(other, one);
}

/// What a calendar time says beyond the fields of `std::tm`.
struct TimeSuffix {
  Time fraction = 0;
  /// Seconds east of UTC; nothing for local time.
  std::optional<long> zone;
};

Result<TimeSuffix> parse_suffix(std::string_view text, std::string_view rest,
                                bool follows_seconds) {
  TimeSuffix suffix;
  if (follows_seconds && (rest.starts_with('.') || rest.starts_with(','))) {
    const std::size_t end = std::min(rest.find_first_not_of("0123456789", 1), rest.size());
    const auto fraction = parse_duration("0." + std::string(rest.substr(1, end - 1)), 1s, 1ns);
    if (!fraction) {
      return bad_time(text, "is finer than a nanosecond");
    }
    suffix.fraction = static_cast<Time>(*fraction);
    rest.remove_prefix(end);
  }
  rest = without_spaces_around(rest);
  for (const std::string_view utc : {"UTC", "GMT", "utc", "gmt", "Z", "z"}) {
    if (rest.starts_with(utc)) {
      suffix.zone = 0;
      rest.remove_prefix(utc.size());
    }
  }
  if (rest.empty()) {
    return suffix;
  }
  const std::string offset(rest);
  std::tm parts{};
  if (const char* end = ::strptime(offset.c_str(), "%z", &parts); end != nullptr && *end == '\0') {
    suffix.zone = parts.tm_gmtoff;
    return suffix;
  }
  const bool is_name =
      rest.size() > 2 && std::ranges::all_of(rest, [](char c) { return c >= 'A' && c <= 'Z'; });
  return bad_time(text, is_name ? "is ambiguous: zones share names such as " + offset +
                                      "; give the offset, as in +02:00"
                                : "");
}

/// Nothing for a day that the month lacks, or a time out of reach.
std::optional<Time> time_of_parts(const std::tm& typed, const TimeSuffix& suffix, Time near) {
  const auto convert = [&](int summer) -> std::optional<Time> {
    std::tm parts = typed;
    parts.tm_isdst = summer;
    const std::time_t seconds = suffix.zone ? ::timegm(&parts) - *suffix.zone : std::mktime(&parts);
    Time time = 0;
    if (parts.tm_mday != typed.tm_mday || (summer >= 0 && parts.tm_isdst != summer) ||
        __builtin_mul_overflow(seconds, kOneSecond, &time) ||
        __builtin_add_overflow(time, suffix.fraction, &time)) {
      return std::nullopt;
    }
    return time;
  };
  // The hour in which summer time ends comes twice.
  const std::optional<Time> winter = convert(0);
  const std::optional<Time> summer = convert(1);
  if (winter && summer && *winter > *summer) {
    return time_between(*winter, near) < time_between(*summer, near) ? winter : summer;
  }
  return convert(-1);
}

/// On the day of the first event, or on the next if the trace runs into that and is nearer there.
std::optional<Time> time_on_day_of_trace(const std::tm& typed, const TimeSuffix& suffix,
                                         const TraceTimes& trace) {
  const auto on_day = [&](int days_later, std::tm parts) {
    const std::time_t first = trace.first / kOneSecond + suffix.zone.value_or(0);
    std::tm day{};
    suffix.zone ? ::gmtime_r(&first, &day) : ::localtime_r(&first, &day);
    day.tm_mday += days_later;
    ::timegm(&day);
    parts.tm_year = day.tm_year;
    parts.tm_mon = day.tm_mon;
    parts.tm_mday = day.tm_mday;
    return time_of_parts(parts, suffix, trace.first);
  };
  const std::optional<Time> same = on_day(0, typed);
  const std::optional<Time> next = on_day(1, typed);
  if (!same || !next || *same >= trace.first) {
    return same;
  }
  const Time last = trace.last();
  const bool crosses_midnight =
      on_day(1, {}).value_or(0) - suffix.fraction <= last && elapsed(trace.first, last) < kOneDay;
  return crosses_midnight && elapsed(last, *next) < elapsed(*same, trace.first) ? next : same;
}

/// Nothing if it does not begin like a calendar time.
std::optional<Result<Time>> parse_calendar_time(const std::string& text, const TraceTimes& trace) {
  // strptime takes fields of any length, and would read 1/2/3 as a day in the year 1.
  const std::size_t leading_digits = text.find_first_not_of("0123456789");
  std::optional<Result<Time>> outcome;
  for (const std::string date :
       {"%Y-%m-%d ", "%Y-%m-%dT", "%Y-%m-%dt", "%Y/%m/%d ", "%Y%m%dT", "%Y%m%d-", ""}) {
    const bool is_compact = date.starts_with("%Y%");
    for (const std::string time : {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M", "%H%M%S", ""}) {
      std::tm parts{};
      const char* rest = ::strptime(text.c_str(), (date + time).c_str(), &parts);
      if (rest == nullptr || (!date.empty() && leading_digits != (is_compact ? 8 : 4)) ||
          (time == "%H%M%S" && !is_compact) || (time.empty() && !date.ends_with(' '))) {
        continue;
      }
      const Result<TimeSuffix> suffix = parse_suffix(text, rest, time.ends_with('S'));
      if (!suffix) {
        outcome = outcome.value_or(fail(suffix.error()));
        continue;
      }
      const std::optional<Time> found = date.empty() ? time_on_day_of_trace(parts, *suffix, trace)
                                                     : time_of_parts(parts, *suffix, trace.first);
      return found ? Result<Time>(*found)
                   : bad_time(text, "is not on a day that exists in the years 1678 to 2261");
    }
  }
  return outcome;
}

Result<Time> parse_since_epoch(std::string_view text, Time first) {
  const Time sign = text.starts_with('-') ? -1 : 1;
  const std::string_view number = text.substr(sign < 0 ? 1 : 0);
  const Result<std::uint64_t> seconds = parse_duration(number, 1s, 1ns);
  if (seconds) {
    return sign * static_cast<Time>(*seconds);
  }
  std::optional<Time> nearest;
  for (const std::chrono::nanoseconds unit : {1ns, 1000ns, 1'000'000ns}) {
    if (const auto amount = parse_duration(number, unit, 1ns)) {
      const Time time = sign * static_cast<Time>(*amount);
      nearest =
          nearest && time_between(*nearest, first) < time_between(time, first) ? nearest : time;
    }
  }
  return nearest ? Result<Time>(*nearest) : fail(seconds.error());
}

/// Such as "1.5s". Where a trace's clock counts from the epoch, a short time cannot be on it.
Result<Time> parse_with_unit(std::string_view text, Time first) {
  constexpr Time kDecade = 3650 * kOneDay;
  if (text.starts_with('-')) {
    return bad_time(
        text, "is ambiguous: it may count back from the epoch or from either end of the trace");
  }
  RINGTAIL_LET(amount, parse_duration(text, 1s, 1ns));
  auto time = static_cast<Time>(amount);
  if (time < kDecade && first >= kDecade) {
    return __builtin_add_overflow(time, first, &time) ? bad_time(text, "is too large")
                                                      : Result<Time>(time);
  }
  if (time < kDecade && first != 0 && !text.ends_with("ns")) {
    return bad_time(text, "is ambiguous: write +" + std::string(text) +
                              " for a time after the first event, or seconds without a unit for "
                              "one on the trace's clock");
  }
  return time;
}

}  // namespace

Result<Time> parse_time(std::string_view text, const TraceTimes& trace) {
  text = without_spaces_around(text);
  // As `view` prints it, and as `date` takes it.
  if (text.size() > 2 && text.starts_with('[') && text.ends_with(']')) {
    text = text.substr(1, text.size() - 2);
  }
  text.remove_prefix(text.starts_with('@') ? 1 : 0);
  if (text.starts_with('+')) {
    RINGTAIL_LET(amount, parse_duration(text, 1s, 1ns));
    Time time = 0;
    return __builtin_add_overflow(amount, trace.first, &time) ? bad_time(text, "is too large")
                                                              : Result<Time>(time);
  }
  if (auto time = parse_calendar_time(std::string(text), trace)) {
    return *std::move(time);
  }
  for (const char* format : {"%d/%d/%Y", "%d.%d.%Y", "%d-%d-%Y"}) {
    if (std::tm parts{}; ::strptime(std::string(text).c_str(), format, &parts) != nullptr) {
      return bad_time(text, "is ambiguous: the day or the month may come first; write YYYY-MM-DD");
    }
  }
  if (text.find_first_of("0123456789") > 1 ||
      text.find_first_of(":/-", 1) != std::string_view::npos) {
    return bad_time(text);
  }
  if (text.find_first_not_of("0123456789.,_'eE+-") != std::string_view::npos) {
    return parse_with_unit(text, trace.first);
  }
  const std::size_t point = text.find('.');
  return point != std::string_view::npos && text.size() - point > 10 &&
                 text.find_first_of("eE") == std::string_view::npos
             ? bad_time(text, "is finer than a nanosecond")
             : parse_since_epoch(text, trace.first);
}

}  // namespace ringtail::analysis
