#include "shm/kernel/selection.hpp"

#include <algorithm>
#include <map>

#include "protocol/ctf/causes.hpp"
#include "protocol/ctf/spans.hpp"
#include "protocol/rules/filter_compiler.hpp"
#include "protocol/rules/nearest.hpp"
#include "protocol/rules/pattern.hpp"
#include "protocol/session/kernel_rules.hpp"
#include "protocol/session/probe_spec.hpp"
#include "shm/kernel/cause_events.hpp"
#include "shm/kernel/event_types.hpp"
#include "shm/kernel/kernel_filter.hpp"
#include "shm/kernel/rights.hpp"

namespace ringtail::kernel {
namespace {

using RuleIndexes = std::vector<std::size_t>;

constexpr const char* kMisfit = "the filter does not fit ";

void add_note(RuleStatus& status, std::string note) {
  constexpr std::size_t kMostNotes = 4;
  if (status.notes.size() + 1 < kMostNotes) {
    status.notes.push_back(std::move(note));
  } else if (status.notes.size() < kMostNotes) {
    status.notes.emplace_back("more events are passed over than these");
  }
}

void drop_counters(RecordedEvent& output) {
  std::erase_if(output.contexts,
                [](const Context& one) { return one.kind == ContextKind::cpu_counter; });
}

/// Spans are paired within a thread.
void name_thread(RecordedEvent& output) {
  for (const auto& [name, other_name] : {std::pair{"pid", "vpid"}, {"tid", "vtid"}}) {
    if (std::ranges::count(output.contexts, name, &Context::name) == 0 &&
        std::ranges::count(output.contexts, other_name, &Context::name) == 0) {
      output.contexts.push_back(parse_context(name).value());
    }
  }
}

Feed feed_of_sites(const probes::SiteGroup& group, const std::vector<probes::ProbedEvent>& events) {
  Feed feed{.kind = Feed::Kind::probe_sites};
  for (const probes::Site* site : group) {
    std::vector<probes::Report> reports = site->points;
    reports.insert(reports.end(), site->ends.begin(), site->ends.end());
    if (site->beginning) {
      reports.push_back(*site->beginning);
    }
    for (const probes::Report& report : reports) {
      feed.site_events.push_back(events[report.event].schema.name);
    }
  }
  feed.name = feed.site_events.empty() ? group.at(0)->file->path() : feed.site_events.front();
  return feed;
}

class Selector {
 public:
  Selector(const ChannelConfig& channel, const Result<Inventory>& inventory)
      : channel_(channel), inventory_(inventory) {
    selection_.rules.resize(channel.rules.size());
    for (const RuleConfig& entry : channel.rules) {
      Result<FilterExpression> parsed = parse_filter(entry.rule.filter);
      filters_.push_back(parsed ? std::optional(std::move(*parsed)) : std::nullopt);
    }
    for (const ContextConfig& added : channel.contexts) {
      if (added.context.kind == ContextKind::cpu_counter &&
          std::ranges::count(plan_.counters, added.context) == 0) {
        plan_.counters.push_back(added.context);
      }
    }
  }

  /// It comes first, since waits need switches.
  void add_causes() {
    const CauseTypes& types = cause_types();
    CausePlan& causes = plan_.causes;
    const RuleIndexes for_samples = stack_rules(kSampleEvent);
    const RuleIndexes for_waits = stack_rules(kWaitEvent);
    std::set<std::string> unused;
    causes.sample = add_output(types.sample, for_samples, unused);
    causes.wait = add_output(types.wait, for_waits, unused);
    need_switches_ = causes.wait != kNoOutput ? for_waits : RuleIndexes{};
    RuleIndexes with_stacks = causes.sample != kNoOutput ? for_samples : RuleIndexes{};
    with_stacks.insert(with_stacks.end(), need_switches_.begin(), need_switches_.end());
    causes.mapping = add_output(types.mapping, cause_rules(kMappingEvent), unused, with_stacks);
    causes.own_thread =
        add_output(types.own_thread, cause_rules(kOwnThreadEvent), unused, with_stacks);
    causes.detach = add_output(types.detach, cause_rules(kDetachEvent), unused, need_switches_);
    // Samples with counters would cost much more.
    std::ranges::for_each(plan_.outputs, drop_counters);
    causes.activities = plan_.outputs.empty() ? nullptr : &kernel_activities();
    if (causes.has_stacks()) {
      add_stack_feeds(for_samples);
    }
  }

