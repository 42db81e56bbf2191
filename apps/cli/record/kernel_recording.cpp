#include "apps/cli/record/kernel_recording.hpp"

#include <unistd.h>

#include <algorithm>

#include "apps/cli/arguments/kernel_flags.hpp"
#include "protocol/session/kernel_rules.hpp"

namespace ringtail::cli {

namespace {

std::vector<Rule> rules_for(const Words& patterns) {
  std::vector<Rule> rules;
  for (const std::string& pattern : patterns) {
    rules.push_back({.pattern = pattern});
  }
  return rules;
}

/// Passes over those that the channel has.
Result<> enable_in_kernel(Invocation& call, const std::string& session, std::vector<Rule> rules,
                          const std::vector<Rule>& enabled) {
  std::erase_if(rules, [&](const Rule& rule) { return std::ranges::count(enabled, rule) != 0; });
  if (!rules.empty()) {
    RINGTAIL_TRY(call.ask(request::EnableRules{session, Domain::kernel, kDefaultChannel, rules}));
  }
  return {};
}

Result<> set_up_channel(Invocation& call, const std::string& session,
                        const std::optional<ChannelSettings>& settings, Words contexts,
                        const std::vector<Rule>& rules) {
  const bool explains = call.flags.has("--why");
  for (const char* needed : {"vpid", "vtid", "procname", "pid", "tid"}) {
    if (explains && std::ranges::count(contexts, needed) == 0) {
      contexts.emplace_back(needed);
    }
  }
  RINGTAIL_TRY(
      call.ask(request::EnableChannels{session, Domain::kernel, {kDefaultChannel}, settings}));
  if (!contexts.empty()) {
    RINGTAIL_TRY(call.ask(request::AddContexts{session, Domain::kernel, "", contexts}));
  }
  RINGTAIL_TRY(enable_in_kernel(call, session, rules, {}));
  if (!explains) {
    return {};
  }
  return enable_in_kernel(
      call, session,
      rules_for({"sched_switch", "sched_waking", "sched_wakeup_new", "sched_process_fork",
                 "sched_process_exit", "lttng_statedump_*"}),
      rules);
}

/// --why alone is content with the programs' own events, if the kernel's cannot be had.
Result<> forgive_why(Invocation& call, Result<> outcome, const std::vector<Rule>& rules) {
  if (outcome || !rules.empty() ||
      (outcome.error().code != ErrorCode::permission_denied &&
       outcome.error().code != ErrorCode::unsupported)) {
    return outcome;
  }
  call.console.warn("--why records nothing of the kernel: " + outcome.error().message);
  return {};
}

}  // namespace

FlagTable cause_flags() {
  return {
      {"--why", "", "Also record what `ringtail why` needs, as far as the daemon's rights allow"}};
}

FlagTable kernel_recording_flags() {
  return cause_flags() + FlagTable{{"-k,--kernel", "PATTERN,...",
                                    "Also record these kernel tracepoints", Occurs::repeatedly},
                                   {"--syscall", "PATTERN,...", "Also record these system calls",
                                    Occurs::repeatedly},
                                   {"--userspace-probe", "PATH:FUNCTION",
                                    "Also record the calls of this function", Occurs::repeatedly}};
}

Result<std::vector<Rule>> read_kernel_rules(const Flags& flags) {
  RINGTAIL_TRY(flags.at_most_one_of({"--why", "--no-context"}));
  // With --event, the filter and the exclusions are written for those events.
  const bool narrows = !flags.has("--event");
  std::vector<Rule> rules;
  const auto add = [&](Rule rule) {
    if (std::ranges::count(rules, rule) == 0) {
      rules.push_back(std::move(rule));
    }
  };
  const std::string filter = narrows ? flags.value("--filter").value_or("") : "";
  for (const auto& [flag, kind] :
       {std::pair{"--kernel", EventKind::tracepoint}, {"--syscall", EventKind::syscall}}) {
    for (const std::string& pattern : flags.list(flag)) {
      const bool excludes = narrows && pattern.find('*') != std::string::npos;
      add({.pattern = pattern,
           .exclusions = excludes ? flags.list("--exclude") : Words{},
           .filter = filter,
           .kind = kind});
    }
  }
  for (const std::string& text : flags.values("--userspace-probe")) {
    RINGTAIL_LET(location, resolve_location(EventKind::userspace_probe, text));
    add({.pattern = location.substr(location.rfind(':') + 1),
         .filter = filter,
         .kind = EventKind::userspace_probe,
         .location = location});
  }
  if (flags.has("--kernel")) {
    add({.pattern = "lttng_statedump_*"});
  }
  return rules;
}

Words contexts_for(Domain domain, Words contexts) {
  std::erase_if(contexts, [&](const std::string& name) {
    const Result<Context> context = parse_context(name);
    return context && !check_context_in(domain, *context);
  });
  // Processes of different containers share a vpid, and nothing else in a kernel event parts them.
  if (domain == Domain::kernel && std::ranges::count(contexts, "vpid") != 0 &&
      std::ranges::count(contexts, "pid") == 0) {
    contexts.emplace_back("pid");
  }
  return contexts;
}

Result<> add_kernel_channel(Invocation& call, const std::string& session,
                            std::optional<ChannelSettings> settings, const Words& contexts,
                            const std::vector<Rule>& rules) {
  if (settings) {
    settings->blocking_timeout_us = 0;
    settings->ownership = Ownership::user;
    settings->allocation = Allocation::per_cpu;
  }
  const Tracker own_descendants{TrackerKind::descendants, false, {std::to_string(::getpid())}};
  RINGTAIL_TRY(call.ask(request::Track{session, Domain::kernel, {own_descendants}}));
  return forgive_why(call, set_up_channel(call, session, settings, contexts, rules), rules);
}

Result<> add_causes(Invocation& call, const std::string& session) {
  RINGTAIL_TRY(
      call.ask(request::AddContexts{.session = session, .contexts = {"vpid", "vtid", "procname"}}));
  return forgive_why(call, set_up_channel(call, session, std::nullopt, {}, {}), {});
}

}  // namespace ringtail::cli
