#include "apps/cli/arguments/event_rule_flags.hpp"

#include <algorithm>
#include <functional>

#include "apps/cli/arguments/kernel_flags.hpp"
#include "apps/cli/replies/rule_types.hpp"
#include "apps/flags/quantities.hpp"
#include "protocol/session/domains.hpp"

namespace ringtail::cli {
namespace {

Result<RuleType> parse_rule_type(const std::string& text) {
  Words full_names;
  for (const RuleType& type : rule_types()) {
    if (std::ranges::count(type.names, text) != 0) {
      return type;
    }
    full_names.push_back(type.names.front());
  }
  return fail(parse_choice(text, full_names).error());
}

/// LEVEL, LEVEL.. or just the two dots.
Result<Rule> with_level_range(Rule rule, Domain domain, std::string_view text) {
  if (text == "..") {
    return rule;
  }
  rule.level_match = text.ends_with("..") ? LevelMatch::at_least : LevelMatch::exactly;
  text.remove_suffix(text.ends_with("..") ? 2 : 0);
  if (text.find("..") != std::string_view::npos) {
    return fail(ErrorCode::usage, "a range of levels can only be LEVEL.., for that or worse");
  }
  return set_level(domain, text, rule).map([&] { return rule; });
}

Result<> read_probe(const Flags& flags, Rule& rule) {
  if (flags.has("--name") || !flags.has("--location")) {
    return fail(ErrorCode::usage, "a probe needs a --location, and is named with --event-name");
  }
  rule.pattern = flags.value("--event-name").value_or(*flags.value("--location"));
  return flags.read("--location", rule.location, std::bind_front(resolve_location, rule.kind));
}

}  // namespace

FlagTable event_rule_flags() {
  return {{"-t,--type", "TYPE", "The kind of event (default: user)"},
          {"-n,--name", "NAME",
           "Names the trigger, the events or a snapshot. For events it is a pattern (default: *)"},
          {"-x,--exclude-name", "PATTERN", "Leave these events out", Occurs::repeatedly},
          {"-l,--log-level", "LEVEL[..]", "Exactly this level, or with .. at least as severe"},
          {"-f,--filter", "EXPR", "Only events for which this is true"},
          {"--longer-than", "TIME",
           "The name is of spans, and one fires when it ends after more than this"},
          {"-L,--location", "PLACE",
           "Where a probe goes, as for enable-event --probe or --userspace-probe"},
          {"-E,--event-name", "NAME", "The name of a probe's event (default: its location)"},
          {"--capture", "FIELD",
           "Put this in notifications: NAME, NAME[3], $ctx.NAME or $app.PROVIDER:NAME. At most 64",
           Occurs::repeatedly},
          {"-s,--session", "SESSION", "Watch only its programs while it records, and end with it"}};
}

Result<> read_event_rule(const Flags& flags, TriggerCondition& condition) {
  RuleType type = rule_types().front();
  RINGTAIL_TRY(flags.read("--type", type, parse_rule_type));
  Rule rule{.pattern = flags.value("--name").value_or("*"),
            .exclusions = flags.values("--exclude-name"),
            .filter = flags.value("--filter").value_or(""),
            .kind = type.kind};
  if (flags.has("--filter") && rule.filter.empty()) {
    return fail(ErrorCode::invalid_filter, "the filter is empty");
  }
  if (type.kind > EventKind::syscall) {
    RINGTAIL_TRY(read_probe(flags, rule));
  } else if (flags.has("--location") || flags.has("--event-name")) {
    return fail(ErrorCode::usage, "only a probe has a --location and an --event-name");
  }
  if (type.domain == Domain::kernel && flags.has("--log-level")) {
    return fail(ErrorCode::usage, "kernel events have no --log-level");
  }
  RINGTAIL_TRY(
      flags.read("--log-level", rule, std::bind_front(with_level_range, rule, type.domain)));
  condition = {.session = flags.value("--session").value_or(""),
               .domain = type.domain,
               .rule = rule,
               .syscall_site = type.site,
               .captures = flags.values("--capture")};
  return flags.read("--longer-than", condition.longer_than_ns, parse_time_with_unit);
}

}  // namespace ringtail::cli
