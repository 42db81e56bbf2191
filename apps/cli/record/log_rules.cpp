#include "apps/cli/record/log_rules.hpp"

#include <algorithm>
#include <array>

#include "protocol/rules/pattern.hpp"
#include "protocol/session/domains.hpp"

namespace ringtail::cli {
namespace {

/// CRIT, ERR, WARNING, INFO and DEBUG.
constexpr std::array<LogLevel, 5> kCommonLevels{2, 3, 4, 6, kLeastSevereLogLevel};

struct LogDomain {
  Domain domain;
  const char* event;
  /// Its own for each of `kCommonLevels`.
  std::array<const char*, kCommonLevels.size()> levels;
};

constexpr LogDomain kLogDomains[] = {
    {Domain::python, "lttng_python:event", {"CRITICAL", "ERROR", "WARNING", "INFO", "DEBUG"}},
    {Domain::jul, "lttng_jul:event", {"OFF", "SEVERE", "WARNING", "INFO", "FINE"}},
    {Domain::log4j, "lttng_log4j:event", {"FATAL", "ERROR", "WARN", "INFO", "DEBUG"}},
    {Domain::log4j2, "lttng_log4j2:event", {"FATAL", "ERROR", "WARN", "INFO", "DEBUG"}},
};

std::string logger_pattern(const LogDomain& logs, const std::string& pattern) {
  return glob_match(pattern, logs.event) ? "*" : pattern;
}

/// Nothing if `rule` selects no record of the domain.
std::optional<Rule> rule_for_loggers(const LogDomain& logs, Rule rule) {
  if (std::ranges::any_of(rule.exclusions, [&](const std::string& exclusion) {
        return glob_match(exclusion, logs.event);
      })) {
    return std::nullopt;
  }
  rule.pattern = logger_pattern(logs, rule.pattern);
  const LogLevel level = std::exchange(rule.level, 0);
  if (rule.level_match == LevelMatch::at_least && level == kLeastSevereLogLevel) {
    rule.level_match = LevelMatch::any;
  }
  if (rule.level_match == LevelMatch::any) {
    return rule;
  }
  const auto as_severe = static_cast<std::size_t>(std::ranges::upper_bound(kCommonLevels, level) -
                                                  kCommonLevels.begin());
  if (as_severe == 0 ||
      (rule.level_match == LevelMatch::exactly && kCommonLevels[as_severe - 1] != level) ||
      !set_level(logs.domain, logs.levels[as_severe - 1], rule)) {
    return std::nullopt;
  }
  return rule;
}

}  // namespace

Result<> add_log_channels(Invocation& call, const std::string& session,
                          const std::optional<ChannelSettings>& settings,
                          const std::vector<Rule>& rules) {
  for (const LogDomain& logs : kLogDomains) {
    std::vector<Rule> own;
    for (const Rule& rule : rules) {
      if (const auto one = rule_for_loggers(logs, rule);
          one && std::ranges::count(own, *one) == 0) {
        own.push_back(*one);
      }
    }
    if (own.empty()) {
      continue;
    }
    const std::string channel = default_channel(logs.domain);
    if (settings) {
      RINGTAIL_TRY(call.ask(request::EnableChannels{session, logs.domain, {channel}, settings}));
    }
    RINGTAIL_TRY(call.ask(request::EnableRules{session, logs.domain, channel, own}));
  }
  return {};
}

void hide_unmatched_log_rules(SessionStatus& status) {
  std::vector<ChannelConfig>& channels = status.config.channels;
  for (std::size_t index = 0; index < std::min(channels.size(), status.channels.size()); ++index) {
    const auto* logs = std::ranges::find(kLogDomains, channels[index].domain, &LogDomain::domain);
    const std::vector<RuleStatus>& outcomes = status.channels[index].rules;
    for (std::size_t r = 0; logs != std::end(kLogDomains) && r < outcomes.size(); ++r) {
      RuleConfig& entry = channels[index].rules.at(r);
      entry.enabled = std::ranges::any_of(outcomes[r].notes, [](const std::string& note) {
        return note.starts_with("the filter");
      });
      for (std::size_t own = 0; own < status.channels.front().rules.size(); ++own) {
        RuleConfig& asked = channels.front().rules.at(own);
        if (!outcomes[r].matched.empty() && status.channels.front().rules[own].matched.empty() &&
            logger_pattern(*logs, asked.rule.pattern) == entry.rule.pattern) {
          asked.enabled = false;
        }
      }
    }
  }
}

}  // namespace ringtail::cli