  void add_tracepoints() {
    for (const Tracepoint& point : inventory_->tracepoints) {
      const RuleIndexes rules = tracepoint_rules(point.name, point.system + ":" + point.event);
      const RuleIndexes needing = point.name == kSwitchEvent ? need_switches_ : RuleIndexes{};
      if (rules.empty() && needing.empty()) {
        continue;
      }
      if (point.name == kSwitchEvent && plan_.causes.makes_switches) {
        blame(rules, {ErrorCode::permission_denied, rights_remedy()});
        continue;
      }
      if (const Result<Format> format = inventory_->tracefs.format(point.system, point.event)) {
        const OutputIndex output =
            add_feed(tracepoint_type(point.name, *format), rules, format->id, nullptr, needing);
        plan_.sched_switch = point.name == kSwitchEvent ? output : plan_.sched_switch;
        if (output != kNoOutput && (point.name == kWakingEvent || point.name == "sched_wakeup")) {
          listen_to_all_wakers(*format);
        }
        plan_.sched_exec = point.name == "sched_process_exec" ? output : plan_.sched_exec;
      } else {
        blame(rules, {format.error().code, quote(point.name) + ": " + format.error().message});
      }
    }
  }

  void add_state_dump() {
    std::ranges::transform(state_dump_types(), plan_.state_dump.begin(), [&](const auto& type) {
      std::set<std::string> unused;
      return add_output(type, tracepoint_rules(type->schema.name, ""), unused);
    });
  }

  void add_syscalls(Feed::Kind kind) {
    const bool entry = kind == Feed::Kind::syscall_entry;
    const std::string prefix = entry ? "syscall_entry_" : "syscall_exit_";
    const Result<Format> raw = inventory_->raw_syscall_format(entry ? "sys_enter" : "sys_exit");
    if (!raw) {
      return blame(rules_of(EventKind::syscall), raw.error());
    }
    Feed feed{.name = prefix + "*",
              .kind = kind,
              .tracepoint = raw->id,
              .number_offset = raw->fields[0].offset};
    std::set<std::string> conditions;
    std::set<std::string> numbers;
    const RuleIndexes for_unknown = syscall_rules(prefix, {0, "unknown", "unknown"});
    feed.output = add_output(tracepoint_type(prefix + "unknown", *raw), for_unknown, conditions);
    feed.compat_output =
        add_output(tracepoint_type("compat_" + prefix + "unknown", *raw), for_unknown, conditions);
    if (feed.output != kNoOutput) {
      numbers.insert("");
    }
    for (const Syscall& call : known_syscalls()) {
      feed.by_number.resize(std::max<std::size_t>(feed.by_number.size(), call.number + 1),
                            feed.output);
      const RuleIndexes rules = syscall_rules(prefix, call);
      const EventTypePtr type = rules.empty() ? nullptr
                                : entry
                                    ? entry_type(call, *raw, rules)
                                    : tracepoint_type(prefix + call.name, {0, {raw->fields[1]}});
      feed.by_number[call.number] = type ? add_output(type, rules, conditions) : kNoOutput;
      if (feed.by_number[call.number] != kNoOutput) {
        const bool loses_number = !entry && call.name == "rt_sigreturn";
        numbers.insert("id == " + (loses_number ? "-1" : std::to_string(call.number)));
      }
    }
    if (!numbers.empty()) {
      feed.kernel_filter = both_filters(any_of_filters(numbers), any_of_filters(conditions));
      plan_.feeds.push_back(std::move(feed));
    }
  }

