#pragma once

#include <atomic>
#include <list>
#include <string>
#include <thread>
#include <vector>

#include "apps/relay/intake.hpp"
#include "apps/relay/listeners.hpp"
#include "shm/sinks/relay/connection.hpp"

namespace ringtail::relay {

/// Serves each connection on a thread of its own, so that one slow disk or peer delays no other.
class Server {
 public:
  /// `tls` may be null.
  Server(const Options& options, sinks::TlsContext tls, int stop)
      : sessions_(options.output, options.grouping, options.keep_free),
        tls_(std::move(tls)),
        group_(options.group),
        stop_(stop),
        verbose_(options.verbose) {}

  Sessions& sessions() { return sessions_; }

  /// Returns when the descriptor `stop` has become readable, and every thread has ended.
  void run(const std::vector<Listener>& listeners);

 private:
  struct Peer {
    std::thread thread;
    std::atomic<bool> has_left = false;
  };
  /// A session whose sender has gone without ending it. Its viewers wait for the sender.
  struct Orphan {
    Sessions::Claim claim;
    std::uint64_t deadline = 0;
  };

  void accept(const Listener& listener);
  void serve(const Listener& listener, UniqueFd socket, const std::string& address);
  Result<> admit(const Listener& listener, sinks::Connection& connection);
  Result<> serve_sender(sinks::Connection& connection, Intake& intake, const std::string& address);
  Result<> serve_viewer(sinks::Connection& connection);
  Result<> demand_tls(sinks::Connection& connection, const sinks::WaitLimit& limit);
  /// Gives up the orphans whose time is over, and returns the next deadline.
  std::uint64_t release_orphans();

  Sessions sessions_;
  sinks::TlsContext tls_;
  std::optional<std::uint32_t> group_;
  int stop_;
  bool verbose_;
  std::list<Peer> peers_;
  std::mutex orphans_mutex_;
  std::list<Orphan> orphans_;
  /// Tells the main thread that a peer has left.
  UniqueFd departures_;
};

}  // namespace ringtail::relay
