#include "actors/service/connection_actor.hpp"

#include "actors/runtime/peer_socket.hpp"
#include "protocol/messages/control_codec.hpp"

namespace ringtail::actors {
namespace {

class Connection : public ActorState<SocketOwner> {
 public:
  Connection(Self self, const Environment& environment, Weak<Actor<Command>> service,
             const Accepted& connection)
      : ActorState(self),
        log_(environment.log),
        service_(std::move(service)),
        peer_(connection.peer),
        socket_(environment, connection.fd, kMaxRequestSize, this->self()) {}

  void start() { live(); }

  Result<> handle(SocketReady /*ready*/) {
    ready_.notify_all();
    return {};
  }

 private:
  Task<> live() {
    const Result<> ended = RINGTAIL_AWAIT(serve());
    if (ended.error().code != ErrorCode::not_found) {
      log_->warn("client with pid {}: {}", peer_.pid, ended.error().message);
      socket_.queue(encode_reply(ended.error()));
      static_cast<void>(socket_.flush());
    }
    quit();
    co_return {};
  }

  /// Until something fails. It reads nothing while a reply is unsent, so a client that does not
  /// read costs one reply.
  Task<> serve() {
    while (true) {
      RINGTAIL_CO_LET(all_sent, socket_.flush());
      if (!all_sent) {
        RINGTAIL_CO_TRY(wait(PeerSocket::For::output));
        continue;
      }
      RINGTAIL_CO_LET(frame, socket_.receive());
      if (!frame) {
        RINGTAIL_CO_TRY(wait(PeerSocket::For::input_or_output));
        continue;
      }
      RINGTAIL_CO_LET(request, decode_request(std::exchange(frame, std::nullopt)->payload));
      const Result<Reply> reply =
          RINGTAIL_AWAIT(ask(service_.lock(), Command{peer_, std::move(request)}));
      socket_.queue(encode_reply(reply ? *reply : reply.error()));
    }
  }

  Task<> wait(PeerSocket::For what) {
    RINGTAIL_TRY(socket_.wait(what));
    return ready_.next();
  }

  std::shared_ptr<spdlog::logger> log_;
  Weak<Actor<Command>> service_;
  Peer peer_;
  PeerSocket socket_;
  Signal ready_;
};

}  // namespace

SocketOwner spawn_connection(caf::actor_system& system, Environment environment,
                             Weak<Actor<Command>> service, Accepted connection) {
  return spawn<Connection>(system, std::move(environment), std::move(service),
                           std::move(connection));
}

}  // namespace ringtail::actors
