#include "actors/session_programs.hpp"

#include "protocol/os/system.hpp"

namespace ringtail::actors {

void SessionPrograms::announce(const Announce& announce, const Answer<Nothing>& answer) {
  if (closing_) {
    return answer(Nothing{});
  }
  Member& member = members_[announce.program->id];
  member.program = announce.program;
  member.app = announce.app;
  departed_.erase(owner_of(*member.program, Ownership::process));
  adopt(announce);
  review(member, true);
  plan(member, SetPlan::Await::nothing, [answer](const Result<Delivery>&) { answer(Nothing{}); });
}

void SessionPrograms::adopt(const Announce& announce) {
  for (const auto& [buffer, fd] : announce.returned) {
    if (core_.catalog.buffers().contains(buffer)) {
      core_.catalog.namesakes().welcome_back(registration_of(*announce.program));
    }
    if (!takes_buffers_back_ || !missing_.contains(buffer)) {
      continue;
    }
    const store::Owner& owner = core_.catalog.buffers().at(buffer).owner;
    if (owner == owner_of(*announce.program, owner.kind)) {
      missing_.erase(buffer);
      open_stream(buffer, OpenStream::Source::returned, fd, [](const Result<StreamGrant>&) {});
    }
  }
}

void SessionPrograms::complain(const Complain& complaint) {
  const auto found = members_.find(complaint.program);
  if (found != members_.end() && found->second.admitted && core_.record.config.active) {
    core_.warn_of_flaw(found->second.program->label() + ": " + complaint.problem);
  }
}

void SessionPrograms::withdraw(std::uint64_t program) {
  const auto member = members_.extract(program);
  if (member.empty()) {
    return;
  }
  const store::Owner owner = owner_of(*member.mapped().program, Ownership::process);
  // It may have connected again already.
  if (std::ranges::none_of(members_, [&](const auto& other) {
        return other.second.program->instance == owner.instance;
      })) {
    core_.catalog.namesakes().release(owner.instance);
  }
  if (core_.catalog.has_trace(owner)) {
    departed_.insert(owner);
    watch_departed();
  }
}

std::uint32_t SessionPrograms::admitted() const {
  return static_cast<std::uint32_t>(
      std::ranges::count_if(members_, [](const auto& entry) { return entry.second.admitted; }));
}

void SessionPrograms::review(Member& member, bool has_new_types) {
  const Program& program = *member.program;
  const bool was_admitted =
      std::exchange(member.admitted, admits(core_.record.config.trackers, program.identity));
  met_.turned_programs_away |= !member.admitted;
  if (member.admitted && (has_new_types || !was_admitted)) {
    for (const auto& [index, type] : program.types) {
      met_.types.insert(type);
    }
  }
  if (member.admitted && core_.record.config.active) {
    for (const std::string& fault : program.faults) {
      core_.warn_of_flaw("program " + quote(program.name) + ": " + fault);
    }
  }
}

void SessionPrograms::publish(const Answer<Done>& answer) {
  watch_departed();
  kernel_.publish([this, answer] { publish_to_programs(answer); });
}

void SessionPrograms::publish_to_programs(const Answer<Done>& answer) {
  Gather<Delivery> deliveries;
  std::vector<ProgramPtr> programs;
  for (auto& [id, member] : members_) {
    review(member, false);
    programs.push_back(member.program);
    plan(member, SetPlan::Await::program, deliveries.next());
  }
  deliveries.then([programs, answer](const Gather<Delivery>::All& results) {
    Done done;
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (results[i] && !results[i]->applied) {
        done.warnings.push_back(programs[i]->label() +
                                " is paused or not answering; it applies the change when it runs");
      }
    }
    answer(std::move(done));
  });
}

void SessionPrograms::plan(Member& member, SetPlan::Await await, const Answer<Delivery>& answer) {
  if (!planner_) {
    planner_.emplace(core_.record, core_.catalog, missing_);
  }
  const Program& program = *member.program;
  std::vector<app::ChannelPlan> plans;
  if (member.admitted && !closing_) {
    plans = planner_->plan(program);
  }
  for (const app::ChannelPlan& plan : plans) {
    const ChannelConfig& channel =
        core_.record.config.channels[core_.catalog.buffers().at(plan.buffer).channel];
    if (channel.settings.blocking_timeout_us != 0 && !program.allows_blocking &&
        !plan.bindings.empty()) {
      core_.warn(program.label() + " does not wait when channel " + quote(channel.name) +
                 " is full, since it was started without RINGTAIL_ALLOW_BLOCKING=1");
    }
  }
  open_streams(std::move(plans), [this, id = program.id, serial = ++last_plan_, await,
                                  answer](std::vector<PlannedChannel> channels) {
    const auto found = members_.find(id);
    if (found == members_.end()) {
      return answer(Delivery{});
    }
    Member& target = found->second;
    SetPlan message{.session = core_.record.id, .await = await};
    if (serial > target.sent) {
      target.sent = serial;
      if (!std::exchange(target.has_plan, !channels.empty()) && channels.empty()) {
        return answer(Delivery{});
      }
      message.channels = std::move(channels);
    }
    core_.actor.ask(target.app, std::move(message), answer);
  });
}

