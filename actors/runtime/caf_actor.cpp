#include "actors/runtime/caf_actor.hpp"

#include <caf/actor_clock.hpp>

namespace ringtail::actors {

Task<> ActorContext::sleep(std::chrono::milliseconds time) {
  Waker waker;
  Task<> woken = expect_wake(waker);
  caf::actor_clock& clock = self_->clock();
  clock.schedule_message(clock.now() + time, control_block(),
                         caf::make_mailbox_element(nullptr, caf::make_message_id(), {},
                                                   caf::make_message(Wake{waker.ticket})));
  return woken;
}

void ActorContext::quit_when_idle() {
  quits_when_idle_ = true;
  // The handler that calls this may not have been counted yet, so the count is read a turn later.
  Waker waker;
  respond(expect_wake(waker), Response(caf::response_promise()));
  waker();
}

void ActorContext::send_request(const caf::strong_actor_ptr& to, caf::message message,
                                const caf::duration& deadline, caf::behavior on_reply) {
  const caf::message_id id = self_->new_request_id(caf::message_priority::normal);
  if (to) {
    to->enqueue(control_block(), id, std::move(message), self_->context());
    self_->request_response_timeout(deadline, id);
  } else {
    self_->eq_impl(id.response_id(), control_block(), self_->context(),
                   caf::make_error(caf::sec::request_receiver_down));
  }
  self_->add_multiplexed_response_handler(id.response_id(), std::move(on_reply));
}

Task<> ActorContext::expect_wake(Waker& waker) {
  waker = {self_->address(), ++last_ticket_};
  return sleepers_[waker.ticket].task();
}

void ActorContext::wake(std::uint64_t ticket) {
  if (auto sleeper = sleepers_.extract(ticket)) {
    sleeper.mapped().set();
  }
}

void ActorContext::Waker::operator()() const {
  detail::send(caf::actor_cast<caf::strong_actor_ptr>(actor), caf::make_message(Wake{ticket}));
}

ActorContext::Response::~Response() {
  if (promise_) {
    deliver(caf::make_message(caf::make_error(caf::sec::request_receiver_down)));
  }
}

void ActorContext::Response::deliver(caf::message reply) {
  if (const auto promise = std::move(promise_); promise->pending()) {
    promise->deliver(std::move(reply));
  }
}

}  // namespace ringtail::actors
