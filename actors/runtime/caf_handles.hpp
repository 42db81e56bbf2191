#pragma once

// Handles to actors, and what anybody may do with one. Every spelling that is particular to CAF
// 0.17 is here or in caf_actor.hpp.
//
// A message is a struct with a member type `Reply`, and is answered with a Result of that.

#include <caf/actor_cast.hpp>
#include <caf/actor_registry.hpp>
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scoped_actor.hpp>
#include <caf/send.hpp>
#include <caf/typed_actor.hpp>
#include <chrono>
#include <cstdint>
#include <functional>
#include <utility>

#include <memory>
#include "shm/worker/any_result.hpp"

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

/// Answered with nothing done, so the sender knows that all earlier messages have been handled.
struct CatchUp {
  using Reply = void;
};

/// Tells an actor that a timer, a worker's command or a child that it waits for is done.
struct Wake {
  using Reply = void;
  std::uint64_t ticket = 0;
  std::shared_ptr<worker::AnyResult> result;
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
}  // namespace caf

namespace ringtail::actors {

template <Message M>
using Outcome = Result<typename M::Reply>;

/// The typed handle of an actor that takes these messages. It converts to one that takes fewer.
template <Message... Ms>
using Actor =
    caf::typed_actor<caf::reacts_to<Wake>,
                     caf::typed_mpi<caf::detail::type_list<Ms>, caf::output_tuple<Outcome<Ms>>>...>;

/// Whether an actor with this handle takes `M`.
template <class Handle, class M>
concept Takes =
    Message<M> &&
    caf::detail::tl_contains<
        typename Handle::signatures,
        caf::typed_mpi<caf::detail::type_list<M>, caf::output_tuple<Outcome<M>>>>::value;

/// Only a disk that has stalled takes this long.
inline constexpr std::chrono::minutes kDeadline{10};

/// A scheduler that sleeps when idle; the default one wakes hundreds of times a second.
inline void configure_quiet_scheduler(caf::actor_system_config& config, std::size_t threads) {
  config.set("scheduler.policy", caf::atom("sharing"));
  config.set("scheduler.max-threads", threads);
}

inline std::uint64_t running_actors(caf::actor_system& system) {
  return system.registry().running();
}

inline Failure undelivered(const caf::error& error) {
  return error == caf::sec::request_timeout
             ? fail(ErrorCode::timed_out, "the daemon's answer took too long")
             : fail(ErrorCode::not_found, "the session or program has gone");
}

namespace detail {

// Past the check of `Takes` the work is done untyped, once for each type of reply at most. For each
// pair of an actor and a message, CAF's templates would take minutes to compile.

inline void send(const caf::strong_actor_ptr& to, caf::message message) {
  if (to) {
    to->enqueue(nullptr, caf::make_message_id(), std::move(message), nullptr);
  }
}

template <class T>
Result<T> request_and_wait(caf::scoped_actor& self, const caf::actor& to, caf::message message) {
  Result<T> outcome;
  self->request(to, kDeadline, std::move(message))
      .receive([&](Result<T>& reply) { outcome = std::move(reply); },
               [&](const caf::error& error) { outcome = undelivered(error); });
  return outcome;
}

}  // namespace detail

/// Sends `message` and wants no answer. Any thread may call it.
template <class M, Takes<M> Handle>
void tell(const Handle& actor, M message) {
  detail::send(caf::actor_cast<caf::strong_actor_ptr>(actor),
               caf::make_message(std::move(message)));
}

/// Sends `message` from a thread that is not an actor, and waits for the answer.
template <class M, Takes<M> Handle>
Outcome<M> ask_and_wait(caf::scoped_actor& self, const Handle& actor, M message) {
  return detail::request_and_wait<typename M::Reply>(self, caf::actor_cast<caf::actor>(actor),
                                                     caf::make_message(std::move(message)));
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

/// How a child refers to its parent, which it must not keep alive.
template <class Handle>
class Weak {
 public:
  Weak() = default;
  explicit Weak(const Handle& actor) : address_(actor.address()) {}
  /// Null once the actor has gone.
  Handle lock() const { return caf::actor_cast<Handle>(address_); }

 private:
  caf::actor_addr address_;
};

/// Stops `follower` when `leader` has ended.
template <class Leader, class Follower>
void end_with(const Leader& leader, const Follower& follower) {
  at_end(leader, [weak = Weak<Follower>(follower)] { stop(weak.lock()); });
}

}  // namespace ringtail::actors