void SessionPrograms::open_streams(std::vector<app::ChannelPlan> plans,
                                   const std::function<void(std::vector<PlannedChannel>)>& next) {
  if (plans.empty()) {
    return next({});
  }
  auto pending = std::make_shared<std::vector<app::ChannelPlan>>(std::move(plans));
  core_.after_journal([this, pending, next] {
    Gather<StreamGrant> grants;
    for (const app::ChannelPlan& plan : *pending) {
      open_stream(plan.buffer, OpenStream::Source::new_buffer, nullptr, grants.next());
    }
    grants.then([pending, next](Gather<StreamGrant>::All results) {
      std::vector<PlannedChannel> channels;
      for (std::size_t i = 0; i < results.size(); ++i) {
        if (results[i]) {
          channels.push_back({std::move((*pending)[i]), std::move(*results[i])});
        }
      }
      next(std::move(channels));
    });
  });
}

void SessionPrograms::open_stream(app::BufferId buffer, OpenStream::Source source,
                                  SharedFd returned, const Answer<StreamGrant>& answer) {
  const auto added = core_.catalog.buffers().find(buffer);
  if (closing_ || added == core_.catalog.buffers().end()) {
    return answer(fail(ErrorCode::not_found, "the stream has been closed"));
  }
  OpenStream open{core_.catalog.spec_of(buffer, core_.record.config), source, std::move(returned)};
  const std::string where =
      "channel " + quote(open.spec.channel) + " of " + open.spec.trace->path();
  core_.actor.ask(
      core_.channels[added->second.channel], std::move(open),
      [this, buffer, where, answer](const Result<StreamGrant>& grant) {
        if (!grant) {
          core_.warn_of_flaw(where + " has no rings, so events are neither recorded nor counted: " +
                             grant.error().message);
          // The next plan tries again with a new buffer.
          close_stream(buffer, [](const Result<Nothing>&) {});
        }
        answer(grant);
      });
}

void SessionPrograms::close_stream(app::BufferId buffer, const Answer<Nothing>& answer) {
  const auto added = core_.catalog.buffers().find(buffer);
  if (added == core_.catalog.buffers().end()) {
    return answer(Nothing{});
  }
  ++streams_closing_;
  core_.actor.ask(core_.channels[added->second.channel], CloseStream{buffer},
                  [this, buffer, answer](const Result<drain::StreamReport>& report) {
                    core_.catalog.record(
                        store::fact::BufferRetired{buffer, report ? report->counts : Counts{}});
                    core_.after_journal([answer] { answer(Nothing{}); });
                    if (--streams_closing_ == 0 && after_closings_) {
                      std::exchange(after_closings_, nullptr)();
                    }
                  });
}

void SessionPrograms::between_closings(const std::function<void()>& next) {
  if (streams_closing_ == 0) {
    return next();
  }
  after_closings_ = next;
}

void SessionPrograms::watch_departed() {
  if (departed_.empty() || std::exchange(watching_departed_, true)) {
    return;
  }
  core_.actor.after(std::chrono::milliseconds(50), [this] {
    watching_departed_ = false;
    if (after_closings_) {
      return watch_departed();
    }
    std::erase_if(departed_, [this](const store::Owner& owner) {
      const bool ended = process_has_ended(owner.pid);
      if (ended && !closing_) {
        retire(owner);
      }
      return ended;
    });
    // A process that lives on must not keep the daemon awake; the next start looks again.
    if (core_.record.config.active) {
      watch_departed();
    }
  });
}

void SessionPrograms::retire(const store::Owner& owner) {
  constexpr std::size_t kMostEndedInSnapshots = 128;
  ended_.push_back(owner);
  const bool snapshots = core_.record.config.settings.mode == SessionMode::snapshot;
  if (ended_.size() <= (snapshots ? kMostEndedInSnapshots : 0)) {
    return;
  }
  for (std::uint32_t channel = 0; channel < core_.channels.size(); ++channel) {
    if (const auto* stream_class = core_.catalog.stream_class(ended_.front(), channel)) {
      for (const app::BufferId buffer : stream_class->buffers) {
        if (!missing_.contains(buffer)) {
          close_stream(buffer, [](const Result<Nothing>&) {});
        }
      }
    }
  }
  ended_.pop_front();
}

void SessionPrograms::restore() {
  met_.has_forgotten = core_.catalog.has_ever_had_a_trace();
  for (const auto& [buffer, added] : core_.catalog.buffers()) {
    if (core_.record.config.settings.shm_path.empty()) {
      missing_.insert(buffer);
    } else {
      open_stream(buffer, OpenStream::Source::ring_file, nullptr,
                  [](const Result<StreamGrant>&) {});
    }
    if (added.owner.kind == Ownership::process) {
      departed_.insert(added.owner);
    }
    if (added.owner == kKernelOwner && core_.record.config.active) {
      core_.warn(
          "kernel events were neither recorded nor counted while no daemon ran, and until this one "
          "had attached");
    }
  }
  watch_departed();
}

std::vector<drain::StreamSpec> SessionPrograms::give_up_missing() {
  takes_buffers_back_ = false;
  std::vector<drain::StreamSpec> specs;
  for (const app::BufferId buffer : missing_) {
    if (core_.catalog.buffers().contains(buffer)) {
      specs.push_back(core_.catalog.spec_of(buffer, core_.record.config));
    }
  }
  return specs;
}

void SessionPrograms::close(const std::function<void()>& done) {
  closing_ = true;
  for (auto& [id, member] : members_) {
    plan(member, SetPlan::Await::nothing, [](const Result<Delivery>&) {});
  }
  kernel_.close([this, done] {
    Gather<Nothing> closed;
    for (const auto& [buffer, added] : core_.catalog.buffers()) {
      close_stream(buffer, closed.next());
    }
    closed.then([done](const Gather<Nothing>::All&) { done(); });
  });
}

}  // namespace ringtail::actors
