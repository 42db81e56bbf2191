#pragma once

// Writing an actor. It is a plain class that derives from ActorState, with a function `handle` for
// each of its messages. That returns the Result of the message's Reply, or a Task of it.

#include <caf/stateful_actor.hpp>
#include <caf/typed_event_based_actor.hpp>
#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <tuple>

#include "actors/runtime/caf_handles.hpp"
#include "actors/runtime/task.hpp"
#include "shm/worker/worker.hpp"

namespace ringtail::actors {

/// All that an actor can wait for. Parts of an actor that wait get a reference to this alone.
class ActorContext {
 public:
  using Self = caf::scheduled_actor*;
  explicit ActorContext(Self self) : self_(self) {}
  ActorContext(const ActorContext&) = delete;
  ActorContext& operator=(const ActorContext&) = delete;

  caf::actor_system& system() const { return self_->home_system(); }

  /// The message is on its way when this returns. It fails after kDeadline.
  template <class M, Takes<M> Handle>
  Task<typename M::Reply> ask(const Handle& actor, M message) {
    using T = typename M::Reply;
    return request(caf::actor_cast<caf::strong_actor_ptr>(actor),
                   caf::make_message(std::move(message)), kDeadline, read_reply<T>)
        .template task<T>();
  }

  /// Sends `message` to an actor of a host's, and fails unless a handler there takes it.
  template <Message M>
  Task<> offer(const caf::actor_addr& address, M message) {
    return request(caf::actor_cast<caf::strong_actor_ptr>(address),
                   caf::make_message(std::move(message)), std::nullopt, read_any_reply)
        .template task<void>();
  }

  /// Has `worker` carry `command` out on its thread.
  template <class Model, class Command>
  Task<typename Command::Reply> run(const worker::Worker<Model>& worker, Command command) {
    const std::shared_ptr<Waker> waker = make_waker();
    worker.post(std::move(command), waker);
    return task_of<typename Command::Reply>(*waker);
  }

  /// CAF cannot take a timer back, so each wakes the daemon once.
  Task<> sleep(std::chrono::milliseconds time);

  /// Until `actor` has ended, for whatever reason.
  template <class Handle>
  Task<> end_of(const Handle& actor) {
    return end_of_address(actor.address());
  }

  /// Whoever still waits for an answer is told that the actor has gone.
  void quit() { self_->quit(); }
  /// Once it has answered every message that it has begun to handle.
  void quit_when_idle();

  /// Called once, on the actor, before its first message.
  void start() {}

 protected:
  caf::strong_actor_ptr control_block() const { return self_->ctrl(); }

 private:
  template <class State, class Handle>
  friend struct Behavior;

  /// Sends one Wake, from any thread. It does not keep the actor alive.
  struct Waker : worker::ReplyTo {
    void take(worker::AnyResult result) override;
    caf::actor_addr actor;
    std::uint64_t ticket = 0;
  };
  class ReplyHandler;
  class Response;

  using ReadReply = worker::AnyResult (*)(caf::type_erased_tuple& reply);
  using WriteReply = caf::message (*)(worker::AnyResult result);

  template <class T>
  static worker::AnyResult read_reply(caf::type_erased_tuple& reply) {
    return worker::AnyResult(reply.match_elements<caf::error>()
                                 ? Result<T>(undelivered(reply.get_as<caf::error>(0)))
                                 : std::move(reply.get_mutable_as<Result<T>>(0)));
  }
  static worker::AnyResult read_any_reply(caf::type_erased_tuple& reply);

  template <class T>
  static caf::message write_reply(worker::AnyResult result) {
    return caf::make_message(std::move(result.as<T>()));
  }

  template <class T>
  Task<T> task_of(const Waker& waker) {
    return promise_of(waker).task<T>();
  }

  /// The promise lasts until the actor's next message at least.
  const AnyPromise& request(const caf::strong_actor_ptr& to, caf::message message,
                            std::optional<std::chrono::minutes> deadline, ReadReply read);
  /// Answers the message that is being handled, when `handling` is done.
  void respond(detail::AnyAwaited handling, WriteReply write);
  Task<> deliver(detail::AnyAwaited handling, WriteReply write, Response response);
  Task<> end_of_address(const caf::actor_addr& address);
  std::shared_ptr<Waker> make_waker();
  const AnyPromise& promise_of(const Waker& waker) { return sleepers_[waker.ticket]; }
  void wake(const Wake& wake);

  Self self_;
  std::uint64_t last_ticket_ = 0;
  std::map<std::uint64_t, AnyPromise> sleepers_;
  std::size_t unanswered_ = 0;
  bool quits_when_idle_ = false;
};

template <class Handle>
class ActorState : public ActorContext {
 public:
  using Interface = Handle;
  using ActorContext::ActorContext;

 protected:
  Handle self() const { return caf::actor_cast<Handle>(control_block()); }
};

template <class State, class Handle>
struct Behavior;

/// Joins a State to a CAF actor.
template <class State, class... Ms, class... Outputs>
struct Behavior<State, caf::typed_actor<caf::reacts_to<Wake>,
                                        caf::typed_mpi<caf::detail::type_list<Ms>, Outputs>...>> {
  using Handle = typename State::Interface;
  struct Slot {
    std::optional<State> state;
  };
  using Host = typename Handle::template stateful_pointer<Slot>;

  template <class M>
  static Task<typename M::Reply> call(State& state, M& message) {
    try {
      return state.handle(std::move(message));
    } catch (const std::exception& error) {
      return fail(ErrorCode::system, error.what());
    }
  }

  template <class M>
  static auto handler(Host self) {
    return [self](M& message) -> caf::delegated<Outcome<M>> {
      State& state = *self->state.state;
      state.respond(call(state, message).awaited(), ActorContext::write_reply<typename M::Reply>);
      return {};
    };
  }

  static typename Handle::behavior_type make(Host self) {
    // By default a late answer or a stray message would end the actor.
    self->set_default_handler(caf::drop);
    self->set_error_handler([](caf::error&) {});
    self->set_exception_handler(
        [](std::exception_ptr&) -> caf::error { return caf::sec::runtime_error; });
    self->state.state->start();
    return {[self](const Wake& wake) { static_cast<ActorContext&>(*self->state.state).wake(wake); },
            handler<Ms>(self)...};
  }
};

/// Where an actor runs. One that blocks needs a thread of its own.
enum class Placement : std::uint8_t { scheduled, own_thread };

/// Spawns an actor whose State is constructed from an ActorContext::Self and `arguments`.
template <class State, Placement Where = Placement::scheduled, class... Arguments>
typename State::Interface spawn(caf::actor_system& system, Arguments... arguments) {
  using Joined = Behavior<State, typename State::Interface>;
  constexpr caf::spawn_options kOptions =
      Where == Placement::own_thread ? caf::detached : caf::no_spawn_options;
  // Moved out when the actor starts, so that it does not hold its arguments for life.
  auto held = std::make_shared<std::tuple<Arguments...>>(std::move(arguments)...);
  return system.spawn<kOptions>([held](typename Joined::Host self) {
    std::apply([&](auto&... values) { self->state.state.emplace(self, std::move(values)...); },
               *held);
    return Joined::make(self);
  });
}

}  // namespace ringtail::actors
