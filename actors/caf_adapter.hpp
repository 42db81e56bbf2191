#pragma once

// Every spelling that is particular to CAF 0.17 is in this file.
//
// A message is a struct with a member type `Reply`. An actor is a plain class that derives from
// ActorState and has `void handle(Message, Answer<Message::Reply>)` for each of its messages.

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/scoped_actor.hpp>
#include <caf/send.hpp>
#include <caf/stateful_actor.hpp>
#include <caf/typed_actor.hpp>
#include <caf/typed_event_based_actor.hpp>
#include <chrono>
#include <map>
#include <optional>

#include "actors/answer.hpp"

namespace ringtail::actors {

/// Only a type of a namespace that declares `is_ringtail_message`, so that what follows leaves the
/// types of a host application alone.
template <class T>
concept Message = requires(const T& message) {
  typename T::Reply;
  is_ringtail_message(message);
};

template <class T>
void is_ringtail_message(const T&);

/// Work that another thread or a timer hands back to an actor.
struct Resume {
  std::function<void()> work;
};

}  // namespace ringtail::actors

namespace ringtail::request {
template <class T>
void is_ringtail_message(const T&);
}  // namespace ringtail::request

// Messages stay in the process; the sockets have a codec of their own.
namespace caf {
template <ringtail::actors::Message T>
struct allowed_unsafe_message_type<T> : std::true_type {};
template <class T>
struct allowed_unsafe_message_type<ringtail::Result<T>> : std::true_type {};
template <>
struct allowed_unsafe_message_type<ringtail::actors::Resume> : std::true_type {};
}  // namespace caf

namespace ringtail::actors {

template <Message M>
using Outcome = Result<typename M::Reply>;

/// The typed handle of an actor that takes these messages.
template <Message... Ms>
using Actor =
    caf::typed_actor<caf::reacts_to<Resume>,
                     caf::typed_mpi<caf::detail::type_list<Ms>, caf::output_tuple<Outcome<Ms>>>...>;

/// Only a disk that has stalled takes this long.
inline constexpr std::chrono::minutes kDeadline{10};

/// A scheduler that sleeps when idle; the default one wakes hundreds of times a second.
inline void configure_quiet_scheduler(caf::actor_system_config& config, std::size_t threads) {
  config.set("scheduler.policy", caf::atom("sharing"));
  config.set("scheduler.max-threads", threads);
}

inline Failure undelivered(const caf::error& error) {
  return error == caf::sec::request_timeout
             ? fail(ErrorCode::timed_out, "the daemon's answer took too long")
             : fail(ErrorCode::not_found, "the session or program has gone");
}

/// Sends `message` and wants no answer.
template <class Handle, Message M>
void tell(const Handle& actor, M message) {
  if (actor) {
    caf::anon_send(actor, std::move(message));
  }
}

/// Ends `actor` after the messages that it already has.
template <class Handle>
void stop(const Handle& actor) {
  caf::anon_send_exit(actor, caf::exit_reason::user_shutdown);
}

/// Has `work` done, on any thread, when `actor` has ended and given up all that it held.
template <class Handle>
void at_end(const Handle& actor, std::function<void()> work) {
  if (const auto alive = caf::actor_cast<caf::strong_actor_ptr>(actor)) {
    alive->get()->attach_functor(std::move(work));
  } else {
    work();
  }
}

/// Stops `follower` when `leader` has ended.
template <class Leader, class Follower>
void end_with(const Leader& leader, const Follower& follower) {
  at_end(leader, [address = follower.address()] {
    if (const auto alive = caf::actor_cast<Follower>(address)) {
      stop(alive);
    }
  });
}

inline std::uint64_t running_actors(caf::actor_system& system) {
  return system.registry().running();
}

/// Sends `message` from a thread that is not an actor, and waits for the answer.
template <class Handle, Message M>
Outcome<M> ask_and_wait(caf::scoped_actor& self, const Handle& actor, M message) {
  Outcome<M> outcome;
  self->request(actor, kDeadline, std::move(message))
      .receive([&](Outcome<M>& reply) { outcome = std::move(reply); },
               [&](const caf::error& error) { outcome = undelivered(error); });
  return outcome;
}

/// How a child refers to its parent, which it must not keep alive.
template <class Handle>
class Weak {
 public:
  explicit Weak(const Handle& actor) : address_(actor.address()) {}
  /// Null once the actor has gone.
  Handle lock() const { return caf::actor_cast<Handle>(address_); }

  /// Has the actor do `work`, unless it has gone. Any thread may call it.
  void resume(std::function<void()> work) const {
    if (const Handle alive = lock()) {
      caf::anon_send(alive, Resume{std::move(work)});
    }
  }

 private:
  caf::actor_addr address_;
};

template <class Handle>
class ActorState {
 public:
  using Interface = Handle;
  using Self = typename Handle::pointer;

  explicit ActorState(Self self) : self_(self) {}

  Handle handle_to_self() const { return caf::actor_cast<Handle>(self_); }
  caf::actor_system& system() const { return self_->home_system(); }
  void quit() { self_->quit(); }

