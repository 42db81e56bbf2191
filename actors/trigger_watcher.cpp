#include "actors/trigger_watcher.hpp"

#include <algorithm>

#include "protocol/session/edits.hpp"
#include "protocol/session/trigger_checks.hpp"

namespace ringtail::actors {
namespace {

/// A system call's entry or exit alone is selected by the whole name of its event.
Rule rule_to_watch(const TriggerCondition& condition) {
  Rule rule = condition.rule;
  const char* site = condition.syscall_site == SyscallSite::entry  ? "syscall_entry_"
                     : condition.syscall_site == SyscallSite::exit ? "syscall_exit_"
                                                                   : "";
  if (!rule.pattern.starts_with(site)) {
    rule.pattern.insert(0, site);
  }
  return rule;
}

std::vector<Request> requests_to_watch(const TriggerCondition& condition, bool start) {
  const Domain domain = condition.domain;
  const std::string channel = default_channel(domain);
  const ChannelSettings small_rings{.mode = LossMode::discard,
                                    .subbuffer_size = 64 << 10,
                                    .subbuffer_count = 8,
                                    .switch_timer_us = 0,
                                    .shrinks = true};
  std::vector<Request> requests{request::EnableChannels{"", domain, {channel}, small_rings}};
  std::vector<std::string> contexts;
  for (const std::string& descriptor : condition.captures) {
    if (const Result<FieldCapture> capture = parse_capture(descriptor);
        capture && capture->context && std::ranges::count(contexts, capture->context->name) == 0) {
      contexts.push_back(capture->context->name);
    }
  }
  if (!contexts.empty()) {
    requests.emplace_back(request::AddContexts{"", domain, channel, contexts});
  }
  requests.emplace_back(request::EnableRules{"", domain, channel, {rule_to_watch(condition)}});
  if (start) {
    requests.emplace_back(request::Start{});
  }
  return requests;
}

}  // namespace

TriggerWatcher::TriggerWatcher(TriggerHost& host, const TriggerRecord& trigger,
                               std::function<void()> on_sighting)
    : host_(host),
      trigger_(trigger),
      sightings_(std::make_shared<Sightings>(trigger.status.fired, std::move(on_sighting))) {}

void TriggerWatcher::open(const Answer<Done>& answer) {
  const Answer<Done> finish = then_release(answer);
  const std::string& name = trigger_.status.config.condition.session;
  if (name.empty()) {
    return create(nullptr, 0, finish);
  }
  const auto leader = host_.sessions.find_exactly(trigger_.owner.uid, name);
  if (!leader) {
    return finish(fail(leader.error()));
  }
  // In its turn, so that what is held from now on is just what this answer lacks.
  host_.actor.ask(
      leader->actor,
      Command{.peer = peer_of(trigger_.owner), .request = request::GetStatus{}, .by_trigger = true},
      on_success<Reply>(finish, [self = shared_from_this(), finish,
                                 creator = leader->creator_pid](const Reply& reply) {
        self->create(&std::get<SessionStatus>(reply).config, creator, finish);
      }));
}

void TriggerWatcher::create(const SessionConfig* leader, std::int32_t creator_pid,
                            const Answer<Done>& answer) {
  const TriggerConfig& trigger = trigger_.status.config;
  // The scaled clock would need the drain thread to wake ten times a second.
  Result<SessionConfig> config =
      make_session({.name = trigger.name, .no_output = true, .clock = ClockChoice::monotonic},
                   host_.environment.home, std::time(nullptr));
  if (!config) {
    return answer(fail(config.error()));
  }
  config->owner = trigger_.owner.uid;
  if (leader != nullptr) {
    config->trackers = leader->trackers;
    config->kernel_trackers = leader->kernel_trackers;
    // So that the kernel leaves out the events of `record` itself here too.
    config->settings.ends_with_creator = leader->settings.ends_with_creator;
  }
  spawn({{.id = trigger_.id,
          .config = std::move(*config),
          .clock = sinks::describe_clock(),
          .creator_pid = creator_pid,
          .owner = trigger_.owner}},
        OpenSession::Kind::chosen_output,
        requests_to_watch(trigger.condition, leader == nullptr || leader->active), answer);
}

void TriggerWatcher::restore(store::StoredSession stored, const Answer<Done>& answer) {
  spawn(std::move(stored), OpenSession::Kind::restored, {}, then_release(answer));
}

void TriggerWatcher::spawn(store::StoredSession stored, OpenSession::Kind kind,
                           std::vector<Request> setup, const Answer<Done>& answer) {
  Environment environment = host_.environment;
  environment.home = home_of_watchers(environment.home);
  environment.urgent_output = [status = trigger_.status, sightings = sightings_] {
    return make_event_watch(status.config, status.fired, sightings);
  };
  const Result<SessionActor> spawned =
      spawn_session(host_.actor.system(), std::move(environment), std::move(stored));
  if (!spawned) {
    return answer(fail(spawned.error()));
  }
  actor_ = *spawned;
  host_.actor.ask(actor_, OpenSession{kind},
                  on_success<SessionStatus>(
                      answer, [self = shared_from_this(), answer, steps = std::move(setup)](
                                  const SessionStatus&) { self->set_up(steps, 0, {}, answer); }));
  host_.introduce_programs(actor_);
}

void TriggerWatcher::set_up(const std::vector<Request>& steps, std::size_t next, Done so_far,
                            const Answer<Done>& answer) {
  if (next == steps.size()) {
    return answer(std::move(so_far));
  }
  host_.actor.ask(
      actor_, Command{peer_of(trigger_.owner), steps[next]},
      on_success<Reply>(answer, [=, self = shared_from_this()](const Reply& reply) mutable {
        std::ranges::copy(std::get<Done>(reply).warnings, std::back_inserter(so_far.warnings));
        self->set_up(steps, next + 1, so_far, answer);
      }));
}

Answer<Done> TriggerWatcher::then_release(const Answer<Done>& answer) {
  return [self = shared_from_this(), answer](const Result<Done>& outcome) {
    self->opened_ = outcome.map([](const Done&) {});
    if (!outcome) {
      tell(std::exchange(self->actor_, nullptr), Command{.request = request::DestroySession{}});
    }
    answer(outcome);
    for (const auto& [request, waiting] : std::exchange(self->held_, {})) {
      self->ask(request, waiting);
    }
  };
}

void TriggerWatcher::ask(const Request& request, const Answer<Reply>& answer) {
  if (!opened_) {
    held_.emplace_back(request, answer);
  } else if (!*opened_) {
    answer(fail(opened_->error()));
  } else {
    host_.actor.ask(actor_, Command{peer_of(trigger_.owner), request}, answer);
  }
}

}  // namespace ringtail::actors
