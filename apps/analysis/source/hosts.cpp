#include "apps/analysis/source/hosts.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <set>

#include "apps/analysis/text/time_text.hpp"
#include "protocol/rules/nearest.hpp"
#include "protocol/rules/pattern.hpp"
#include "protocol/wire/amounts.hpp"

namespace ringtail::analysis {
namespace {

struct GivenOffset {
  std::string host_pattern;
  Time offset = 0;
};

Result<GivenOffset> parse_clock_offset(std::string_view text) {
  const auto refuse = [&](const std::string& why) {
    return fail(ErrorCode::usage, "--clock-offset: " + why);
  };
  const std::size_t equals = text.rfind('=');
  if (equals == std::string_view::npos || equals == 0) {
    return refuse(quote(text) + " is not HOST=TIME, such as robot=-5s");
  }
  std::string_view amount = without_spaces_around(text.substr(equals + 1));
  const bool is_negative = amount.starts_with('-');
  amount.remove_prefix(is_negative || amount.starts_with('+') ? 1 : 0);
  const std::chrono::nanoseconds step(1);
  const Result<std::uint64_t> size = parse_duration(amount, step, step);
  if (!size) {
    return refuse(size.error().message);
  }
  if (*size != 0 && parse_whole_number(amount)) {
    return refuse(quote(amount) + " needs a unit, such as s, ms or us");
  }
  if (*size > ClockMeasurement::kLimit / 2) {
    return refuse(quote(amount) + " is more than 73 years");
  }
  const auto offset = static_cast<Time>(*size);
  return GivenOffset{std::string(text.substr(0, equals)), is_negative ? -offset : offset};
}

std::string_view host_name(const reader::Trace& trace) { return trace.metadata->env("hostname"); }

/// When the trace's clock read 0, by its host's own wall clock.
Time stated_origin(const reader::Trace& trace) {
  const auto& clocks = trace.metadata->clocks;
  return std::clamp(clocks.empty() ? 0 : static_cast<Time>(clocks.begin()->second.offset),
                    -ClockMeasurement::kLimit, ClockMeasurement::kLimit);
}

/// Traces that must get one origin, since a span or a wait may begin in one and end in another.
struct SharedOrigin {
  std::optional<ClockMeasurement> measured;
  std::vector<reader::Trace*> traces;
};

/// Origins further apart have a suspend or a step of the wall clock between them.
bool are_close(Time first, Time second) { return std::abs(first - second) < 100'000'000; }

/// Those of one session share, and so do sessions that a host ran at the same time.
std::vector<SharedOrigin> share_origins(const std::vector<reader::Trace*>& of_one_boot) {
  std::map<Time, SharedOrigin> sessions;
  for (reader::Trace* trace : of_one_boot) {
    SharedOrigin& session = sessions[stated_origin(*trace)];
    session.traces.push_back(trace);
    if (trace->clock) {
      include_in(session.measured, *trace->clock);
    }
  }
  std::multimap<Time, std::pair<ClockMeasurement, const SharedOrigin*>> by_start;
  for (const auto& [origin, session] : sessions) {
    if (session.measured) {
      by_start.emplace(session.measured->first, std::pair(*session.measured, &session));
    }
  }
  // A sender is measured only every few seconds, so sessions may overlap beyond what is noted.
  constexpr Time kSlackNs = 10'000'000'000;
  std::vector<SharedOrigin> groups;
  ClockMeasurement latest;
  for (const auto& [first, entry] : by_start) {
    const auto& [measured, session] = entry;
    if (latest.is_set_by_hand() || measured.is_set_by_hand() || first > latest.last + kSlackNs ||
        !are_close(latest.origin(), measured.origin())) {
      groups.emplace_back();
      latest = measured;
    }
    latest.include(measured);
    groups.back().measured = latest;
    std::ranges::copy(session->traces, std::back_inserter(groups.back().traces));
  }
  // What the host has stored itself must stay in step with what it has sent.
  for (const auto& entry : sessions) {
    const auto found = std::ranges::find_if(groups, [&](const SharedOrigin& group) {
      return !entry.second.measured && are_close(stated_origin(*group.traces.front()), entry.first);
    });
    if (found != groups.end()) {
      std::ranges::copy(entry.second.traces, std::back_inserter(found->traces));
    }
  }
  return groups;
}

HostClock correction_for(const reader::Trace& trace, const ClockMeasurement& measured) {
  const Time stated = stated_origin(trace);
  HostClock clock{std::string(host_name(trace)), measured.origin() - stated};
  if (measured.is_set_by_hand()) {
    return clock;
  }
  clock.error = measured.error();
  // No exchange has shown the clock to be wrong, and PTP may well keep it better than they can.
  if (measured.not_before <= stated && stated <= measured.not_after) {
    *clock.error += static_cast<std::uint64_t>(std::abs(std::exchange(clock.offset, 0)));
  }
  return clock;
}

/// Leaves in each trace's `clock` what it is to be corrected by.
void settle_clocks(reader::TraceSet& traces, const std::vector<GivenOffset>& given) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<reader::Trace*>> boots;
  for (reader::Trace& trace : traces.traces()) {
    const auto found = std::find_if(given.rbegin(), given.rend(), [&](const GivenOffset& each) {
      return glob_match(each.host_pattern, host_name(trace));
    });
    if (found != given.rend()) {
      const Time origin = std::clamp(stated_origin(trace) + found->offset,
                                     -ClockMeasurement::kLimit, ClockMeasurement::kLimit);
      trace.clock = ClockMeasurement{.not_before = origin, .not_after = origin};
    } else {
      boots[{host_name(trace), trace.metadata->clock_uuid}].push_back(&trace);
    }
  }
  for (const auto& [boot, of_boot] : boots) {
    for (const SharedOrigin& group : share_origins(of_boot)) {
      for (reader::Trace* trace : group.traces) {
        trace->clock = group.measured;
      }
    }
  }
}

/// Of what can put one host's events on the wrong side of another's.
void warn_of_doubtful_clocks(AlignedTraces& aligned) {
  std::set<std::string_view> hosts;
  std::set<std::string_view> unmeasured;
  const reader::Trace* drifted = nullptr;
  Time drift = 1'000'000;
  for (const reader::Trace& trace : aligned.traces->traces()) {
    hosts.insert(host_name(trace));
    if (!trace.clock) {
      unmeasured.insert(host_name(trace));
    } else if (const std::int64_t moved = trace.clock->not_before - trace.clock->not_after;
               moved > drift) {
      drift = moved;
      drifted = &trace;
    }
  }
  if (hosts.size() > 1 && !unmeasured.empty() &&
      std::ranges::any_of(aligned.clocks,
                          [](const HostClock& each) { return each.error.has_value(); })) {
    aligned.warnings.push_back(fmt::format(
        "no relay has measured the clock of {}{}, so its times are as it recorded them; "
        "--clock-offset corrects them",
        quote(*unmeasured.begin()), unmeasured.size() > 1 ? ", among others" : ""));
  }
  if (drifted != nullptr && (hosts.size() > 1 || drift > 1'000'000'000)) {
    aligned.warnings.push_back(fmt::format(
        "the clock of {} drifted by {} against the relay's, so its times may be half of that off; "
        "read fewer chunks at once",
        quote(host_name(*drifted)), duration_text(static_cast<std::uint64_t>(drift))));
  }
}

}  // namespace

Result<AlignedTraces> open_aligned(const std::vector<std::string>& paths,
                                   const std::vector<std::string>& hosts,
                                   const std::vector<std::string>& clock_offsets) {
  std::vector<GivenOffset> given;
  std::vector<std::string> patterns = hosts;
  for (const std::string& text : clock_offsets) {
    RINGTAIL_LET(offset, parse_clock_offset(text));
    patterns.push_back(offset.host_pattern);
    given.push_back(std::move(offset));
  }

  std::set<std::string> met;
  bool has_chosen = false;
  auto traces = reader::TraceSet::open(paths, [&](std::string_view host) {
    met.emplace(host);
    const bool is_chosen = hosts.empty() || std::ranges::any_of(hosts, [&](const auto& pattern) {
                             return glob_match(pattern, host);
                           });
    has_chosen = has_chosen || is_chosen;
    return is_chosen;
  });
  AlignedTraces aligned;
  for (const std::string& pattern : patterns) {
    if (std::ranges::none_of(met, [&](const auto& host) { return glob_match(pattern, host); })) {
      aligned.warnings.push_back("no host matches " + quote(pattern) +
                                 nearest_hint(pattern, {met.begin(), met.end()}));
    }
  }
  if (!traces) {
    return met.empty() || has_chosen ? fail(traces.error())
                                     : fail(ErrorCode::not_found, aligned.warnings.front());
  }
  aligned.traces = std::move(*traces);

  settle_clocks(*aligned.traces, given);
  std::map<std::string, HostClock> by_host;
  aligned.traces->shift([&](const reader::Trace& trace) -> Time {
    if (!trace.clock) {
      return 0;
    }
    const HostClock clock = correction_for(trace, *trace.clock);
    HostClock& shown = by_host.try_emplace(clock.host, clock).first->second;
    shown = clock.error > shown.error ? clock : shown;
    return clock.offset;
  });
  for (auto& [host, clock] : by_host) {
    aligned.clocks.push_back(std::move(clock));
  }
  warn_of_doubtful_clocks(aligned);
  return aligned;
}

}  // namespace ringtail::analysis