  template <class Other, Message M>
  void ask(const Other& actor, M message, Answer<typename M::Reply> answer) {
    if (!actor) {
      return answer(undelivered(caf::sec::request_receiver_down));
    }
    auto response = self_->request(actor, kDeadline, std::move(message));
    // CAF leaves the deadline's timer running, which would keep this actor alive until it is due.
    const auto settle = [self = self_, id = response.id(),
                         answer = std::move(answer)](Outcome<M> outcome) {
      self->clock().cancel_request_timeout(self, id);
      answer(std::move(outcome));
    };
    response.then([settle](Outcome<M>& reply) { settle(std::move(reply)); },
                  [settle](const caf::error& error) { settle(undelivered(error)); });
  }

  /// Sends `message` to an actor of a host's, and learns whether a handler there has taken it.
  template <Message M>
  void offer(const caf::actor_addr& address, M message, const std::function<void(bool)>& taken) {
    const auto actor = caf::actor_cast<caf::actor>(address);
    if (!actor) {
      return taken(false);
    }
    self_->request(actor, caf::infinite, std::move(message))
        .then([taken] { taken(true); }, [taken](const caf::error&) { taken(false); });
  }

  void after(std::chrono::milliseconds delay, std::function<void()> work) {
    self_->delayed_anon_send(handle_to_self(), delay, Resume{std::move(work)});
  }

  /// A function that any thread may call to have this actor do `work`. It keeps the actor alive.
  std::function<void()> resumer(std::function<void()> work) const {
    return
        [actor = handle_to_self(), work = std::move(work)] { caf::anon_send(actor, Resume{work}); };
  }

  /// The same for a caller that the actor itself keeps alive.
  std::function<void()> weak_resumer(std::function<void()> work) const {
    return [actor = Weak(handle_to_self()), work = std::move(work)] { actor.resume(work); };
  }

  /// Runs `job` on `worker`'s thread, then gives its Result to `answer` on this actor.
  template <class T, class Worker>
  void run_on(Worker& worker, std::function<Result<T>()> job, Answer<T> answer) {
    auto result = std::make_shared<Result<T>>();
    // The answer stays here, so that the worker never destroys what belongs to the actor.
    const std::uint64_t ticket = ++last_ticket_;
    waiting_[ticket] = [result, answer = std::move(answer)] { answer(std::move(*result)); };
    worker.post([result, job = std::move(job),
                 resume = resumer([this, ticket] { waiting_.extract(ticket).mapped()(); })] {
      try {
        *result = job();
      } catch (const std::exception& error) {
        *result = fail(ErrorCode::system, error.what());
      }
      resume();
    });
  }

  /// Calls `on_end` when `child` has ended, for whatever reason.
  template <class Child>
  void monitor(const Child& child, std::function<void()> on_end) {
    child->attach_functor(resumer(std::move(on_end)));
  }

  /// Called once, on the actor, before its first message.
  void start() {}

 private:
  Self self_;
  std::uint64_t last_ticket_ = 0;
  std::map<std::uint64_t, std::function<void()>> waiting_;
};

namespace detail {

template <class State>
struct Slot {
  std::optional<State> state;
};

template <class State, class Handle>
struct Behavior;

template <class State, class... Ms, class... Outputs>
struct Behavior<State, caf::typed_actor<caf::reacts_to<Resume>,
                                        caf::typed_mpi<caf::detail::type_list<Ms>, Outputs>...>> {
  using Handle = typename State::Interface;
  using Host = typename Handle::template stateful_pointer<Slot<State>>;

  template <class M>
  static auto handler(Host self) {
    return [self](M& message) {
      auto promise = self->template make_response_promise<Outcome<M>>();
      try {
        self->state.state->handle(std::move(message),
                                  Answer<typename M::Reply>([promise](Outcome<M> outcome) mutable {
                                    promise.deliver(std::move(outcome));
                                  }));
      } catch (const std::exception& error) {
        promise.deliver(Outcome<M>(fail(ErrorCode::system, error.what())));
      }
      return promise;
    };
  }

  static typename Handle::behavior_type make(Host self,
                                             const std::function<void(Host)>& construct) {
    // By default a late answer or a stray message would end the actor.
    self->set_default_handler(caf::drop);
    self->set_error_handler([](caf::error&) {});
    self->set_exception_handler(
        [](std::exception_ptr&) -> caf::error { return caf::sec::runtime_error; });
    construct(self);
    self->state.state->start();
    return {[](Resume& resume) { resume.work(); }, handler<Ms>(self)...};
  }
};

}  // namespace detail

/// Where an actor runs. One that blocks needs a thread of its own.
enum class Placement : std::uint8_t { scheduled, own_thread };

/// Spawns an actor whose State is constructed from its own pointer and `arguments`.
template <class State, Placement Where = Placement::scheduled, class... Arguments>
typename State::Interface spawn(caf::actor_system& system, Arguments... arguments) {
  using Builder = detail::Behavior<State, typename State::Interface>;
  constexpr caf::spawn_options kOptions =
      Where == Placement::own_thread ? caf::detached : caf::no_spawn_options;
  // Moved out when the actor starts, so that it does not hold its arguments for life.
  auto held = std::make_shared<std::tuple<Arguments...>>(std::move(arguments)...);
  return system.spawn<kOptions>([held](typename Builder::Host self) {
    return Builder::make(self, [&](typename Builder::Host host) {
      std::apply([&](auto&... values) { host->state.state.emplace(host, std::move(values)...); },
                 *held);
    });
  });
}

}  // namespace ringtail::actors
