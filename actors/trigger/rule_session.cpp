#include "actors/trigger/rule_session.hpp"

#include <algorithm>

#include "actors/trigger/event_watch.hpp"
#include "actors/trigger/span_watch.hpp"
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

std::vector<std::string> captured_contexts(const TriggerCondition& condition) {
  std::vector<std::string> contexts;
  for (const std::string& descriptor : condition.captures) {
    if (const Result<FieldCapture> capture = parse_capture(descriptor);
        capture && capture->context && std::ranges::count(contexts, capture->context->name) == 0) {
      contexts.push_back(capture->context->name);
    }
  }
  return contexts;
}

std::vector<Request> requests_to_watch_events(const TriggerCondition& condition,
                                              const std::vector<std::string>& contexts) {
  const Domain domain = condition.domain;
  const std::string channel = default_channel(domain);
  const ChannelSettings small_rings{.mode = LossMode::discard,
                                    .subbuffer_size = 64 << 10,
                                    .subbuffer_count = 8,
                                    .switch_timer_us = 0,
                                    .shrinks = true};
  std::vector<Request> requests{request::EnableChannels{"", domain, {channel}, small_rings}};
  if (!contexts.empty()) {
    requests.emplace_back(request::AddContexts{"", domain, channel, contexts});
  }
  requests.emplace_back(request::EnableRules{"", domain, channel, {rule_to_watch(condition)}});
  return requests;
}

std::vector<Request> requests_to_watch(const TriggerCondition& condition, bool start) {
  std::vector<Request> requests =
      condition.longer_than_ns ? requests_to_watch_spans(condition, captured_contexts(condition))
                               : requests_to_watch_events(condition, captured_contexts(condition));
  if (start) {
    requests.emplace_back(request::Start{});
  }
  return requests;
}

}  // namespace

RuleSession::RuleSession(ActorContext& actor, Environment environment, AppRegistry programs,
                         TriggerRecord trigger, std::shared_ptr<PendingFirings> firings)
    : actor_(actor),
      environment_(std::move(environment)),
      programs_(std::move(programs)),
      trigger_(std::move(trigger)),
      firings_(std::move(firings)) {
  environment_.home = home_of_rule_sessions(environment_.home);
}

Task<Done> RuleSession::open(std::shared_ptr<const SessionTable> sessions) {
  return finish_opening(create(std::move(sessions)));
}

Task<> RuleSession::restore(store::StoredSession stored) {
  const Result<> spawned = RINGTAIL_AWAIT(spawn(std::move(stored), SessionSetup::Origin::restored));
  finish_opening(set_up(spawned, {}));
  co_return {};
}

Task<Done> RuleSession::create(std::shared_ptr<const SessionTable> sessions) {
  const TriggerCondition& condition = trigger_.status.config.condition;
  // The scaled clock would need the drain thread to wake ten times a second.
  RINGTAIL_CO_LET(config, make_session({.name = trigger_.status.config.name,
                                        .no_output = true,
                                        .clock = ClockChoice::monotonic},
                                       environment_.home, std::time(nullptr)));
  store::StoredSession stored;
  store::SessionRecord& record = stored.record;
  record.id = trigger_.id;
  record.config = std::move(config);
  record.config.owner = trigger_.owner.uid;
  record.clock = sinks::describe_clock();
  record.owner = trigger_.owner;

  bool starts = true;
  if (!condition.session.empty()) {
    RINGTAIL_CO_LET(leader, sessions->find_exactly(trigger_.owner.uid, condition.session));
    // In its turn, so that every request that this answer lacks is waiting in `ask`.
    RINGTAIL_CO_LET(reply, actor_.ask(leader.actor, Command{.peer = peer_of(trigger_.owner),
                                                            .request = request::GetStatus{},
                                                            .by_trigger = true}));
    const SessionConfig& followed = std::get<SessionStatus>(reply).config;
    record.config.trackers = followed.trackers;
    record.config.kernel_trackers = followed.kernel_trackers;
    // So that the kernel leaves out the events of `record` itself here too.
    record.config.settings.ends_with_creator = followed.settings.ends_with_creator;
    record.creator_pid = leader.creator_pid;
    starts = followed.active;
  }
  co_return RINGTAIL_AWAIT(set_up(spawn(std::move(stored), SessionSetup::Origin::chosen_output),
                                  requests_to_watch(condition, starts)));
}

Task<> RuleSession::spawn(store::StoredSession stored, SessionSetup::Origin origin) {
  const auto make_sink = [status = trigger_.status, firings = firings_] {
    return status.config.condition.longer_than_ns
               ? make_span_watch(status.config.condition, status.fired, firings)
               : make_event_watch(status.config, status.fired, firings);
  };
  RINGTAIL_LET(spawned, spawn_session(actor_.system(), environment_,
                                      {std::move(stored), origin, {}, make_sink}));
  session_ = std::move(spawned);
  return actor_.ask(session_, JoinRegistry{programs_});
}

Task<Done> RuleSession::set_up(Task<> spawned, std::vector<Request> requests) {
  RINGTAIL_CO_TRY(spawned);
  RINGTAIL_CO_TRY(actor_.ask(session_, OpenSession{}));
  Done done;
  for (const Request& request : requests) {
    RINGTAIL_CO_LET(reply, actor_.ask(session_, Command{peer_of(trigger_.owner), request}));
    // Most of the rules for spans are meant to match nothing.
    if (!trigger_.status.config.condition.longer_than_ns) {
      std::ranges::copy(std::get<Done>(reply).warnings, std::back_inserter(done.warnings));
    }
  }
  co_return done;
}

Task<Done> RuleSession::finish_opening(Task<Done> opening) {
  const Result<Done> done = RINGTAIL_AWAIT(opening);
  if (!done) {
    outcome_ = fail(done.error());
    tell(std::exchange(session_, nullptr), Command{.request = request::DestroySession{}});
  }
  opened_.open();
  co_return done;
}

Task<> RuleSession::opened() {
  RINGTAIL_AWAIT(opened_.pass());
  co_return outcome_;
}

Task<Reply> RuleSession::ask(Request request) {
  RINGTAIL_CO_TRY(opened());
  co_return RINGTAIL_AWAIT(
      actor_.ask(session_, Command{peer_of(trigger_.owner), std::move(request)}));
}

}  // namespace ringtail::actors