  void add_probes(Probes& probes) {
    std::map<std::tuple<std::string, ProbeKind, std::string>, RuleIndexes> wanted;
    for (std::size_t index = 0; index < channel_.rules.size(); ++index) {
      const Rule& rule = channel_.rules[index].rule;
      const auto want = [&](EventKind kind, const char* suffix, ProbeKind probe) {
        if (rule.kind == kind && channel_.rules[index].enabled) {
          wanted[{rule.pattern + suffix, probe, rule.location}].push_back(index);
        } else if (rule.kind == kind) {
          selection_.rules[index].status.matched.push_back(rule.pattern + suffix);
        }
      };
      want(EventKind::probe, "", ProbeKind::instruction);
      want(EventKind::function, "_entry", ProbeKind::function_entry);
      want(EventKind::function, "_return", ProbeKind::function_return);
      want(EventKind::function_entry, "", ProbeKind::function_entry);
      want(EventKind::userspace_probe, "", ProbeKind::user);
    }
    // The kernel runs a place's newest probe first, and a return probe replaces the return address
    // that an entry probe reads. So those are defined ahead of the rest.
    std::vector<Result<ProbePtr>> returns;
    for (const auto& [what, rules] : wanted) {
      if (const auto& [name, kind, location] = what; kind == ProbeKind::function_return) {
        returns.push_back(probes.at(inventory_->tracefs, kind, location));
      }
    }
    for (const auto& [what, rules] : wanted) {
      const auto& [name, kind, location] = what;
      if (const Result<ProbePtr> probe = probes.at(inventory_->tracefs, kind, location)) {
        add_feed(tracepoint_type(name, (*probe)->format), rules, (*probe)->format.id, *probe);
      } else {
        blame(rules, probe.error());
      }
    }
  }

  /// For the rules of USDT probes and calls.
  void add_probe_sites(Probes& probes, const probes::ProbePlan& wanted) {
    for (std::size_t index = 0; index < channel_.rules.size(); ++index) {
      if (const auto& [rule, enabled] = channel_.rules[index];
          !enabled && has_probe_spec(rule.kind)) {
        selection_.rules[index].status.matched.push_back(rule.pattern);
      }
    }
    for (const auto& [index, findings] : wanted.rules) {
      if (findings.fault) {
        blame({index}, *findings.fault);
      }
    }
    std::ranges::copy(wanted.warnings, std::back_inserter(selection_.warnings));
    add_probe_outputs(wanted.events);
    for (const auto& [index, findings] : wanted.rules) {
      refuse_if_filter_fits_nothing(index);
      std::ranges::copy(findings.notes, std::back_inserter(selection_.rules[index].status.notes));
    }
    std::vector<const probes::Site*> sites;
    for (const probes::Site& site : wanted.sites) {
      const auto is_recorded = [&](const probes::Report& point) {
        return plan_.probe_sites.events[point.event].output != kNoOutput;
      };
      if (site.frame || std::ranges::any_of(site.points, is_recorded)) {
        sites.push_back(&plan_.probe_sites.sites.emplace(site.id, site).first->second);
      }
    }
    for (const probes::SiteGroup& group : probes::group_sites(sites)) {
      plan_.feeds.push_back(feed_of_sites(group, wanted.events));
      if (const Result<ProbePtr> probe = probes.at(inventory_->tracefs, channel_.name, group)) {
        plan_.feeds.back().probe = *probe;
        plan_.feeds.back().tracepoint = (*probe)->format.id;
      } else {
        selection_.give_up(plan_.feeds.size() - 1, probe.error());
        plan_.feeds.pop_back();
      }
    }
  }

