#include "actors/session_actor.hpp"

#include "actors/model/session_files.hpp"
#include "actors/session_commands.hpp"
#include "actors/session_status.hpp"
#include "protocol/os/system.hpp"

namespace ringtail::actors {
namespace {

class Session : public ActorState<SessionActor> {
 public:
  Session(Self self, Environment environment, SessionThreads threads, store::StoredSession stored)
      : ActorState(self),
        core_{*this, std::move(environment), std::move(threads), std::move(stored.record)},
        journal_(std::move(stored.journal)) {}

  void handle(OpenSession open, const Answer<SessionStatus>& answer) {
    const Answer<SessionStatus> finish = [this, answer](Result<SessionStatus> status) {
      has_failed_ = !status;
      answer(std::move(status));
      core_.turns.release();
      quit_if_done();
    };
    if (open.kind == OpenSession::Kind::restored) {
      return restore(finish);
    }
    core_.output_is_ours = open.kind == OpenSession::Kind::default_output;
    run_on<SessionConfig>(*core_.threads.keeper,
                          tenant().as_owner([wanted = config(), ours = core_.output_is_ours] {
                            return prepare_session(wanted, ours);
                          }),
                          on_success<SessionConfig>(finish, [this, finish](SessionConfig prepared) {
                            core_.record.config = std::move(prepared);
                            begin(finish);
                          }));
  }

  void handle(DescribeSession /*describe*/, const Answer<SessionConfig>& answer) {
    answer(config());
  }

  void handle(MeasureSession measure, const Answer<SessionGauges>& answer) {
    if (has_ended()) {
      return answer(gone());
    }
    core_.ask_channels(measure.rings)
        .then([this, reply = owed(answer)](const Gather<ChannelGauge>::All& gauges) {
          reply(describe(config(), gauges));
        });
  }

  void handle(Command command, const Answer<Reply>& answer) {
    // Out of turn: a follower changes nothing, and `destroy` waits for its last request.
    if (const auto* follow = std::get_if<request::Follow>(&command.request);
        follow != nullptr && !has_ended()) {
      return programs_.settle([this, follower = follow->follower, reply = owed(answer)] {
        output_.follow(follower, widened<Followed>(reply));
      });
    }
    if (std::holds_alternative<request::DestroySession>(command.request) && !has_ended() &&
        config().settings.ends_with_creator && config().active &&
        command.peer.pid != core_.record.creator_pid) {
      core_.note_flaw(process_has_ended(core_.record.creator_pid)
                          ? "the process that made the recording was killed before it could end it"
                          : "the session was ended before the process that made it had done");
    }
    const bool is_glance =
        std::holds_alternative<request::GetStatus>(command.request) && !command.by_trigger;
    enqueue(
        is_glance ? Kind::glance : Kind::alone,
        [this, command = std::move(command)](const Answer<Reply>& done) {
          commands_.carry_out(command, done);
        },
        answer);
  }

  void handle(const Announce& announce, const Answer<Nothing>& answer) {
    programs_.announce(announce, owed(answer));
  }

  void handle(const Complain& complaint, const Answer<Nothing>& answer) {
    if (complaint.program != Complain::kUnknownProgram) {
      programs_.complain(complaint);
    } else if (config().active) {
      core_.warn_of_flaw(complaint.problem);
    }
    answer(Nothing{});
  }

  void handle(Withdraw withdraw, const Answer<Nothing>& answer) {
    programs_.withdraw(withdraw.program);
    answer(Nothing{});
  }

 private:
  using Task = std::function<void(const Answer<Reply>&)>;
  using Kind = SessionTurns::Kind;

  const SessionConfig& config() const { return core_.record.config; }
  const Tenant& tenant() const { return core_.threads.tenant; }
  std::string name() const { return quote(config().settings.name); }

