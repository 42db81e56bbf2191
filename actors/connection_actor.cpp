#include "actors/peer_socket.hpp"
#include "actors/service_actor.hpp"
#include "protocol/messages/control_codec.hpp"

namespace ringtail::actors {
namespace {

class Connection : public ActorState<ConnectionActor> {
 public:
  Connection(Self self, Environment environment, Weak<ServiceActor> service,
             const Accepted& connection)
      : ActorState(self),
        environment_(std::move(environment)),
        service_(std::move(service)),
        peer_(connection.peer),
        socket_(environment_, connection.fd, kMaxRequestSize, resumer([this] { serve(); })) {}

  void start() { serve(); }

 private:
  void serve() {
    const Result<> served = next_request();
    if (!served && served.error().code != ErrorCode::not_found) {
      environment_.log->warn("client with pid {}: {}", peer_.pid, served.error().message);
      socket_.queue(encode_reply(served.error()));
      static_cast<void>(socket_.flush());
    }
    if (!served) {
      quit();
    }
  }

  /// Reads nothing while a reply is unsent, so a client that does not read costs one reply.
  Result<> next_request() {
    RINGTAIL_LET(all_sent, socket_.flush());
    if (!all_sent) {
      return socket_.wait(PeerSocket::For::output);
    }
    RINGTAIL_LET(frame, socket_.receive());
    if (!frame) {
      return socket_.wait(PeerSocket::For::input_or_output);
    }
    RINGTAIL_LET(request, decode_request(frame->payload));
    ask(service_.lock(), Command{peer_, std::move(request)}, [this](const Result<Reply>& reply) {
      socket_.queue(encode_reply(reply ? *reply : reply.error()));
      serve();
    });
    return {};
  }

  Environment environment_;
  Weak<ServiceActor> service_;
  Peer peer_;
  PeerSocket socket_;
};

}  // namespace

ConnectionActor spawn_connection(caf::actor_system& system, Environment environment,
                                 Weak<ServiceActor> service, Accepted connection) {
  return spawn<Connection>(system, std::move(environment), std::move(service),
                           std::move(connection));
}

}  // namespace ringtail::actors
