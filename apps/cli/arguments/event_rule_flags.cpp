#include "apps/cli/arguments/event_rule_flags.hpp"

#include <algorithm>
#include <functional>

#include "apps/cli/arguments/kernel_flags.hpp"
#include "apps/cli/replies/rule_types.hpp"
#include "apps/cli/replies/setting_names.hpp"
#include "apps/flags/quantities.hpp"
#include "protocol/ctf/spans.hpp"
#include "protocol/rules/filter_parser.hpp"
#include "protocol/session/domains.hpp"
#include "protocol/session/probe_spec.hpp"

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

/// Whether the filter or a capture reads what only the end of a call has.
bool reads_end_of_call(const Flags& flags, const Rule& rule) {
  Words at_end{std::string(kReturnField), std::string(kDurationField)};
  const ProbeSpec spec = parse_probe_spec(rule.kind, rule.location).value_or(ProbeSpec{});
  for (const ProbeField& field : spec.fields.value_or(std::vector<ProbeField>{})) {
    if (field.argument == ProbeField::kReturned) {
      at_end.push_back(field.name);
    }
  }
  Words read = flags.values("--capture");
  if (const Result<FilterExpression> filter = parse_filter(rule.filter)) {
    std::ranges::transform(names_in(*filter), std::back_inserter(read), &FilterExpression::text);
  }
  return std::ranges::find_first_of(read, at_end) != read.end();
}

/// From --usdt or --call, or else from --location.
Result<Rule> read_probe_spec(const Flags& flags, const Rule& start) {
  const auto text =
      flags.has("--location") ? flags.value("--location") : flags.value("--" + name_of(start.kind));
  if (!text || flags.has("--name") || flags.has("--event-name")) {
    return fail(ErrorCode::usage, "this type takes a --location, which also names its events");
  }
  RINGTAIL_LET(rule, with_probe_spec(start, start.kind, *text));
  if (rule.kind == EventKind::call) {
    rule.pattern += reads_end_of_call(flags, rule) ? kEndSuffix : kBeginSuffix;
  }
  return rule;
}

}  // namespace

FlagTable event_rule_flags() {
  return FlagTable{
             {"-t,--type", "TYPE", "The kind of event (default: user)"},
             {"-n,--name", "NAME",
              "Names the trigger, the events or a snapshot. For events it is a pattern (default: "
              "*)"},
             {"-x,--exclude-name", "PATTERN", "Leave these events out", Occurs::repeatedly},
             {"-l,--log-level", "LEVEL[..]", "Exactly this level, or with .. at least as severe"},
             {"-f,--filter", "EXPR", "Only events for which this is true"},
             {"--longer-than", "TIME",
              "The name is of spans, and one fires when it ends after more than this"},
             {"-L,--location", "PLACE",
              "Where a probe goes, as for enable-event --probe, --userspace-probe, --usdt or "
              "--call"},
             {"-E,--event-name", "NAME", "The name of a probe's event (default: its location)"},
             {"--capture", "FIELD",
              "Put this in notifications: NAME, NAME[3], $ctx.NAME or $app.PROVIDER:NAME. At most "
              "64",
              Occurs::repeatedly},
             {"-s,--session", "SESSION",
              "Watch only its programs while it records, and end with it"}} +
         probe_spec_flags(Occurs::once);
}

Result<> read_event_rule(const Flags& flags, TriggerCondition& condition) {
  RuleType type = rule_types().front();
  RINGTAIL_TRY(flags.at_most_one_of({"--usdt", "--call", "--type"}));
  RINGTAIL_TRY(flags.at_most_one_of({"--usdt", "--call", "--location"}));
  if (flags.has("--usdt") || flags.has("--call")) {
    type = {.kind = flags.has("--usdt") ? EventKind::usdt : EventKind::call};
  }
  RINGTAIL_TRY(flags.read("--type", type, parse_rule_type));
  Rule rule{.pattern = flags.value("--name").value_or("*"),
            .exclusions = flags.values("--exclude-name"),
            .filter = flags.value("--filter").value_or(""),
            .kind = type.kind};
  if (flags.has("--filter") && rule.filter.empty()) {
    return fail(ErrorCode::invalid_filter, "the filter is empty");
  }
  if (has_probe_spec(type.kind)) {
    RINGTAIL_LET(probed, read_probe_spec(flags, rule));
    rule = probed;
  } else if (type.kind > EventKind::syscall) {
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