  void restore(const Answer<SessionStatus>& answer) {
    const Result<> replayed = core_.catalog.replay(std::exchange(journal_, {}), config());
    if (!replayed) {
      return answer(fail(replayed.error()));
    }
    if (config().active || core_.catalog.is_stopping()) {
      // Even if all rings come back, a program that began meanwhile had none.
      core_.catalog.record(store::fact::Flawed{
          "the daemon was killed during the recording, and the next one got only what running "
          "programs still had in their rings"});
      core_.catalog.record(store::fact::Stopping{false});
    }
    begin(answer);
    if (!has_failed_ && !config().active) {
      output_.seal();
    }
  }

  void begin(const Answer<SessionStatus>& answer) {
    if (const std::string& shm_path = config().settings.shm_path; !shm_path.empty()) {
      Result<UniqueFd> lock = tenant().as_owner([&] { return store::lock_rings(shm_path); })();
      if (!lock) {
        return answer(fail(lock.error()));
      }
      rings_lock_ = std::move(*lock);
    }
    if (tenant().users->records_only_own_programs(tenant().owner.uid, config().settings)) {
      core_.warn("with rings in files, only its owner's programs are recorded");
    }
    core_.store = std::make_shared<store::SessionStore>(
        store_directories(core_.environment.home, core_.record), tenant().owner,
        core_.catalog.compact());
    // Streams are opened by later jobs of the drain thread, so they find the output there.
    Gather<Nothing> steps;
    output_.open(steps.next());
    commands_.commit(core_.record, [step = steps.next()](const Result<Done>&) { step(Nothing{}); });
    steps.sum({}, [this, answer](const Result<Nothing>& opened) {
      if (opened) {
        return commands_.report(SessionCommands::Settle::nothing, answer);
      }
      commands_.carry_out({.request = request::DestroySession{}},
                          [answer, opened](const Result<Reply>&) { answer(fail(opened.error())); });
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

  bool has_ended() const { return has_failed_ || is_destroyed_; }

  Failure gone() const {
    return fail(ErrorCode::session_not_found, "session " + name() + " has been destroyed");
  }

  /// The actor stays until it has given this answer, which its asker would wait for in vain.
  template <class T>
  Answer<T> owed(const Answer<T>& answer) {
    ++answers_owed_;
    return [this, answer](Result<T> result) {
      answer(std::move(result));
      --answers_owed_;
      quit_if_done();
    };
  }

  void quit_if_done() {
    if (has_ended() && answers_owed_ == 0) {
      quit();
    }
  }

  void enqueue(Kind kind, Task task, const Answer<Reply>& answer) {
    core_.turns.enqueue(kind, [this, kind, task = std::move(task),
                               reply = owed(answer)](const SessionTurns::Next& next) {
      const Answer<Reply> done = [this, kind, reply, next](Result<Reply> result) {
        is_destroyed_ |= kind == Kind::alone && commands_.is_destroying();
        reply(std::move(result));
        next();
      };
      has_ended() ? done(gone()) : task(done);
    });
  }

  void rotate_on_schedule() {
    enqueue(
        Kind::alone,
        [this](const Answer<Reply>& done) {
          commands_.rotate_on_schedule([done] { done(Done{}); });
        },
        [](const Result<Reply>&) {});
  }

  SessionCore core_;
  SessionPrograms programs_{core_};
  SessionOutput output_{core_};
  SessionCommands commands_{core_, programs_, output_, [this] { rotate_on_schedule(); }};
  /// Until it is replayed.
  std::string journal_;
  UniqueFd rings_lock_;
  bool has_failed_ = false;
  bool is_destroyed_ = false;
  std::size_t answers_owed_ = 0;
};

}  // namespace

Result<SessionActor> spawn_session(caf::actor_system& system, Environment environment,
                                   store::StoredSession stored) {
  RINGTAIL_LET(threads,
               SessionThreads::start(stored.record.config.settings.clock,
                                     {stored.record.id, stored.record.owner, environment.users}));
  threads.drain->set_urgent(environment.urgent_output != nullptr);
  return spawn<Session>(system, std::move(environment), std::move(threads), std::move(stored));
}

}  // namespace ringtail::actors
