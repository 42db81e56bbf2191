#include "actors/session_actor.hpp"

#include <deque>

#include "actors/model/session_files.hpp"
#include "actors/session_commands.hpp"
#include "actors/session_status.hpp"
#include "protocol/base/system.hpp"

namespace ringtail::actors {
namespace {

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
    core_.output_is_ours = open.kind == OpenSession::Kind::default_output;
    run_on<SessionConfig>(*core_.threads.keeper,
                          tenant().as_owner([wanted = config(), ours = core_.output_is_ours] {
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
    core_.ask_channels(measure.rings).then([this, answer](const Gather<ChannelGauge>::All& gauges) {
      answer(describe(config(), gauges));
    });
  }

  void handle(Command command, const Answer<Reply>& answer) {
    // Out of turn: a follower changes nothing, and `destroy` waits for its last request.
    if (const auto* follow = std::get_if<request::Follow>(&command.request)) {
      return programs_.settle([this, follower = follow->follower, answer] {
        output_.follow(follower, widened<Followed>(answer));
      });
    }
    enqueue([this, command = std::move(command)](
                const Answer<Reply>& done) { commands_.carry_out(command, done); },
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
      commands_.has_destroyed() ? end() : run_next();
    });
  }

  void end() {
    for (const auto& [task, answer] : std::exchange(queue_, {})) {
      answer(fail(ErrorCode::session_not_found, "session " + name() + " has been destroyed"));
    }
    quit();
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

  SessionCore core_;
  SessionPrograms programs_{core_};
  SessionOutput output_{core_};
  SessionCommands commands_{core_, programs_, output_, [this] { rotate_on_schedule(); }};
  /// Until it is replayed.
  std::string journal_;
  UniqueFd rings_lock_;
  std::deque<std::pair<Task, Answer<Reply>>> queue_;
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
