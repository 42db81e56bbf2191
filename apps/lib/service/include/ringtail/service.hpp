#pragma once

// Ringtail's daemon inside a host's CAF 0.17 actor system. Needs C++20; link with the CMake target
// Ringtail::service. It installs no signal handler, changes no limit and prints nothing.

// The structs here are shared with the library, whatever packing the host has in force.
#pragma pack(push, 16)

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "actors/client/control_actor.hpp"

namespace ringtail::service {

/// Takes each struct in `ringtail::request`, and answers with a `ringtail::Result` of its `Reply`.
/// The `ringtail` command sends the same messages.
using Handle = actors::ControlActor;

enum class Severity : std::uint8_t { debug, info, warning, error };

struct Options {
  /// The directory for sockets, state and default output. Programs and commands find the service
  /// if their RINGTAIL_HOME names it. Empty for the home that this process's environment implies.
  std::string home;
  /// Called on any of the actor system's threads, one call at a time. It must not block.
  std::function<void(Severity, std::string_view line)> log;
  /// Set this if the host's SIGBUS handler calls `repair_bus_error`. Otherwise sessions with a
  /// `shm_path` are refused, since whoever shortened one of their files would end the host.
  bool handles_bus_errors = false;
};

/// What a subscriber is sent. The next comes once its handler has returned.
struct News {
  using Reply = void;
  std::vector<Notification> notifications;
  /// Those that were not kept while the subscriber was busy.
  std::uint64_t dropped = 0;
};
void is_ringtail_message(const News&);

/// Ends with the service, with its subscriber, or by `ringtail::actors::stop`.
using Subscription = actors::Actor<>;

/// Owns one running service. Destroy it before the actor system, whose destructor then waits until
/// every trace is finished.
class [[gnu::visibility("default")]] Service {
 public:
  /// Returns when the programs that were already running have registered. It blocks, as does
  /// `shut_down`, so call neither on an actor. Fails with `already_exists` if the home is served.
  static Result<Service> spawn(caf::actor_system& system, const Options& options = {});

  Service(Service&& other) noexcept;
  /// Begins to shut down, and does not wait.
  ~Service();

  const Handle& handle() const { return handle_; }

  /// Has `subscriber`, which may be statically typed, sent News of every trigger, beginning with
  /// the notifications that are kept. This does not keep it alive.
  template <class Subscriber>
  Subscription subscribe(const Subscriber& subscriber) const {
    return subscribe_address(subscriber->address());
  }

  /// Returns when every trace is finished and the home is free.
  void shut_down();

 private:
  struct [[gnu::visibility("hidden")]] Parts;
  Service(Handle handle, std::unique_ptr<Parts> parts);
  Subscription subscribe_address(const caf::actor_addr& subscriber) const;

  Handle handle_;
  std::unique_ptr<Parts> parts_;
};

/// For the host's SIGBUS handler, with the fault's `si_addr`. True if it was in a file of rings
/// that has been shortened, and the handler may return.
[[gnu::visibility("default")]] bool repair_bus_error(const void* address) noexcept;

}  // namespace ringtail::service

#pragma pack(pop)
