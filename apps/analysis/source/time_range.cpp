#include "apps/analysis/source/time_range.hpp"

#include <fmt/format.h>

#include "apps/analysis/source/typed_time.hpp"
#include "apps/analysis/text/time_text.hpp"

namespace ringtail::analysis {
namespace {

std::optional<Time> first_time_in(reader::TraceSet& traces, const reader::TimeRange& range) {
  reader::TraceReader events(traces, range);
  const reader::Event* first = events.next();
  return first != nullptr ? std::optional(first->time) : std::nullopt;
}

/// Seeks ever further ahead and then bisects, so that a long trace is not read whole.
Time last_time_in(reader::TraceSet& traces, Time first) {
  Time last = first;
  Time beyond = INT64_MAX;
  for (std::uint64_t step = 1'000'000'000; elapsed(last, beyond) > 1'000'000'000;) {
    step = std::min(step, elapsed(last, beyond) / 2);
    const Time trial = last + static_cast<Time>(step);
    if (const std::optional<Time> found = first_time_in(traces, {.begin = trial})) {
      last = std::max(*found, trial);
      step *= 2;
    } else {
      beyond = trial;
    }
  }
  reader::TraceReader events(traces, {.begin = last});
  while (const reader::Event* event = events.next()) {
    last = std::max(last, event->time);
  }
  return last;
}

}  // namespace

Result<ChosenRange> choose_range(const std::optional<std::string>& begin,
                                 const std::optional<std::string>& end, reader::TraceSet& traces) {
  ChosenRange chosen;
  if (!begin && !end) {
    return chosen;
  }
  const std::optional<Time> first = first_time_in(traces, {});
  std::optional<Time> last;
  const TraceTimes times{
      first.value_or(0),
      [&] { return last ? *last : last.emplace(first ? last_time_in(traces, *first) : 0); }};
  std::string bounds;
  const auto read = [&](const std::string& flag, const std::optional<std::string>& text,
                        Time& into) -> Result<> {
    if (!text) {
      return {};
    }
    const Result<Time> time = parse_time(*text, times);
    if (!time) {
      return fail(time.error().code, flag + ": " + time.error().message);
    }
    into = *time;
    bounds += fmt::format("{}{} is {}", bounds.empty() ? "" : " and ", flag, date_text(into));
    return {};
  };
  reader::TimeRange& range = chosen.range;
  RINGTAIL_TRY(read("--begin", begin, range.begin));
  RINGTAIL_TRY(read("--end", end, range.end));
  if (range.begin > range.end) {
    return fail(ErrorCode::usage, "--begin (" + date_text(range.begin) + ") is after --end (" +
                                      date_text(range.end) + ")");
  }
  if (first && !first_time_in(traces, range)) {
    chosen.miss = fmt::format("no event is in the range: {}, and the trace runs from {} to {}",
                              bounds, date_text(*first), date_text(times.last()));
  }
  return chosen;
}

}  // namespace ringtail::analysis
