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
    return request<typename M::Reply>(caf::actor_cast<caf::strong_actor_ptr>(actor),
                                      caf::make_message(std::move(message)));
  }

  /// Sends `message` to an actor of a host's, and fails unless a handler there takes it.
  template <Message M>
  Task<> offer(const caf::actor_addr& address, M message) {
    const auto promise = std::make_shared<Promise<>>();
    Task<> taken = promise->task();
    send_request(caf::actor_cast<caf::strong_actor_ptr>(address),
                 caf::make_message(std::move(message)), caf::infinite,
                 {[promise] { promise->set(); },
                  [promise](const caf::error& error) { promise->set(undelivered(error)); }});
    return taken;
  }

  /// Has `worker` carry `command` out on its thread.
  template <class Model, class Command>
  Task<typename Command::Reply> run(const worker::Worker<Model>& worker, Command command) {
    auto reply = std::make_shared<WorkerReply<typename Command::Reply>>();
    Task<> done = expect_wake(reply->waker);
    worker.post(std::move(command), reply);
    return result_after(std::move(done), std::move(reply));
  }

  /// CAF cannot take a timer back, so each wakes the daemon once.
  Task<> sleep(std::chrono::milliseconds time);

  /// Until `actor` has ended, for whatever reason.
  template <class Handle>
  Task<> end_of(const Handle& actor) {
    Waker waker;
    Task<> ended = expect_wake(waker);
    at_end(actor, waker);
    return ended;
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
  struct Waker {
    void operator()() const;
    caf::actor_addr actor;
    std::uint64_t ticket = 0;
  };

  template <class T>
  struct WorkerReply : worker::ReplyTo<T> {
    void take(Result<T> reply) override {
      result.emplace(std::move(reply));
      waker();
    }
    std::optional<Result<T>> result;
    Waker waker;
  };

  /// Answers with an error if it is destroyed first, since CAF would say nothing.
  class Response {
   public:
    explicit Response(const caf::response_promise& promise)
        : promise_(std::make_unique<caf::response_promise>(promise)) {}
    Response(Response&&) noexcept = default;
    ~Response();
    void deliver(caf::message reply);

   private:
    std::unique_ptr<caf::response_promise> promise_;
  };

  template <class T>
  static Task<T> result_after(Task<> done, std::shared_ptr<WorkerReply<T>> reply) {
    RINGTAIL_AWAIT(done);
    co_return std::move(*reply->result);
  }

  template <class T>
  Task<T> request(const caf::strong_actor_ptr& to, caf::message message) {
    const auto promise = std::make_shared<Promise<T>>();
    Task<T> answered = promise->task();
    // CAF leaves the deadline's timer running, which would keep this actor alive until it is due.
    const auto settle = [self = self_, promise](Result<T> reply) {
      self->clock().cancel_request_timeout(self, self->current_mailbox_element()->mid);
      promise->set(std::move(reply));
    };
    send_request(to, std::move(message), caf::duration(kDeadline),
                 {[settle](Result<T>& reply) { settle(std::move(reply)); },
                  [settle](const caf::error& error) { settle(undelivered(error)); }});
    return answered;
  }

  template <class T>
  Task<> respond(Task<T> task, Response response) {
    ++unanswered_;
    Result<T> result = RINGTAIL_AWAIT(task);
    response.deliver(caf::make_message(std::move(result)));
    if (--unanswered_ == 0 && quits_when_idle_) {
      quit();
    }
    co_return {};
  }

  void send_request(const caf::strong_actor_ptr& to, caf::message message,
                    const caf::duration& deadline, caf::behavior on_reply);
  Task<> expect_wake(Waker& waker);
  void wake(std::uint64_t ticket);

  Self self_;
  std::uint64_t last_ticket_ = 0;
  std::map<std::uint64_t, Promise<>> sleepers_;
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
      ActorContext::Response response(
          static_cast<caf::local_actor*>(self)->make_response_promise());
      state.respond(call(state, message), std::move(response));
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
    return {[self](Wake wake) { static_cast<ActorContext&>(*self->state.state).wake(wake.ticket); },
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
