#pragma once

#include <poll.h>

#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "protocol/os/frame.hpp"
#include "shm/tracer/guarded_fd.hpp"
#include "shm/tracer/registry.hpp"

namespace ringtail::tracer {

/// The abstract socket on which the process named `instance` listens for the daemon of `home`.
std::string wake_socket_name(const Home& home, std::uint64_t instance);

/// The conversation with one daemon, present or not. Only libringtail's own thread uses it. It
/// never blocks, and losing the daemon changes nothing in what is recorded.
class Link {
 public:
  Link(Registry& registry, DaemonState& daemon);

  /// Connects if need be, and sends and handles whatever can be.
  void advance();

  /// What to wait for before the next `advance`.
  std::array<pollfd, 2> watched();

  /// Before the thread ends: sends what problems there are, and stops listening for wake-ups.
  void fall_asleep();

  /// Adds those that the next thread needs.
  void list_descriptors(std::vector<GuardedFd*>& all);

 private:
  /// Whether anyone has woken us. Makes the socket for that if there is none.
  bool take_wake_ups();
  Result<> connect();
  void disconnect();
  Result<> converse();
  void send_news();
  void accept(const app::Grant& grant, std::vector<UniqueFd> descriptors);
  void apply(app::Update update);
  std::shared_ptr<MappedBuffer> mapping_of(app::BufferId buffer);

  Registry& registry_;
  DaemonState& daemon_;
  GuardedFd wake_socket_;
  GuardedFd socket_;
  FrameReader reader_{app::kMaxFrameToProgram};
  FrameWriter writer_;
  DeclaredSoFar told_;
  std::uint64_t declared_ = 0;
  std::uint64_t applied_ = 0;
  /// Kept for a restarted daemon.
  std::map<app::BufferId, GuardedFd> descriptors_;
  /// Mapped for the Update that is about to come.
  std::map<app::BufferId, std::shared_ptr<MappedBuffer>> granted_;
  /// The state dump last made for each buffer.
  std::map<app::BufferId, std::uint64_t> dumps_;
};

}  // namespace ringtail::tracer
