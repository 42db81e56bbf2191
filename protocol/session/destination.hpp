#pragma once

// The URLs of relays and outside consumers.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/wire/result.hpp"
#include "protocol/session/config.hpp"

namespace ringtail {

inline constexpr std::uint16_t kRelayControlPort = 5342;
inline constexpr std::uint16_t kRelayDataPort = 5343;
inline constexpr std::uint16_t kRelayLivePort = 5344;
inline constexpr std::string_view kConsumerScheme = "unix://";
inline constexpr const char* kDefaultRelayUrl = "net://127.0.0.1";
inline constexpr std::uint64_t kDefaultLiveTimerUs = 1'000'000;

struct RelayUrl {
  /// An IPv6 address is without its brackets.
  std::string host;
  std::optional<std::uint16_t> port;
  std::optional<std::uint16_t> data_port;
  /// Below the host's directory at the relay; may be empty.
  std::string path;

  /// The net:// URL of the relay alone.
  std::string origin() const;
  std::string text() const { return origin() + (path.empty() ? "" : "/" + path); }
};

/// Whether `text` begins with net://, net4://, net6://, tcp:// or tcp6://.
bool names_a_relay(std::string_view text);

/// Whether it begins with one of those or with unix://.
bool names_a_destination(std::string_view text);

/// SCHEME://HOST[:PORT[:DATA_PORT]][/PATH].
Result<RelayUrl> parse_relay_url(std::string_view untrusted);

/// The one URL that stands for LTTng's pair of a control and a data URL.
Result<std::string> join_relay_urls(std::string_view control, std::string_view data);

/// Checks the parts that are given, and spells the URL the usual way. Looks at no file.
Result<Destination> checked_destination(Destination untrusted);

/// The directory or URL that it goes to; empty if there is none.
inline const std::string& place_of(const SnapshotOutput& output) {
  return output.path.empty() ? output.destination.url : output.path;
}
inline const std::string& place_of(const SessionSettings& settings) {
  return settings.output.empty() ? settings.destination.url : settings.output;
}

/// Fails unless the path leads down from wherever it starts.
Result<> check_downward_path(std::string_view untrusted, std::string_view role);

}  // namespace ringtail
