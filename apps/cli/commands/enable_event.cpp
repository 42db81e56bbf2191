#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/arguments/kernel_flags.hpp"
#include "apps/cli/arguments/operands.hpp"
#include "apps/cli/arguments/setting_flags.hpp"
#include "apps/cli/commands/commands.hpp"
#include "apps/cli/replies/confirmations.hpp"
#include "apps/cli/replies/setting_names.hpp"
#include "apps/cli/replies/status_json.hpp"
#include "apps/cli/replies/status_text.hpp"
#include "protocol/session/probe_spec.hpp"

namespace ringtail::cli {
namespace {

/// Gives `rules` the kind and location that the flags name.
Result<> read_kinds(const Flags& flags, Domain domain, std::vector<Rule>& rules) {
  RINGTAIL_LET(kind, read_event_kind(flags));
  if (!kind) {
    if (domain == Domain::kernel && flags.has("--all")) {
      rules.emplace_back(Rule(rules.front())).kind = EventKind::syscall;
    }
    return {};
  }
  if (has_probe_spec(*kind)) {
    RINGTAIL_LET(rule, with_probe_spec(rules.front(), *kind, *flags.value("--" + name_of(*kind))));
    rules = {rule};
    return {};
  }
  const bool is_probe = *kind > EventKind::syscall;
  if (is_probe && (rules.size() != 1 || flags.has("--all"))) {
    return fail(ErrorCode::usage, "give one name for the event of --" + name_of(*kind));
  }
  RINGTAIL_LET(location,
               resolve_location(*kind, is_probe ? *flags.value("--" + name_of(*kind)) : ""));
  for (Rule& rule : rules) {
    rule.kind = *kind;
    rule.location = location;
  }
  return {};
}

Result<> run_enable_event(Invocation& call) {
  const bool has_spec = call.flags.has("--usdt") || call.flags.has("--call");
  if (has_spec && (call.flags.operand() || call.flags.has("--all"))) {
    return fail(ErrorCode::usage, "--usdt and --call name their events themselves");
  }
  RINGTAIL_LET(patterns, has_spec ? Words{} : named_patterns(call.flags, "--all"));
  RINGTAIL_LET(domain, read_domain(call.flags));
  RINGTAIL_LET(rules, read_rules(call.flags, patterns.empty() ? Words{"*"} : patterns, domain));
  RINGTAIL_TRY(read_kinds(call.flags, domain, rules));
  RINGTAIL_LET(sample_hz, read_sample_rate(call.flags));
  for (Rule& rule : rules) {
    rule.sample_hz = sample_hz;
  }
  RINGTAIL_LET(session, call.session());
  const std::string channel = call.flags.value("--channel").value_or("");
  RINGTAIL_TRY(call.tell(request::EnableRules{session, domain, channel, rules}));
  for (const Rule& rule : rules) {
    call.confirm(session, fmt::format("Session {}: rule {} enabled{}.", session,
                                      describe_rule(rule, domain), in_channel(channel)));
    call.console.document()["rules"].push_back(json_of(rule, domain));
  }
  return {};
}

}  // namespace

Command enable_event_command() {
  return {
      {.name = "enable-event",
       .summary = "Add a rule that selects events, or enable one again",
       .operands = "PATTERN[,PATTERN]...",
       .most_operands = 1,
       .flags =
           FlagTable{{"-a,--all", "", "Every event, the same as the pattern '*'"}} + rule_flags() +
           session_flag() + channel_flag(kDefaultChannel) + domain_flags() +
           event_kind_flags(true) +
           FlagTable{
               {"--sample", "HZ",
                "With -k ringtail_sample: the samples in a second, 1 to 10,000 (default: 997)"}},
       .details =
           "In a pattern, * matches any text. Rules apply at once to running programs. "
           "`status` shows what each rule matched, or why it matched nothing. In a logging "
           "domain, patterns match the names of loggers and levels are that library's own. "
           "With -k, --all is every tracepoint and system call, and a probe's event is called "
           "by the name given. --usdt and --call take no name.\n\nA pattern has at most 512 bytes, "
           "and a channel 4,096 rules. "
           "The levels of programs are EMERG, ALERT, CRIT, ERR, WARNING, NOTICE, INFO, "
           "DEBUG_SYSTEM, DEBUG_PROGRAM, DEBUG_PROCESS, DEBUG_MODULE, DEBUG_UNIT, "
           "DEBUG_FUNCTION, DEBUG_LINE and DEBUG.",
       .examples = {"enable-event 'shop:*' --exclude shop:poll",
                    "enable-event shop:order --filter 'price > 100 && item == \"tea*\"'",
                    "enable-event -k --syscall openat,close",
                    "enable-event -k --userspace-probe ./app:parse parse_called",
                    "enable-event -k --usdt './app:db:query__*(sql=str(arg0))'"}},
      run_enable_event};
}

}  // namespace ringtail::cli
