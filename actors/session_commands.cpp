#include "actors/session_commands.hpp"

#include "actors/model/counter_check.hpp"
#include "actors/model/session_files.hpp"
#include "actors/session_status.hpp"
#include "protocol/session/destination.hpp"
#include "protocol/session/edits.hpp"

namespace ringtail::actors {

void SessionCommands::commit(store::SessionRecord record, const Answer<Done>& answer) {
  core_.record = std::move(record);
  programs_.forget_plans();
  core_.threads.drainer->post(
      [routine = core_.threads.drain, active = config().active] { routine->set_active(active); });
  output_.schedule(on_rotation_due_);
  if (config().active) {
    core_.environment.on_recording(core_.record.id);
  }
  Gather<Nothing> steps;
  for (std::uint32_t index = 0; index < config().channels.size(); ++index) {
    if (index == core_.channels.size()) {
      core_.channels.push_back(
          spawn_channel(core_.actor.system(), core_.threads, core_.catalog.retired_counts(index)));
    }
    core_.actor.ask(core_.channels[index],
                    SetRecording{config().active && config().channels[index].enabled},
                    steps.next());
  }
  core_.save([step = steps.next()] { step(Nothing{}); });
  steps.then([this, answer, known = core_.warnings.size()](const Gather<Nothing>::All&) {
    programs_.publish(on_success<Done>(answer, [this, answer, known](Done done) {
      done.warnings.insert(done.warnings.end(),
                           core_.warnings.begin() + static_cast<std::ptrdiff_t>(known),
                           core_.warnings.end());
      answer(std::move(done));
    }));
  });
}

template <class R>
void SessionCommands::edit(const R& request, const Answer<typename R::Reply>& answer) {
  store::SessionRecord changed = core_.record;
  Result<typename R::Reply> reply = ringtail::apply(changed.config, request);
  if (!reply) {
    return answer(reply);
  }
  if (std::is_same_v<R, request::Start>) {
    ++changed.state_dumps;
    changed.chunk_began = changed.chunk_began != 0 ? changed.chunk_began : std::time(nullptr);
  }
  const Answer<Done> finish = on_success<Done>(answer, [answer, reply](const Done& done) mutable {
    if constexpr (std::is_same_v<typename R::Reply, Done>) {
      reply->warnings.insert(reply->warnings.end(), done.warnings.begin(), done.warnings.end());
    }
    answer(reply);
  });
  check_and_commit(changed, finish);
}

void SessionCommands::check_and_commit(const store::SessionRecord& changed,
                                       const Answer<Done>& answer) {
  if (const Result<> fit = tenant().check_channels(changed.config, config().channels.size());
      !fit) {
    return answer(fail(fit.error()));
  }
  programs_.check(changed.config, on_success<Nothing>(answer, [this, changed, answer](Nothing) {
                    commit(changed, answer);
                  }));
}

template <class R>
void SessionCommands::run(const R& request, const Answer<typename R::Reply>& answer) {
  if constexpr (requires(SessionConfig& edited) { ringtail::apply(edited, request); }) {
    edit(request, answer);
  } else {
    answer(fail(ErrorCode::invalid_argument, "the request is not one for a session"));
  }
}

void SessionCommands::run(const request::EnableRules& enable, const Answer<Done>& answer) {
  edit(enable, on_success<Done>(answer, [this, enable, answer](Done done) {
         // With no program yet there is nothing to tell a slip from an event still to come.
         for (const Rule& rule :
              enable.domain != Domain::kernel && programs_.acquaintance().types.empty()
                  ? std::vector<Rule>{}
                  : enable.rules) {
           if (const RuleStatus status = explain(rule, enable.domain, programs_.acquaintance());
               status.matched.empty()) {
             done.warnings.push_back("rule " + quote(rule.pattern) +
                                     " records nothing so far: " + status.notes.front());
           }
         }
         answer(std::move(done));
       }));
}

void SessionCommands::run(const request::AddContexts& add, const Answer<Done>& answer) {
  const Result<> available = check_counters(add.contexts, core_.record.owner);
  available ? edit(add, answer) : answer(fail(available.error()));
}

void SessionCommands::run(const request::AddSnapshotOutput& add,
                          const Answer<SnapshotOutput>& answer) {
  SessionConfig trial = config();
  const Result<SnapshotOutput> valid = ringtail::apply(trial, add);
  if (!valid) {
    return answer(valid);
  }
  core_.on_courier<void>([trial, valid] { return prepare_snapshot_output(trial, *valid); },
                         [this, add, answer](const Result<>& writable) {
                           writable ? edit(add, answer) : answer(fail(writable.error()));
                         });
}

void SessionCommands::run(const request::RegisterConsumer& consumer, const Answer<Done>& answer) {
  output_.hand_over(consumer.socket, answer);
}

void SessionCommands::run(const request::Stop& /*stop*/, const Answer<SessionStatus>& answer) {
  if (!config().active) {
    return answer(fail(ErrorCode::already_stopped, "session " + name() + " is not recording"));
  }
  store::SessionRecord stopped = core_.record;
  stopped.config.active = false;
  core_.catalog.record(store::fact::Stopping{true});
  core_.after_journal([] {});
  const Answer<SessionStatus> flushed = [this, answer](const Result<SessionStatus>& status) {
    core_.catalog.record(store::fact::Stopping{false});
    core_.after_journal([answer, status] { answer(status); });
  };
  // A paused program needs no warning: the rings themselves have stopped.
  commit(std::move(stopped), on_success<Done>(answer, [this, flushed](const Done&) {
           report(Settle::flush, flushed);
         }));
}

void SessionCommands::run(const request::DestroySession& /*destroy*/,
                          const Answer<SessionStatus>& answer) {
  core_.record.config.active = false;
  programs_.forget_plans();
  is_destroying_ = true;
  std::vector<std::string> traces = core_.catalog.finished_paths();
  for (const auto& trace : core_.catalog.traces()) {
    traces.push_back(trace->path());
  }
  programs_.close(
      [this, traces, answer] { output_.finish(traces, [this, answer] { remove_files(answer); }); });
}

void SessionCommands::remove_files(const Answer<SessionStatus>& answer) {
  core_.with_store(
      [settings = config().settings, ours = core_.output_is_ours,
       owner = tenant().owner](store::SessionStore& store) {
        store.remove();
        if (const auto rights = ActingAs::user(owner); rights && ours) {
          ::rmdir(settings.output.c_str());
        }
        return Result<>();
      },
      [this, answer] { report(Settle::finish, answer); });
}

void SessionCommands::run(const request::GetStatus& /*get*/, const Answer<SessionStatus>& answer) {
  report(Settle::nothing, answer);
}

void SessionCommands::run(const request::Flush& /*flush*/, const Answer<Done>& answer) {
  programs_.settle([this, answer] {
    core_.ask_channels(ReportCounts{ReportCounts::After::flush})
        .sum({}, on_success<drain::StreamReport>(answer, [this, answer](drain::StreamReport total) {
               output_.settle(Settle::flush, {.warnings = std::move(total.warnings)},
                              on_success<SessionStatus>(answer, [answer](SessionStatus status) {
                                answer(Done{std::move(status.warnings)});
                              }));
             }));
  });
}

void SessionCommands::rotate(drain::Rotation::If condition, const Answer<Rotated>& answer) {
  if (const Result<> can = check_can_rotate(config()); !can) {
    return answer(fail(can.error()));
  }
  if (core_.record.chunk_began == 0) {
    return answer(fail(ErrorCode::already_stopped, "session " + name() + " has never started"));
  }
  programs_.settle([this, condition, answer] {
    output_.rotate(condition, [answer](const Result<std::optional<Rotated>>& rotated) {
      answer(rotated.and_then([](const std::optional<Rotated>& chunk) -> Result<Rotated> {
        if (!chunk) {
          return fail(ErrorCode::not_found, "nothing has been recorded since the last rotation");
        }
        return *chunk;
      }));
    });
  });
}

void SessionCommands::rotate_on_schedule(const std::function<void()>& next) {
  programs_.settle([this, next] {
    output_.rotate(
        drain::Rotation::If::due, [this, next](const Result<std::optional<Rotated>>& rotated) {
          if (!rotated) {
            core_.warn("a rotation failed, and the chunk goes on: " + rotated.error().message);
          }
          next();
        });
  });
}

void SessionCommands::run(const request::Clear& /*clear*/, const Answer<Done>& answer) {
  output_.list_process_traces([this, answer](const std::vector<std::string>& listed) {
    programs_.settle([this, listed, answer] {
      programs_.between_closings([this, listed, answer] { clear(listed, answer); });
    });
  });
}

void SessionCommands::clear(std::vector<std::string> listed, const Answer<Done>& answer) {
  Done done;
  if (const std::uint64_t forgotten = core_.catalog.forgotten_paths();
      forgotten != 0 && config().settings.streams() &&
      !is<place::Directory>(place_of(config().settings))) {
    done.warnings.push_back("the traces of the " + std::to_string(forgotten) +
                            " processes that ended first are not cleared, since the session has "
                            "forgotten their names");
  }
  std::erase_if(listed, [this](const std::string& path) { return core_.catalog.has_path(path); });
  std::ranges::copy(core_.catalog.finished_paths(), std::back_inserter(listed));
  core_.catalog.record(store::fact::Cleared{});
  // Ahead of the streams, so that it still counts what they write once they are cleared.
  core_.threads.drainer->post(
      [routine = core_.threads.drain] { routine->target()->chunk_bytes = 0; });
  core_.ask_channels(ClearRings{})
      .sum({}, on_success<Nothing>(answer, [this, listed, done, answer](Nothing) {
             core_.after_journal([this, listed, done, answer] {
               output_.clear(
                   listed, programs_.give_up_missing(),
                   on_success<Nothing>(answer, [done, answer](Nothing) { answer(done); }));
             });
           }));
}

void SessionCommands::run(const request::RegenerateMetadata& /*regenerate*/,
                          const Answer<Done>& answer) {
  store::SessionRecord changed = core_.record;
  changed.clock = sinks::describe_clock();
  core_.catalog.set_clock(changed.clock);
  commit(std::move(changed),
         on_success<Done>(answer, [this, answer](const Done&) { run(request::Flush{}, answer); }));
}

void SessionCommands::run(const request::RegenerateStateDump& /*regenerate*/,
                          const Answer<Done>& answer) {
  if (!config().active) {
    return answer(fail(ErrorCode::already_stopped, "session " + name() + " is not recording"));
  }
  store::SessionRecord changed = core_.record;
  ++changed.state_dumps;
  commit(std::move(changed), answer);
}

void SessionCommands::run(const request::RecordSnapshot& snapshot,
                          const Answer<SnapshotTaken>& answer) {
  const Result<std::vector<SnapshotOutput>> targets = snapshot_targets(config(), snapshot.output);
  if (!targets) {
    return answer(fail(targets.error()));
  }
  programs_.settle([this, targets, answer] {
    core_.ask_channels(CaptureRings{})
        .sum({}, on_success<Captures>(answer, [this, targets, answer](Captures copies) {
               if (programs_.awaits_buffers()) {
                 copies.parts.push_back(std::make_shared<const drain::Capture>(drain::Capture{
                     .flaw =
                         "the daemon was killed, and some rings were not returned to the next"}));
               }
               output_.write_snapshot(std::move(copies), *targets, answer);
             }));
  });
}

void SessionCommands::report(Settle how, const Answer<SessionStatus>& answer) {
  programs_.settle([this, how, answer] {
    core_
        .ask_channels(ReportCounts{how == Settle::flush ? ReportCounts::After::flush
                                                        : ReportCounts::After::nothing})
        .then([this, how, answer](const Gather<drain::StreamReport>::All& reports) {
          Result<SessionStatus> status = describe(core_, programs_, reports);
          status ? output_.settle(how, std::move(*status), answer) : answer(status);
        });
  });
}

void SessionCommands::carry_out(const Command& command, const Answer<Reply>& answer) {
  if (std::holds_alternative<request::Rotate>(command.request)) {
    // Triggers could otherwise set each other off for ever.
    using If = drain::Rotation::If;
    return rotate(command.by_trigger ? If::not_empty : If::always, widened<Rotated>(answer));
  }
  std::visit([&]<class R>(const R& known) { run(known, widened<typename R::Reply>(answer)); },
             command.request);
}

}  // namespace ringtail::actors
