#include "actors/session/session_status.hpp"

#include <algorithm>
#include <iterator>

namespace ringtail::actors {

bool Warnings::add(const std::string& warning) {
  constexpr std::size_t kMost = 32;
  if (lines_.size() >= kMost || std::ranges::count(lines_, warning) != 0) {
    return false;
  }
  lines_.push_back(warning);
  if (lines_.size() == kMost) {
    lines_.emplace_back("there may be more warnings than these");
  }
  return true;
}

void add_to(SessionStatus& status, ChannelReport report) {
  status.channels.push_back(std::move(report.status));
  std::ranges::move(report.warnings, std::back_inserter(status.warnings));
}

void add_to(SessionStatus& status, const CatalogReport& report) {
  if (report.missing_buffers > 0) {
    status.warnings.push_back("the daemon was restarted, and no program has returned " +
                              std::to_string(report.missing_buffers) +
                              " of its buffers: the counts leave those out, and what was "
                              "not yet written from them is lost");
  }
}

void add_to(SessionStatus& status, const sinks::Shortfall& shortfall) {
  const std::size_t channels = std::min(shortfall.undelivered.size(), status.channels.size());
  for (std::size_t channel = 0; channel < channels; ++channel) {
    Counts& counts = status.channels[channel].counts;
    const std::uint64_t lost = std::min(shortfall.undelivered[channel], counts.recorded);
    counts.recorded -= lost;
    counts.lost.output_failed += lost;
  }
  std::ranges::copy(shortfall.warnings, std::back_inserter(status.warnings));
}

std::vector<std::string> idle_rules(const request::EnableRules& enabled, const SeenEvents& seen) {
  std::vector<std::string> warnings;
  // With no program yet there is nothing to tell a slip from an event still to come.
  if (enabled.domain != Domain::kernel && seen.types.empty()) {
    return warnings;
  }
  for (const Rule& rule : enabled.rules) {
    if (const RuleStatus status = explain(rule, enabled.domain, seen); status.matched.empty()) {
      warnings.push_back("rule " + quote(rule.pattern) +
                         " records nothing so far: " + status.notes.front());
    }
  }
  return warnings;
}

}  // namespace ringtail::actors
