#include <algorithm>
#include <map>

#include "protocol/rules/filter_compiler.hpp"
#include "protocol/rules/nearest.hpp"
#include "protocol/rules/pattern.hpp"
#include "protocol/session/channel_edits.hpp"
#include "protocol/session/checks.hpp"
#include "protocol/session/edits.hpp"
#include "protocol/session/kernel_rules.hpp"
#include "protocol/session/limits.hpp"
#include "protocol/wire/encoding.hpp"

namespace ringtail {
namespace {

/// Equal for rules that differ only in how they are written.
std::string identity_of(Rule rule) {
  rule.pattern = without_repeated_stars(rule.pattern);
  for (std::string& exclusion : rule.exclusions) {
    exclusion = without_repeated_stars(exclusion);
  }
  std::ranges::sort(rule.exclusions);
  rule.exclusions.erase(std::ranges::unique(rule.exclusions).begin(), rule.exclusions.end());
  rule.level = rule.level_match == LevelMatch::any ? 0 : rule.level;
  rule.logger_level = rule.level_match == LevelMatch::any ? 0 : rule.logger_level;
  return wire::encode(rule);
}

Result<> check_rule(const Rule& rule) {
  RINGTAIL_TRY(validate(rule));
  return rule.filter.empty() ? Result<>()
                             : parse_filter(rule.filter).and_then(check_filter_contexts);
}

/// One line a rule, for its first exclusion that removes nothing or everything.
void warn_of_exclusions(const Rule& rule, std::vector<std::string>& warnings) {
  for (const std::string& exclusion : rule.exclusions) {
    const bool escapes = exclusion.find('\\') != std::string::npos;
    const bool one_name = exclusion.find('*') == std::string::npos;
    if (!escapes &&
        (one_name ? !glob_match(rule.pattern, exclusion) : glob_match(exclusion, rule.pattern))) {
      warnings.push_back("exclusion " + quote(exclusion) + " removes " +
                         (one_name ? "no" : "every") + " event from " + quote(rule.pattern));
      return;
    }
  }
}

}  // namespace

Result<Done> apply(SessionConfig& config, const request::EnableRules& enable) {
  if (enable.rules.empty()) {
    return fail(ErrorCode::invalid_argument, "no event is named");
  }
  RINGTAIL_LET(channel, existing_or_new_channel(config, enable.domain, enable.channel));
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < channel->rules.size(); ++i) {
    places.emplace(identity_of(channel->rules[i].rule), i);
  }
  Done done;
  for (const Rule& rule : enable.rules) {
    RINGTAIL_TRY(check_rule(rule));
    RINGTAIL_TRY(check_rule_in(channel->domain, rule));
    const auto [place, is_new] = places.emplace(identity_of(rule), channel->rules.size());
    if (is_new) {
      channel->rules.push_back({rule});
      RINGTAIL_TRY(check_count(channel->rules.size(), kMaxChannelRules, "a channel", "rules"));
    } else if (std::exchange(channel->rules[place->second].enabled, true)) {
      return fail(
          ErrorCode::rule_exists,
          "rule " + quote(rule.pattern) + " is already enabled in channel " + quote(channel->name));
    }
  }
  RINGTAIL_TRY(check_config_size(config));
  for (const Rule& rule : enable.rules) {
    warn_of_exclusions(rule, done.warnings);
  }
  if (!channel->enabled) {
    done.warnings.push_back("channel " + quote(channel->name) +
                            " is disabled, and records nothing until it is enabled");
  }
  return done;
}

Result<Done> apply(SessionConfig& config, const request::DisableRules& disable) {
  RINGTAIL_LET(channel, existing_channel(config, disable.domain, disable.channel));
  RINGTAIL_TRY(check_count(disable.patterns.size(), kMaxChannelRules, "a channel", "rules"));
  std::vector<std::string> patterns;
  std::vector<RuleConfig*> entries;
  for (RuleConfig& entry : channel->rules) {
    if (disable.kind.value_or(entry.rule.kind) != entry.rule.kind) {
      continue;
    }
    entries.push_back(&entry);
    patterns.push_back(without_repeated_stars(entry.rule.pattern));
    entry.enabled = entry.enabled && !disable.patterns.empty();
  }
  for (const std::string& given : disable.patterns) {
    RINGTAIL_TRY(validate_pattern(given, "event pattern"));
    const std::string wanted = without_repeated_stars(given);
    bool found = false;
    for (std::size_t i = 0; i < patterns.size(); ++i) {
      if (patterns[i] == wanted) {
        entries[i]->enabled = false;
        found = true;
      }
    }
    if (!found) {
      const auto wider = std::ranges::find_if(
          patterns, [&](const std::string& pattern) { return glob_match(pattern, given); });
      return fail(ErrorCode::rule_not_found,
                  "channel " + quote(channel->name) + " has no rule " + quote(given) +
                      (wider == patterns.end()
                           ? nearest_hint(given, patterns)
                           : "; disable " + quote(*wider) + " and enable it with an exclusion"));
    }
  }
  return Done{};
}

}  // namespace ringtail
