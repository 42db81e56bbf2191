#include "actors/runtime/caf_actor.hpp"

#include <caf/actor_clock.hpp>

namespace ringtail::actors {
namespace {

worker::AnyResult success() { return worker::AnyResult(Result<>()); }

}  // namespace

/// Takes whatever answers one request.
class ActorContext::ReplyHandler : public caf::detail::behavior_impl {
 public:
  ReplyHandler(Self self, caf::message_id id, ReadReply read) : self_(self), id_(id), read_(read) {}

  caf::match_case::result invoke(caf::detail::invoke_result_visitor& done,
                                 caf::type_erased_tuple& reply) override {
    // CAF leaves the deadline's timer running, which would keep this actor alive until it is due.
    self_->clock().cancel_request_timeout(self_, id_);
    promise.set(read_(reply));
    done();
    return caf::match_case::match;
  }
  using behavior_impl::invoke;

  AnyPromise promise;

 private:
  Self self_;
  caf::message_id id_;
  ReadReply read_;
};

/// Answers with an error if it is destroyed first, since CAF would say nothing.
class ActorContext::Response {
 public:
  explicit Response(const caf::response_promise& promise)
      : promise_(std::make_unique<caf::response_promise>(promise)) {}
  Response(Response&&) noexcept = default;
  ~Response() {
    if (promise_) {
      deliver(caf::make_message(caf::make_error(caf::sec::request_receiver_down)));
    }
  }

  void deliver(caf::message reply) {
    if (const auto promise = std::move(promise_); promise->pending()) {
      promise->deliver(std::move(reply));
    }
  }

 private:
  std::unique_ptr<caf::response_promise> promise_;
};

const AnyPromise& ActorContext::request(const caf::strong_actor_ptr& to, caf::message message,
                                        std::optional<std::chrono::minutes> deadline,
                                        ReadReply read) {
  const caf::message_id id = self_->new_request_id(caf::message_priority::normal);
  if (to) {
    to->enqueue(control_block(), id, std::move(message), self_->context());
    self_->request_response_timeout(deadline ? caf::duration(*deadline) : caf::infinite, id);
  } else {
    self_->eq_impl(id.response_id(), control_block(), self_->context(),
                   caf::make_error(caf::sec::request_receiver_down));
  }
  const auto handler = caf::make_counted<ReplyHandler>(self_, id.response_id(), read);
  self_->add_multiplexed_response_handler(id.response_id(), caf::behavior::impl_ptr(handler));
  return handler->promise;
}

worker::AnyResult ActorContext::read_any_reply(caf::type_erased_tuple& reply) {
  return reply.match_elements<caf::error>() ? read_reply<void>(reply) : success();
}

void ActorContext::respond(detail::AnyAwaited handling, WriteReply write) {
  deliver(std::move(handling), write,
          Response(static_cast<caf::local_actor*>(self_)->make_response_promise()));
}

Task<> ActorContext::deliver(detail::AnyAwaited handling, WriteReply write, Response response) {
  ++unanswered_;
  worker::AnyResult result = co_await handling;
  response.deliver(write(std::move(result)));
  if (--unanswered_ == 0 && quits_when_idle_) {
    quit();
  }
  co_return {};
}

void ActorContext::quit_when_idle() {
  quits_when_idle_ = true;
  // The handler that calls this may not have been counted yet, so the count is read a turn later.
  const std::shared_ptr<Waker> waker = make_waker();
  deliver(task_of<void>(*waker).awaited(), write_reply<void>, Response(caf::response_promise()));
  waker->take(success());
}

Task<> ActorContext::sleep(std::chrono::milliseconds time) {
  const std::shared_ptr<Waker> waker = make_waker();
  const Wake wake{waker->ticket, std::make_shared<worker::AnyResult>(success())};
  caf::actor_clock& clock = self_->clock();
  clock.schedule_message(
      clock.now() + time, control_block(),
      caf::make_mailbox_element(nullptr, caf::make_message_id(), {}, caf::make_message(wake)));
  return task_of<void>(*waker);
}

Task<> ActorContext::end_of_address(const caf::actor_addr& address) {
  const std::shared_ptr<Waker> waker = make_waker();
  at_end(address, [waker] { waker->take(success()); });
  return task_of<void>(*waker);
}

std::shared_ptr<ActorContext::Waker> ActorContext::make_waker() {
  auto waker = std::make_shared<Waker>();
  waker->actor = self_->address();
  waker->ticket = ++last_ticket_;
  return waker;
}

void ActorContext::Waker::take(worker::AnyResult result) {
  detail::send(
      caf::actor_cast<caf::strong_actor_ptr>(actor),
      caf::make_message(Wake{ticket, std::make_shared<worker::AnyResult>(std::move(result))}));
}

void ActorContext::wake(const Wake& wake) {
  if (auto sleeper = sleepers_.extract(wake.ticket)) {
    sleeper.mapped().set(std::move(*wake.result));
  }
}

}  // namespace ringtail::actors