  /// For all but the rules that have what they ask for without tracefs.
  void blame_inventory() {
    for (std::size_t index = 0; index < channel_.rules.size(); ++index) {
      const Rule& rule = channel_.rules[index].rule;
      if (!is_for_causes(rule) && (selection_.rules[index].status.matched.empty() ||
                                   !rule.pattern.starts_with("lttng_statedump_"))) {
        blame({index}, inventory_.error());
      }
    }
  }

  RuleIndexes rules_of(EventKind kind) const {
    RuleIndexes rules;
    for (std::size_t index = 0; index < channel_.rules.size(); ++index) {
      if (channel_.rules[index].rule.kind == kind) {
        rules.push_back(index);
      }
    }
    return rules;
  }

  Selection finish() {
    for (std::size_t index = 0; index < channel_.rules.size(); ++index) {
      RuleStatus& status = selection_.rules[index].status;
      std::ranges::sort(status.matched);
      status.matched.erase(std::ranges::unique(status.matched).begin(), status.matched.end());
      if (status.matched.empty() && status.notes.empty()) {
        status.notes.push_back(why_nothing_matches(channel_.rules[index].rule));
      }
    }
    return std::move(selection_);
  }

 private:
  /// The rules of `kind` whose pattern names the event, and none of whose exclusions does.
  template <class Names>
  RuleIndexes rules_for(EventKind kind, const Names& names_event) const {
    RuleIndexes rules = rules_of(kind);
    std::erase_if(rules, [&](std::size_t index) {
      const Rule& rule = channel_.rules[index].rule;
      return !names_event(rule.pattern) || std::ranges::any_of(rule.exclusions, names_event);
    });
    return rules;
  }

  /// A pattern with a colon is for the kernel's own name.
  RuleIndexes tracepoint_rules(const std::string& name, const std::string& kernel_name) const {
    return rules_for(EventKind::tracepoint, [&](const std::string& pattern) {
      return glob_match(pattern, pattern.find(':') != std::string::npos ? kernel_name : name);
    });
  }

  /// For the latest feed. It cannot then share a thread's counters, which only waits come before.
  void listen_to_all_wakers(const Format& format) {
    const RawField* woken = format.find("pid");
    if (woken != nullptr && (plan_.counters.empty() || plan_.causes.wait != kNoOutput)) {
      plan_.feeds.back().woken_offset = woken->offset;
      drop_counters(plan_.outputs.back());
    }
  }

  RuleIndexes cause_rules(std::string_view name) const {
    RuleIndexes rules = tracepoint_rules(std::string(name), "");
    std::erase_if(rules,
                  [&](std::size_t index) { return !is_for_causes(channel_.rules[index].rule); });
    return rules;
  }

  RuleIndexes stack_rules(std::string_view name) {
    if (unwind::processor::kCanUnwind) {
      return cause_rules(name);
    }
    blame(cause_rules(name), {ErrorCode::unsupported, "stacks are only taken on x86-64"});
    return {};
  }

  void add_stack_feeds(const RuleIndexes& for_samples) {
    CausePlan& causes = plan_.causes;
    const Rights rights = Rights::find();
    causes.sees_kernel = rights.sees_kernel;
    if (causes.sample != kNoOutput) {
      std::uint32_t hz = 1;
      for (const std::size_t index : for_samples) {
        const auto& [rule, enabled] = channel_.rules[index];
        hz = enabled ? std::max(hz, rule.sample_hz != 0 ? rule.sample_hz : kDefaultSampleHz) : hz;
      }
      causes.period_ns = 1'000'000'000 / hz;
      plan_.feeds.push_back({std::string(kSampleEvent), Feed::Kind::samples});
    }
    causes.makes_switches = causes.wait != kNoOutput && !(inventory_ && rights.sees_tracepoints);
    if (causes.makes_switches) {
      std::set<std::string> unused;
      plan_.sched_switch = add_output(made_switch_type(), {}, unused, need_switches_);
      if (rights.sees_kernel) {
        plan_.feeds.push_back({std::string(kWaitEvent), Feed::Kind::departures});
      }
    }
    warn_of_lacking(rights);
  }

