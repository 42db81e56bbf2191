#pragma once

#include <cstdint>

namespace ringtail::request {

/// How clients and the daemon treat a request, whatever it does. One that differs from these
/// defaults has a `kProperties`.
struct Properties {
  enum class Addressee : std::uint8_t { session, service, triggers };
  Addressee addressee = Addressee::session;

  /// When a client that finds no daemon starts one. The default is if a killed daemon has left
  /// anything for the addressee.
  enum class StartsDaemon : std::uint8_t { to_restore, always, never };
  StartsDaemon starts_daemon = StartsDaemon::to_restore;

  /// It is sent again if the daemon was just ending for idleness.
  bool is_repeatable = false;
  /// With no daemon, the answer is an empty Reply and no error.
  bool is_empty_without_daemon = false;
  /// A daemon that was started for it needs a moment for running programs to arrive.
  bool needs_programs = false;
  /// It may take minutes, since it waits for a disk or a receiver.
  bool waits_for_output = false;
  /// It changes nothing, so it may overtake a request that waits for the output.
  bool only_reads = false;
  /// The triggers that are bound to the session do the same to their own.
  bool is_followed_by_triggers = false;
  /// The triggers on the session's levels look at them again afterwards.
  bool changes_levels = false;
};

template <class R>
constexpr Properties properties_of() {
  if constexpr (requires { R::kProperties; }) {
    return R::kProperties;
  } else {
    return {};
  }
}

}  // namespace ringtail::request
