#include "apps/relay/server.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <array>
#include <cstdio>
#include <system_error>

#include "apps/relay/local_peers.hpp"
#include "apps/relay/viewer.hpp"
#include "protocol/os/system.hpp"
#include "shm/sinks/relay/dial.hpp"

namespace ringtail::relay {
namespace {

using sinks::WaitLimit;

constexpr std::size_t kMostPeers = 4096;
constexpr std::uint64_t kGreetingSeconds = 10;
constexpr std::uint64_t kAnswerSeconds = 60;
constexpr std::uint64_t kOrphanSeconds = 600;

void log_line(const std::string& address, const std::string& text) {
  std::fprintf(stderr, "ringtail-relayd: %s: %s\n", address.c_str(), text.c_str());
}

/// Closing with unread input resets the connection, which could destroy the relay's last words.
void let_peer_close(sinks::Connection& connection, int stop) {
  const WaitLimit limit = WaitLimit::seconds(2, stop);
  ::shutdown(connection.fd(), SHUT_WR);
  std::array<char, 16 << 10> unwanted{};
  while (sinks::wait_for(connection.fd(), POLLIN, limit) &&
         ::recv(connection.fd(), unwanted.data(), unwanted.size(), 0) > 0) {
  }
}

}  // namespace

void Server::run(const std::vector<Listener>& listeners) {
  departures_.reset(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  std::vector<pollfd> watched{{stop_, POLLIN}, {departures_.get(), POLLIN}};
  for (const Listener& listener : listeners) {
    watched.push_back({listener.socket.get(), POLLIN});
  }
  while (watched.front().revents == 0) {
    const std::uint64_t now = monotonic_ns();
    const std::uint64_t deadline = std::max(release_orphans(), now);
    ::poll(watched.data(), watched.size(),
           deadline == UINT64_MAX ? -1 : static_cast<int>((deadline - now) / 1'000'000 + 1));
    eventfd_t departed = 0;
    ::eventfd_read(departures_.get(), &departed);
    peers_.remove_if([](Peer& peer) {
      const bool has_left = peer.has_left;
      has_left ? peer.thread.join() : void();
      return has_left;
    });
    for (const Listener& listener : listeners) {
      accept(listener);
    }
  }
  for (Peer& peer : peers_) {
    peer.thread.join();
  }
}

std::uint64_t Server::release_orphans() {
  const std::scoped_lock lock(orphans_mutex_);
  orphans_.remove_if([&](const Orphan& orphan) {
    if (orphan.deadline <= monotonic_ns()) {
      sessions_.release(orphan.claim, Sessions::Ending::abandoned);
      return true;
    }
    return orphan.claim.session->turn() != orphan.claim.turn.number;
  });
  return orphans_.empty() ? UINT64_MAX : orphans_.front().deadline;
}

void Server::accept(const Listener& listener) {
  sinks::TcpAddress from;
  UniqueFd socket(
      ::accept4(listener.socket.get(), from.get(), &from.size, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!socket) {
    if (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS) {
      // The connection stays in the queue, and would be tried again at once.
      log_line(listener.address, fail_errno("cannot accept").error.message);
      std::ignore = sinks::wait_for(-1, 0, WaitLimit::seconds(1, stop_), departures_.get());
    }
    return;
  }
  if (peers_.size() >= kMostPeers) {
    return log_line(from.text(), "there are too many connections");
  }
  Peer& peer = peers_.emplace_back();
  try {
    peer.thread = std::thread(
        [this, &peer, &listener, fd = std::move(socket), address = from.text()]() mutable {
          serve(listener, std::move(fd), address);
          peer.has_left = true;
          ::eventfd_write(departures_.get(), 1);
        });
  } catch (const std::system_error& error) {
    peers_.pop_back();
    log_line(from.text(), error.what());
  }
}

Result<> Server::admit(const Listener& listener, sinks::Connection& connection) {
  const bool is_sender = listener.role == Listener::Role::senders;
  // A certificate admits its holder from anywhere.
  if (!listener.is_on_loopback || (is_sender && tls_)) {
    return {};
  }
  Result<> admitted = check_local_peer(connection.fd(), group_);
  if (!admitted && is_sender) {
    std::ignore = connection.send_all(stream::encode_frame(0, stream::Refusal{admitted.error()}),
                                      WaitLimit::seconds(kGreetingSeconds, stop_));
  }
  return admitted;
}

void Server::serve(const Listener& listener, UniqueFd socket, const std::string& address) {
  sinks::tune_tcp(socket.get());
  sinks::Connection connection(std::move(socket));
  Intake intake(sessions_);
  Result<> outcome;
  try {
    outcome = admit(listener, connection).and_then([&] {
      return listener.role == Listener::Role::senders ? serve_sender(connection, intake, address)
                                                      : serve_viewer(connection);
    });
  } catch (const std::bad_alloc&) {
    outcome = fail(ErrorCode::system, "there is not enough memory");
  }
  if (const ErrorCode code = outcome ? ErrorCode::already_stopped : outcome.error().code;
      code != ErrorCode::already_stopped && (code != ErrorCode::not_found || intake.claim())) {
    log_line(address, outcome.error().message);
  }
  if (intake.claim() && !intake.has_ended()) {
    const std::scoped_lock lock(orphans_mutex_);
    orphans_.push_back({*intake.claim(), WaitLimit::seconds(kOrphanSeconds).deadline});
  }
  let_peer_close(connection, stop_);
}

Result<> Server::demand_tls(sinks::Connection& connection, const WaitLimit& limit) {
  constexpr char kTlsHandshake = 22;
  RINGTAIL_TRY(connection.wait(false, limit));
  if (char first = 0; ::recv(connection.fd(), &first, 1, MSG_PEEK) == 1 && first != kTlsHandshake) {
    const Error reason{ErrorCode::permission_denied, "this relay only takes senders that use TLS"};
    RINGTAIL_TRY(connection.send_all(stream::encode_frame(0, stream::Refusal{reason}), limit));
    return fail(reason);
  }
  return connection.secure(tls_, "", limit);
}

Result<> Server::serve_sender(sinks::Connection& connection, Intake& intake,
                              const std::string& address) {
  const WaitLimit greeting = WaitLimit::seconds(kGreetingSeconds, stop_);
  if (tls_) {
    RINGTAIL_TRY(demand_tls(connection, greeting));
  }
  while (!intake.has_ended()) {
    const bool is_known = intake.claim().has_value();
    RINGTAIL_LET(count, connection.receive_some(intake.input().space(),
                                                is_known ? WaitLimit{.cancel = stop_} : greeting));
    intake.input().add(count);
    std::string answer;
    const Result<> worked = intake.work(answer);
    const Result<> answered =
        connection.send_all(answer, WaitLimit::seconds(kAnswerSeconds, stop_));
    RINGTAIL_TRY(worked ? answered : worked);
    if (verbose_ && intake.claim() && (!is_known || intake.has_ended())) {
      log_line(address, (intake.has_ended() ? "has finished " : "is writing ") +
                            quote(intake.claim()->session->directory));
    }
  }
  return {};
}

Result<> Server::serve_viewer(sinks::Connection& connection) {
  const WaitLimit greeting = WaitLimit::seconds(kGreetingSeconds, stop_);
  const WaitLimit endless{.cancel = stop_};
  Viewer viewer(sessions_);
  std::array<char, 1024> bytes{};
  while (true) {
    RINGTAIL_LET(answer, viewer.answer());
    if (!answer.empty()) {
      RINGTAIL_TRY(connection.send_all(answer, endless));
      continue;
    }
    RINGTAIL_LET(count, connection.receive_some(bytes, viewer.has_greeted() ? endless : greeting));
    viewer.receive({bytes.data(), count});
  }
}

}  // namespace ringtail::relay