  void warn_of_lacking(const Rights& rights) {
    const std::string no_wakers =
        "the trace does not say who woke a thread, nor how long it then waited for a CPU";
    std::vector<std::string>& warnings = selection_.warnings;
    if (!rights.sees_kernel) {
      warnings.push_back((plan_.causes.makes_switches ? no_wakers + ", and " : "") +
                         "samples are of user code only; " + rights_remedy());
      return;
    }
    if (plan_.causes.makes_switches) {
      warnings.push_back(no_wakers + "; " +
                         (rights.sees_tracepoints ? inventory_.error().message : rights_remedy()));
    }
    if (!plan_.causes.activities->knows_functions()) {
      warnings.emplace_back(
          "samples and waits do not name their system calls, since /proc/kallsyms hides addresses; "
          "the daemon needs CAP_SYSLOG, and the sysctl kernel.kptr_restrict below 2");
    }
  }

  static std::optional<std::size_t> id_field_of(const probes::ProbedEvent& edge,
                                                const std::vector<probes::ProbedEvent>& events) {
    const auto place_in = [](const probes::ProbedEvent& event) -> std::optional<std::size_t> {
      const auto& fields = event.schema.fields;
      const auto id = std::ranges::find(fields, kIdField, &FieldSchema::name);
      return id != fields.end() && id->shape == Shape::scalar ? std::optional(id - fields.begin())
                                                              : std::nullopt;
    };
    const auto lacks_id = [&](const probes::ProbedEvent& other) {
      return other.span == edge.span && !place_in(other);
    };
    return std::ranges::any_of(events, lacks_id) ? std::nullopt : place_in(edge);
  }

  /// A probe's fields are known for good, so such a filter is a slip. `record` gives one filter to
  /// all its rules, of which it need fit only one.
  void refuse_if_filter_fits_nothing(std::size_t index) {
    RuleOutcome& outcome = selection_.rules[index];
    for (std::size_t other = 0; other < channel_.rules.size(); ++other) {
      if (channel_.rules[other].rule.filter == channel_.rules[index].rule.filter &&
          !selection_.rules[other].status.matched.empty()) {
        return;
      }
    }
    const auto misfit = std::ranges::find_if(
        outcome.status.notes, [](const std::string& note) { return note.starts_with(kMisfit); });
    if (!outcome.fault && misfit != outcome.status.notes.end()) {
      outcome.fault = {ErrorCode::invalid_filter, *misfit};
    }
  }

  /// A filter on the fields of a span's beginning is meant for the whole span.
  void add_probe_outputs(const std::vector<probes::ProbedEvent>& events) {
    std::set<std::string> followed;
    for (const probes::ProbedEvent& event : events) {
      RuleIndexes own;
      RuleIndexes following;
      for (const std::size_t index : event.rules) {
        const std::optional<FilterExpression>& filter = filters_[index];
        const auto is_filtered_beginning = [&](const probes::ProbedEvent& other) {
          return other.begins && other.span == event.span && compile_filter(*filter, other.schema);
        };
        const bool follows = filter && !event.begins && !compile_filter(*filter, event.schema) &&
                             std::ranges::any_of(events, is_filtered_beginning);
        (follows ? following : own).push_back(index);
      }
      std::set<std::string> unused;
      const EventTypePtr type = probed_type(event.schema);
      ProbeOutput made{.output = add_output(type, own, unused), .begins = event.begins};
      made.has_own_rules = made.output != kNoOutput;
      made.follows_beginning = !following.empty();
      if (made.follows_beginning) {
        followed.insert(event.span);
        made.output = made.has_own_rules ? made.output : add_output(type, {}, unused, following);
      }
      for (const std::size_t index : following) {
        selection_.rules[index].status.matched.push_back(event.schema.name);
      }
      if (made.output != kNoOutput) {
        drop_counters(plan_.outputs[made.output]);
        if (!event.span.empty()) {
          name_thread(plan_.outputs[made.output]);
        }
      }
      plan_.probe_sites.events.push_back(made);
    }
    for (std::size_t index = 0; index < events.size(); ++index) {
      if (followed.contains(events[index].span)) {
        plan_.probe_sites.events[index].followed_span =
            std::hash<std::string>()(events[index].span) | 1;
        plan_.probe_sites.events[index].id_field = id_field_of(events[index], events);
      }
    }
  }

