#include "actors/session_actor.hpp"

#include <deque>

#include "actors/model/session_files.hpp"
#include "actors/session_output.hpp"
#include "actors/session_programs.hpp"
#include "actors/session_status.hpp"
#include "protocol/base/system.hpp"
#include "protocol/control/session_edits.hpp"
#include "shm/drain/output_directory.hpp"

namespace ringtail::actors {
namespace {

void append_lines(std::vector<std::string>& lines, const std::vector<std::string>& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

template <class T>
Answer<T> as_reply(const Answer<Reply>& answer) {
  return on_success<T>(answer, [answer](T reply) { answer(std::move(reply)); });
}

class Session : public ActorState<SessionActor> {
 public:
  Session(Self self, Environment environment, SessionThreads threads, drain::StoredSession stored)
      : ActorState(self),
        core_{*this, std::move(environment), std::move(threads), std::move(stored.record)},
        journal_(std::move(stored.journal)) {}

  void handle(OpenSession open, const Answer<SessionStatus>& answer) {
    const Answer<SessionStatus> finish = [this, answer](Result<SessionStatus> status) {
      const bool opened = status.has_value();
      answer(std::move(status));
      opened ? run_next() : end();
    };
    if (open.kind == OpenSession::Kind::restored) {
      return restore(finish);
    }
    output_is_ours_ = open.kind == OpenSession::Kind::default_output;
    run_on<SessionConfig>(*core_.threads.keeper,
                          tenant().as_owner([wanted = config(), ours = output_is_ours_] {
                            return prepare_session(wanted, ours);
                          }),
                          on_success<SessionConfig>(finish, [this, finish](SessionConfig prepared) {
                            core_.record.config = std::move(prepared);
                            begin(0, finish);
                          }));
  }

  void handle(DescribeSession /*describe*/, const Answer<SessionConfig>& answer) {
    answer(config());
  }

  void handle(MeasureSession measure, const Answer<SessionGauges>& answer) {
    ask_channels(measure.rings).then([this, answer](const Gather<ChannelGauge>::All& gauges) {
      answer(describe(config(), gauges));
    });
  }

  void handle(Command command, const Answer<Reply>& answer) {
    // Out of turn: a follower changes nothing, and `destroy` waits for its last request.
    if (const auto* follow = std::get_if<request::Follow>(&command.request)) {
      return programs_.settle([this, follower = follow->follower, answer] {
        output_.follow(follower, as_reply<Followed>(answer));
      });
    }
    enqueue(
        [this, request = std::move(command.request)](const Answer<Reply>& done) {
          std::visit(
              [&]<class R>(const R& known) { run(known, as_reply<typename R::Reply>(done)); },
              request);
        },
        answer);
  }

  void handle(const Announce& announce, const Answer<Nothing>& answer) {
    programs_.announce(announce, answer);
  }

  void handle(const Complain& complaint, const Answer<Nothing>& answer) {
    if (complaint.program != Complain::kUnknownProgram) {
      programs_.complain(complaint);
    } else if (config().active) {
      core_.warn(complaint.problem);
    }
    answer(Nothing{});
  }

  void handle(Withdraw withdraw, const Answer<Nothing>& answer) {
    programs_.withdraw(withdraw.program);
    answer(Nothing{});
  }

 private:
  using Settle = drain::Output::Settle;
  using Task = std::function<void(const Answer<Reply>&)>;

  const SessionConfig& config() const { return core_.record.config; }
  const Tenant& tenant() const { return core_.threads.tenant; }
  std::string name() const { return quote(config().settings.name); }

  void restore(const Answer<SessionStatus>& answer) {
    const Result<std::size_t> replayed =
        core_.catalog.replay(std::exchange(journal_, {}), config());
    if (!replayed) {
      return answer(fail(replayed.error()));
    }
    begin(*replayed, answer);
  }

  void begin(std::uint64_t journal_size, const Answer<SessionStatus>& answer) {
    if (const std::string& shm_path = config().settings.shm_path; !shm_path.empty()) {
      Result<UniqueFd> lock = tenant().as_owner([&] { return drain::lock_rings(shm_path); })();
      if (!lock) {
        return answer(fail(lock.error()));
      }
      rings_lock_ = std::move(*lock);
    }
    if (tenant().users->records_only_own_programs(tenant().owner.uid, config().settings)) {
      core_.warn("with rings in files, only its owner's programs are recorded");
    }
    core_.store = std::make_shared<drain::SessionStore>(
        store_directories(core_.environment.home, core_.record), journal_size, tenant().owner);
    // Streams are opened by later jobs of the drain thread, so they find the output there.
    Gather<Nothing> steps;
    output_.open(steps.next());
    commit(core_.record, [step = steps.next()](const Result<Done>&) { step(Nothing{}); });
    steps.sum({}, [this, answer](const Result<Nothing>& opened) {
      if (opened) {
        return report(Settle::nothing, answer);
      }
      run(request::DestroySession{},
          [answer, opened](const Result<SessionStatus>&) { answer(fail(opened.error())); });
    });
    programs_.restore();
    watch_creator();
  }

  void watch_creator() {
    if (!config().settings.ends_with_creator) {
      return;
    }
    after(std::chrono::milliseconds(500), [this] {
      if (!process_has_ended(core_.record.creator_pid)) {
        return watch_creator();
      }
      handle(Command{.request = request::DestroySession{}}, [](const Result<Reply>&) {});
    });
  }

  void enqueue(Task task, const Answer<Reply>& answer) {
    queue_.emplace_back(std::move(task), answer);
    if (!busy_) {
      run_next();
    }
  }

  void run_next() {
    busy_ = !queue_.empty();
    if (!busy_) {
      return;
    }
    const Task task = std::move(queue_.front().first);
    const Answer<Reply> answer = std::move(queue_.front().second);
    queue_.pop_front();
    task([this, answer](Result<Reply> reply) {
      answer(std::move(reply));
      destroyed_ ? end() : run_next();
    });
  }

  void end() {
    for (const auto& [task, answer] : std::exchange(queue_, {})) {
      answer(fail(ErrorCode::session_not_found, "session " + name() + " has been destroyed"));
    }
    quit();
  }

  /// Puts `record` in force: in the rings, on disk, and then in the programs.
  void commit(drain::SessionRecord record, const Answer<Done>& answer) {
    core_.record = std::move(record);
    programs_.forget_plans();
    core_.threads.drainer->post(
        [routine = core_.threads.drain, active = config().active] { routine->set_active(active); });
    output_.schedule([this] { rotate_on_schedule(); });
    if (config().active) {
      core_.environment.on_recording(core_.record.id);
    }
    Gather<Nothing> steps;
    for (std::uint32_t index = 0; index < config().channels.size(); ++index) {
      if (index == core_.channels.size()) {
        core_.channels.push_back(
            spawn_channel(system(), core_.threads, core_.catalog.retired_counts(index)));
      }
      ask(core_.channels[index], SetRecording{config().active && config().channels[index].enabled},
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

  /// The requests that only change the configuration.
  template <class R>
  void edit(const R& request, const Answer<typename R::Reply>& answer) {
    drain::SessionRecord changed = core_.record;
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
        append_lines(reply->warnings, done.warnings);
      }
      answer(reply);
    });
    check_and_commit(changed, finish);
  }

  void check_and_commit(const drain::SessionRecord& changed, const Answer<Done>& answer) {
    if (const Result<> fit = tenant().check_channels(changed.config, config().channels.size());
        !fit) {
      return answer(fail(fit.error()));
    }
    programs_.check(changed.config, on_success<Nothing>(answer, [this, changed, answer](Nothing) {
                      commit(changed, answer);
                    }));
  }

  template <class R>
  void run(const R& request, const Answer<typename R::Reply>& answer) {
    if constexpr (requires(SessionConfig& edited) { ringtail::apply(edited, request); }) {
      edit(request, answer);
    } else {
      answer(fail(ErrorCode::invalid_argument, "the request is not one for a session"));
    }
  }

  void run(const request::EnableRules& enable, const Answer<Done>& answer) {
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

  void run(const request::AddContexts& add, const Answer<Done>& answer) {
    const Result<> available = check_counters(add.contexts);
    available ? edit(add, answer) : answer(fail(available.error()));
  }

  void run(const request::AddSnapshotOutput& add, const Answer<SnapshotOutput>& answer) {
    SessionConfig trial = config();
    const Result<SnapshotOutput> valid = ringtail::apply(trial, add);
    if (!valid) {
      return answer(valid);
    }
    run_on<void>(*core_.threads.keeper, tenant().as_owner([trial, valid] {
      return prepare_snapshot_output(trial, *valid);
    }),
                 [this, add, answer](const Result<>& writable) {
                   writable ? edit(add, answer) : answer(fail(writable.error()));
                 });
  }

  void run(const request::RegisterConsumer& consumer, const Answer<Done>& answer) {
    output_.hand_over(consumer.socket, output_is_ours_, answer);
  }

  void run(const request::Stop& /*stop*/, const Answer<SessionStatus>& answer) {
    if (!config().active) {
      return answer(fail(ErrorCode::already_stopped, "session " + name() + " is not recording"));
    }
    drain::SessionRecord stopped = core_.record;
    stopped.config.active = false;
    // A paused program needs no warning: the rings themselves have stopped.
    commit(std::move(stopped), on_success<Done>(answer, [this, answer](const Done&) {
             report(Settle::flush, answer);
           }));
  }

  void run(const request::DestroySession& /*destroy*/, const Answer<SessionStatus>& answer) {
    core_.record.config.active = false;
    programs_.forget_plans();
    destroyed_ = true;
    std::vector<std::string> traces = core_.catalog.finished_paths();
    for (const auto& trace : core_.catalog.traces()) {
      traces.push_back(trace->path());
    }
    programs_.close([this, traces, answer] {
      output_.finish(traces, [this, answer] { remove_files(answer); });
    });
  }

  void remove_files(const Answer<SessionStatus>& answer) {
    core_.with_store(
        [settings = config().settings, ours = output_is_ours_,
         owner = tenant().owner](drain::SessionStore& store) {
          store.remove();
          if (const auto rights = ActingAs::user(owner); rights && ours) {
            ::rmdir(settings.output.c_str());
          }
          return Result<>();
        },
        [this, answer] { report(Settle::finish, answer); });
  }

  void run(const request::GetStatus& /*get*/, const Answer<SessionStatus>& answer) {
    report(Settle::nothing, answer);
  }

  void run(const request::Flush& /*flush*/, const Answer<Done>& answer) {
    programs_.settle([this, answer] {
      ask_channels(ReportCounts{ReportCounts::After::flush})
          .sum({},
               on_success<drain::StreamReport>(answer, [this, answer](drain::StreamReport total) {
                 output_.settle(Settle::flush, {.warnings = std::move(total.warnings)},
                                on_success<SessionStatus>(answer, [answer](SessionStatus status) {
                                  answer(Done{std::move(status.warnings)});
                                }));
               }));
    });
  }

  void run(const request::Rotate& /*rotate*/, const Answer<Rotated>& answer) {
    if (const Result<> can = check_can_rotate(config()); !can) {
      return answer(fail(can.error()));
    }
    if (core_.record.chunk_began == 0) {
      return answer(fail(ErrorCode::already_stopped, "session " + name() + " has never started"));
    }
    programs_.settle([this, answer] { output_.rotate(answer); });
  }

  void rotate_on_schedule() {
    enqueue(
        [this](const Answer<Reply>& done) {
          programs_.settle([this, done] {
            output_.rotate_if_due([done](const Result<Nothing>&) { done(Done{}); });
          });
        },
        [](const Result<Reply>&) {});
  }

  void run(const request::Clear& /*clear*/, const Answer<Done>& answer) {
    const std::vector<std::string> finished = core_.catalog.finished_paths();
    core_.catalog.record(drain::fact::Cleared{});
    programs_.settle([this, finished, answer] {
      ask_channels(ClearRings{})
          .sum({}, on_success<Nothing>(answer, [this, finished, answer](Nothing) {
                 core_.after_journal([this, finished, answer] { output_.clear(finished, answer); });
               }));
    });
  }

  void run(const request::RegenerateMetadata& /*regenerate*/, const Answer<Done>& answer) {
    drain::SessionRecord changed = core_.record;
    changed.clock = drain::describe_clock();
    core_.catalog.set_clock(changed.clock);
    commit(std::move(changed), on_success<Done>(answer, [this, answer](const Done&) {
             run(request::Flush{}, answer);
           }));
  }

  void run(const request::RegenerateStateDump& /*regenerate*/, const Answer<Done>& answer) {
    if (!config().active) {
      return answer(fail(ErrorCode::already_stopped, "session " + name() + " is not recording"));
    }
    drain::SessionRecord changed = core_.record;
    ++changed.state_dumps;
    commit(std::move(changed), answer);
  }

  void run(const request::RecordSnapshot& snapshot, const Answer<SnapshotTaken>& answer) {
    const Result<std::vector<SnapshotOutput>> targets = snapshot_targets(config(), snapshot);
    if (!targets) {
      return answer(fail(targets.error()));
    }
    programs_.settle([this, targets, answer] {
      ask_channels(CaptureRings{})
          .sum({}, on_success<Captures>(answer, [this, targets, answer](Captures copies) {
                 output_.write_snapshot(std::move(copies), *targets, answer);
               }));
    });
  }

  template <Message M>
  Gather<typename M::Reply> ask_channels(const M& message) {
    Gather<typename M::Reply> replies;
    for (const ChannelActor& channel : core_.channels) {
      ask(channel, message, replies.next());
    }
    return replies;
  }

  void report(Settle how, const Answer<SessionStatus>& answer) {
    programs_.settle([this, how, answer] {
      ask_channels(ReportCounts{how == Settle::flush ? ReportCounts::After::flush
                                                     : ReportCounts::After::nothing})
          .then([this, how, answer](const Gather<drain::StreamReport>::All& reports) {
            Result<SessionStatus> status = describe(core_, programs_, reports);
            status ? output_.settle(how, std::move(*status), answer) : answer(status);
          });
    });
  }

  SessionCore core_;
  SessionPrograms programs_{core_};
  SessionOutput output_{core_};
  /// Until it is replayed.
  std::string journal_;
  bool output_is_ours_ = false;
  UniqueFd rings_lock_;
  std::deque<std::pair<Task, Answer<Reply>>> queue_;
  bool destroyed_ = false;
  /// From the start, until the session is open.
  bool busy_ = true;
};

}  // namespace

Result<SessionActor> spawn_session(caf::actor_system& system, Environment environment,
                                   drain::StoredSession stored) {
  RINGTAIL_LET(threads,
               SessionThreads::start(stored.record.config.settings.clock,
                                     {stored.record.id, stored.record.owner, environment.users}));
  threads.drain->set_urgent(environment.urgent_output != nullptr);
  return spawn<Session>(system, std::move(environment), std::move(threads), std::move(stored));
}

}  // namespace ringtail::actors
