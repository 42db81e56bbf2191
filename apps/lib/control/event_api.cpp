#include "apps/lib/control/conversions.hpp"
#include "protocol/session/domains.hpp"

using namespace ringtail;
using namespace ringtail::ctl;

namespace {

const ringtail_ctl_event* c_event(Arena& arena, Domain domain, const RuleConfig& config,
                                  const RuleStatus& status) {
  return arena.keep<ringtail_ctl_event>({.rule = c_rule(arena, domain, config.rule),
                                         .matched = arena.copy(status.matched),
                                         .notes = arena.copy(status.notes),
                                         .enabled = config.enabled ? 1 : 0});
}

const ringtail_ctl_field* c_field(Arena& arena, const FieldSchema& field) {
  return arena.keep<ringtail_ctl_field>({.name = arena.copy(field.name),
                                         .type = arena.copy(describe_type(field)),
                                         .filter_only = field.filter_only ? 1 : 0});
}

int list_offered(ringtail_ctl_domain domain, EventKind kind,
                 const ringtail_ctl_tracepoint* const** tracepoints) {
  return api_call([&](Client& client) -> Result<int> {
    RINGTAIL_TRY(required(tracepoints, "the place for the list"));
    RINGTAIL_LET(known, read_enum<Domain>(domain, "domain"));
    RINGTAIL_LET(list, client.ask(request::ListPrograms{known, kind}));
    Arena arena;
    std::vector<const ringtail_ctl_tracepoint*> items;
    for (const ProgramEvents& program : list.programs) {
      const char* name = arena.copy(program.name);
      const char* executable = arena.copy(program.executable);
      for (const EventSchema& event : program.events) {
        items.push_back(arena.keep<ringtail_ctl_tracepoint>(
            {.name = arena.copy(event.name),
             .fields = arena.list(arena.each(event.fields, c_field)),
             .program = name,
             .executable = executable,
             .pid = program.pid,
             .uid = program.uid,
             .level = event.level}));
      }
    }
    return arena.hand_over(items, tracepoints);
  });
}

}  // namespace

Result<Rule> ctl::read_rule(const ringtail_ctl_rule* from, Domain domain) {
  RINGTAIL_LET(given, read_sized(from, "the rule"));
  RINGTAIL_LET(level_match, read_enum<LevelMatch>(given.level_match, "way to match levels"));
  Rule rule{text_or(given.pattern, "*"), {}, level_match, 0, text_or(given.filter)};
  RINGTAIL_TRY(set_level(domain, std::to_string(given.level), rule));
  RINGTAIL_LET(kind, read_enum<EventKind>(given.kind, "kind of event"));
  rule.kind = kind;
  rule.location = text_or(given.location);
  rule.exclusions = read_texts(given.exclusions);
  return rule;
}

const ringtail_ctl_rule* ctl::c_rule(Arena& arena, Domain domain, const Rule& rule) {
  return arena.keep<ringtail_ctl_rule>(
      {.pattern = arena.copy(rule.pattern),
       .filter = arena.optional_text(rule.filter),
       .exclusions = arena.copy(rule.exclusions),
       .level_match = static_cast<int>(rule.level_match),
       .level = domain == Domain::user ? rule.level : rule.logger_level,
       .kind = static_cast<int>(rule.kind),
       .location = arena.optional_text(rule.location)});
}

int ringtail_ctl_enable_event(const Handle* handle, const char* channel,
                              const ringtail_ctl_rule* rule) {
  return api_call(handle, [&](Client& client) -> Result<int> {
    RINGTAIL_LET(wanted, read_rule(rule, handle->domain));
    return tell(client,
                request::EnableRules{handle->session, handle->domain, text_or(channel), {wanted}});
  });
}

int ringtail_ctl_disable_event(const Handle* handle, const char* channel, const char* pattern) {
  return api_call(handle, [&](Client& client) {
    request::DisableRules disable{handle->session, handle->domain, text_or(channel)};
    if (pattern != nullptr) {
      disable.patterns.emplace_back(pattern);
    }
    return tell(client, disable);
  });
}

int ringtail_ctl_list_events(const Handle* handle, const char* channel,
                             const ringtail_ctl_event* const** events) {
  return api_call(handle, [&](Client& client) -> Result<int> {
    RINGTAIL_LET(status, status_for_list(client, *handle, events));
    RINGTAIL_LET(index, find_channel(status, handle->domain,
                                     text_or(channel, default_channel(handle->domain))));
    Arena arena;
    std::vector<const ringtail_ctl_event*> items;
    for (const RuleConfig& rule : status.config.channels[index].rules) {
      items.push_back(
          c_event(arena, handle->domain, rule, rule_status(status, index, items.size())));
    }
    return arena.hand_over(items, events);
  });
}

int ringtail_ctl_list_tracepoints(ringtail_ctl_domain domain,
                                  const ringtail_ctl_tracepoint* const** tracepoints) {
  return list_offered(domain, EventKind::tracepoint, tracepoints);
}

int ringtail_ctl_list_syscalls(const ringtail_ctl_tracepoint* const** syscalls) {
  return list_offered(RINGTAIL_CTL_DOMAIN_KERNEL, EventKind::syscall, syscalls);
}