  /// A pattern with "syscall_" is for the whole name of the event.
  RuleIndexes syscall_rules(const std::string& prefix, const Syscall& call) const {
    return rules_for(EventKind::syscall, [&](const std::string& pattern) {
      const std::string start = pattern.find("syscall_") != std::string::npos ? prefix : "";
      return glob_match(pattern, start + call.name) ||
             glob_match(pattern, start + call.common_name);
    });
  }

  /// Null if the call gets a feed of its own, for the text of its paths.
  EventTypePtr entry_type(const Syscall& call, const Format& raw, const RuleIndexes& rules) {
    const std::string name = "syscall_entry_" + call.name;
    const Format own = inventory_->arguments_of(call);
    const bool wants_text = call.name == "open" || call.name == "openat" || call.name == "execve" ||
                            std::ranges::any_of(rules, [&](std::size_t index) {
                              const auto& [rule, enabled] = channel_.rules[index];
                              return enabled && find_wildcard(rule.pattern) == std::string::npos;
                            });
    if (!wants_text || !has_text_arguments(own)) {
      return syscall_entry_type(name, own, &raw);
    }
    add_feed(syscall_entry_type(name, own, nullptr), rules, own.id);
    return nullptr;
  }

  OutputIndex add_feed(const EventTypePtr& type, const RuleIndexes& rules, std::uint32_t tracepoint,
                       ProbePtr probe = nullptr, const RuleIndexes& needing = {}) {
    std::set<std::string> conditions;
    const OutputIndex output = add_output(type, rules, conditions, needing);
    if (output != kNoOutput) {
      plan_.feeds.push_back({type->schema.name, Feed::Kind::plain, tracepoint,
                             any_of_filters(conditions), std::move(probe), output});
    }
    return output;
  }

  /// Adds to `conditions` a kernel filter for each rule that records the type. The rules in
  /// `needing` are for other events, which make no sense without all of these.
  OutputIndex add_output(const EventTypePtr& type, const RuleIndexes& rules,
                         std::set<std::string>& conditions, const RuleIndexes& needing = {}) {
    const std::string& name = type->schema.name;
    RecordedEvent output{type};
    for (const std::size_t index : rules) {
      const std::optional<FilterExpression>& filter = filters_[index];
      Result<std::string> code = filter ? compile_filter(*filter, type->schema) : "";
      RuleStatus& status = selection_.rules[index].status;
      if (!code) {
        add_note(status, kMisfit + quote(name) + ": " + code.error().message);
        continue;
      }
      status.matched.push_back(name);
      if (channel_.rules[index].enabled) {
        output.filters.push_back(std::move(*code));
        conditions.insert(filter ? kernel_filter(*filter, *type) : "");
      }
    }
    for (const std::size_t index : needing) {
      selection_.rules[index].status.matched.push_back(name);
      if (channel_.rules[index].enabled) {
        output.filters.emplace_back();
        conditions.insert("");
      }
    }
    if (output.filters.empty()) {
      return kNoOutput;
    }
    if (std::ranges::count(output.filters, "") != 0) {
      output.filters.clear();
    }
    // The bounds of a state dump are of no thread.
    const bool has_thread =
        !type->sources.empty() || (!name.starts_with("lttng_statedump_") && name != kDetachEvent);
    for (const auto& [context, pattern] : channel_.contexts) {
      if (has_thread && glob_match(pattern, name) &&
          std::ranges::count(output.contexts, context) == 0) {
        output.contexts.push_back(context);
      }
    }
    plan_.outputs.push_back(std::move(output));
    return static_cast<OutputIndex>(plan_.outputs.size() - 1);
  }

