#include "actors/trigger_runner.hpp"

#include <algorithm>

#include "actors/model/trigger_report.hpp"

namespace ringtail::actors {
namespace {

std::int64_t wall_clock_ns() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

std::function<void()> TriggerRunner::if_alive(void (TriggerRunner::*work)()) {
  return [weak = weak_from_this(), work] {
    if (const auto self = weak.lock()) {
      std::invoke(work, *self);
    }
  };
}

void TriggerRunner::open(std::optional<store::StoredSession> stored, const Answer<Done>& answer) {
  if (condition().kind != ConditionKind::event_rule_matches) {
    watch_level();
    // Only a look tells whether the session has the channel.
    return condition().channel.empty() ? answer(Done{}) : catch_up([answer] { answer(Done{}); });
  }
  watcher_ = std::make_shared<TriggerWatcher>(
      host_, record_, host_.actor.weak_resumer(if_alive(&TriggerRunner::take_sightings)));
  stored ? watcher_->restore(std::move(*stored), answer) : watcher_->open(answer);
}

void TriggerRunner::catch_up(const std::function<void()>& next) {
  if (!watcher_) {
    return look([next](bool) { next(); });
  }
  watcher_->ask(request::Flush{}, [self = shared_from_this(), next](const Result<Reply>&) {
    self->take_sightings();
    next();
  });
}

void TriggerRunner::report(const Answer<TriggerStatus>& answer) {
  if (condition().kind == ConditionKind::consumed_size) {
    // A look would wait for the disk, and a list must not.
    return answer(status());
  }
  catch_up([self = shared_from_this(), answer] {
    if (!self->watcher_) {
      return answer(self->status());
    }
    self->watcher_->ask(request::GetStatus{}, [self, answer](const Result<Reply>& reply) {
      answer(self->status_with(reply));
    });
  });
}

void TriggerRunner::settle(const Answer<Nothing>& answer) {
  catch_up([self = shared_from_this(), answer] {
    self->when_answered([answer] { answer(Nothing{}); });
  });
}

void TriggerRunner::close(const Answer<TriggerStatus>& answer) {
  const auto self = shared_from_this();
  if (watcher_) {
    watcher_->ask(request::DestroySession{}, [self, answer](const Result<Reply>& last) {
      self->take_sightings();
      self->when_answered([self, answer, last] { answer(self->status_with(last)); });
    });
  } else {
    settle([self, answer](const Result<Nothing>&) { answer(self->status()); });
  }
  is_closing_ = true;
}

void TriggerRunner::take_sightings() {
  Sightings::Seen seen = watcher_->take_sightings();
  capture_warnings_ = std::move(seen.warnings);
  if (seen.fired != model_.fired()) {
    model_.fire_until(seen.fired, seen.known);
    act();
  }
}

bool TriggerRunner::has_level() const { return condition().bytes || condition().millionths; }

void TriggerRunner::watch_level() {
  look([self = shared_from_this()](bool is_recording) {
    if (!is_recording || std::exchange(self->has_timer_, true)) {
      return;
    }
    const bool of_size = self->condition().kind == ConditionKind::consumed_size;
    self->host_.actor.after(std::chrono::milliseconds(of_size ? 100 : 20),
                            self->if_alive(&TriggerRunner::look_again));
  });
}

void TriggerRunner::look_again() {
  has_timer_ = false;
  watch_level();
}

void TriggerRunner::look(const std::function<void(bool)>& next) {
  if (!has_level() || is_closing_) {
    return next(false);
  }
  const auto session = host_.sessions.find_exactly(record_.owner.uid, condition().session);
  if (!session) {
    lacks_channel_ = false;
    return next(false);
  }
  if (std::exchange(record_.session, session->id) != session->id) {
    record_.level = {};
  }
  const MeasureRings rings{condition().kind == ConditionKind::consumed_size
                               ? MeasureRings::What::written
                               : MeasureRings::What::usage};
  host_.actor.ask(
      session->actor, MeasureSession{rings},
      [self = shared_from_this(), next](const Result<SessionGauges>& gauges) {
        const std::string& channel = self->condition().channel;
        self->lacks_channel_ =
            gauges && !channel.empty() &&
            std::ranges::count(gauges->channels, channel, &ChannelGauge::name) == 0;
        if (auto met = gauges ? self->record_.level.look(self->condition(), gauges->channels)
                              : std::nullopt) {
          self->fire(std::move(*met));
        }
        next(gauges && gauges->active);
      });
}

void TriggerRunner::see_rotation(std::uint64_t session, const Rotated* completed) {
  const ConditionKind happened =
      completed != nullptr ? ConditionKind::rotation_completed : ConditionKind::rotation_ongoing;
  if (condition().kind == happened && !is_closing_ && watches(session)) {
    fire(completed != nullptr ? Notification{.paths = {completed->path}} : Notification{});
  }
}

void TriggerRunner::fire(Notification notification) {
  notification.time = wall_clock_ns();
  model_.fire(std::move(notification));
  act();
}

void TriggerRunner::act() {
  while (!is_acting_) {
    const TriggerAction* action = model_.next_action();
    if (action == nullptr) {
      break;
    }
    if (action->kind == ActionKind::notify) {
      hooks_.notify(model_.notify(wall_clock_ns()));
    } else {
      carry_out(*action);
    }
  }
  hooks_.changed();
  while (!awaiting_.empty() && awaiting_.begin()->first <= model_.answered()) {
    awaiting_.extract(awaiting_.begin()).mapped()();
  }
}

void TriggerRunner::carry_out(const TriggerAction& action) {
  const auto session = host_.sessions.find_exactly(record_.owner.uid, action.session);
  if (!session) {
    return model_.finish(fail(session.error()));
  }
  is_acting_ = true;
  hooks_.pass(*session,
              {.peer = peer_of(record_.owner), .request = request_for(action), .by_trigger = true},
              [self = shared_from_this(), action](const Result<Reply>& reply) {
                self->is_acting_ = false;
                self->model_.finish(outcome_of(action, reply));
                self->act();
              });
}

void TriggerRunner::when_answered(std::function<void()> next) {
  if (model_.answered() == model_.fired()) {
    return next();
  }
  awaiting_.emplace(model_.fired(), std::move(next));
}

bool TriggerRunner::is_named(std::uint64_t session, const std::string& name) const {
  return !name.empty() &&
         host_.sessions.find_exactly(record_.owner.uid, name)
                 .map([](const SessionDirectory::Entry& found) { return found.id; })
                 .value_or(0) == session;
}

bool TriggerRunner::acts_on(std::uint64_t session) const {
  return std::ranges::any_of(model_.config().actions, [&](const TriggerAction& action) {
    return is_named(session, action.session);
  });
}

TriggerRecord TriggerRunner::record() const {
  TriggerRecord record = record_;
  record.status = model_.status();
  return record;
}

TriggerStatus TriggerRunner::status() const {
  TriggerStatus status = model_.status();
  status.warnings = session_warnings(status.config, [this](const std::string& name) {
    return host_.sessions.find_exactly(record_.owner.uid, name)
        .map([](const SessionDirectory::Entry& found) { return found.settings; });
  });
  if (lacks_channel_) {
    status.warnings.push_back("so far session " + quote(condition().session) + " has no channel " +
                              quote(condition().channel));
  }
  std::ranges::copy(capture_warnings_, std::back_inserter(status.warnings));
  return status;
}

TriggerStatus TriggerRunner::status_with(const Result<Reply>& of_watcher) const {
  TriggerStatus joined = status();
  add_watcher_report(of_watcher.and_then(reply_to<request::GetStatus>), joined);
  return joined;
}

}  // namespace ringtail::actors