  void blame(const RuleIndexes& rules, const Error& reason) {
    for (const std::size_t index : rules) {
      RuleOutcome& outcome = selection_.rules[index];
      if (!outcome.fault || outcome.fault->message != reason.message) {
        add_note(outcome.status, reason.message);
      }
      outcome.fault = reason;
    }
  }

  std::string why_nothing_matches(const Rule& rule) const {
    const bool of_calls = rule.kind == EventKind::syscall;
    std::vector<std::string> calls;
    std::vector<std::string> points;
    std::ranges::transform(known_syscalls(), std::back_inserter(calls), &Syscall::name);
    if (is_for_causes(rule)) {
      points.assign({std::string(kSampleEvent), std::string(kWaitEvent), std::string(kMappingEvent),
                     std::string(kOwnThreadEvent), std::string(kDetachEvent)});
    } else {
      std::ranges::transform(inventory_->tracepoints, std::back_inserter(points),
                             &Tracepoint::name);
    }
    if (!rule.exclusions.empty()) {
      return "no event matches " + quote(rule.pattern) + " that the exclusions leave in";
    }
    if (!of_calls &&
        (rule.pattern.starts_with("syscall_") || std::ranges::count(calls, rule.pattern) != 0)) {
      return "system calls are not tracepoints; give --syscall";
    }
    const std::size_t start =
        rule.pattern.starts_with("syscall_") ? rule.pattern.find('_', 8) + 1 : 0;
    return (of_calls ? "no system call's name matches " : "no tracepoint's name matches ") +
           quote(rule.pattern) +
           nearest_hint(rule.pattern.substr(start), of_calls ? calls : points);
  }

  const ChannelConfig& channel_;
  const Result<Inventory>& inventory_;
  std::vector<std::optional<FilterExpression>> filters_;
  RuleIndexes need_switches_;
  Selection selection_;
  Plan& plan_ = selection_.plan;
};

}  // namespace

void Selection::give_up(std::size_t feed, const Error& reason) {
  const Feed& failed = plan.feeds[feed];
  const auto is_of_feed = [&](const std::string& name) {
    if (failed.kind == Feed::Kind::probe_sites) {
      return std::ranges::count(failed.site_events, name) != 0;
    }
    return failed.name.ends_with('*') ? glob_match("*" + failed.name, name) : name == failed.name;
  };
  // The rest of its rules may go on without it.
  if (failed.kind == Feed::Kind::probe_sites) {
    warnings.push_back("some sites of " + quote(failed.name) +
                       " are not probed: " + reason.message);
  }
  for (RuleOutcome& rule : rules) {
    if (std::erase_if(rule.status.matched, is_of_feed) != 0) {
      rule.fault = {reason.code, "cannot attach to " + quote(failed.name) + ": " + reason.message};
      add_note(rule.status, rule.fault->message);
    }
  }
}

Selection select(const ChannelConfig& channel, const Scope& scope,
                 const Result<Inventory>& inventory, Probes& probes) {
  Selector selector(channel, inventory);
  selector.add_causes();
  if (!inventory) {
    selector.add_state_dump();
    selector.blame_inventory();
    return selector.finish();
  }
  selector.add_tracepoints();
  selector.add_state_dump();
  if (!selector.rules_of(EventKind::syscall).empty()) {
    selector.add_syscalls(Feed::Kind::syscall_entry);
    selector.add_syscalls(Feed::Kind::syscall_exit);
  }
  selector.add_probes(probes);
  selector.add_probe_sites(probes, probes.plan(channel, scope));
  return selector.finish();
}

}  // namespace ringtail::kernel
