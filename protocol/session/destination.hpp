#pragma once

// Where traces go, and the URLs of relays and outside consumers.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <variant>
#include "protocol/session/config.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail {

inline constexpr std::uint16_t kRelayControlPort = 5342;
inline constexpr std::uint16_t kRelayDataPort = 5343;
inline constexpr std::uint16_t kRelayLivePort = 5344;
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

namespace place {
struct Nowhere {};
struct Directory {
  std::string path;
};
struct Relay {
  RelayUrl url;
  /// As in Destination.
  std::string tls_certificate;
  std::string tls_key;
  std::string tls_authority;
};
/// A program that listens on a Unix socket.
struct Consumer {
  std::string socket;
};
}  // namespace place

/// Requests and files spell a place as a directory and a Destination; code that depends on its
/// kind uses this.
using Place = std::variant<place::Nowhere, place::Directory, place::Relay, place::Consumer>;

template <class Kind>
bool is(const Place& place) {
  return std::holds_alternative<Kind>(place);
}

/// What a user has typed: the URL of a relay or consumer, or else a directory, which may begin
/// with file://. Paths stay as they are.
Result<Place> parse_place(std::string_view untrusted);

/// These take what has been checked. For a session it is where events go as they come.
Place place_of(const std::string& directory, const Destination& destination);
Place place_of(const SessionSettings& settings);
Place place_of(const SnapshotOutput& output);

/// The directory or URL; empty for nowhere.
std::string location_of(const Place& place);

/// Whether `text` is the URL of a relay or consumer, even a faulty one.
bool is_url(std::string_view text);

/// SCHEME://HOST[:PORT[:DATA_PORT]][/PATH].
Result<RelayUrl> parse_relay_url(std::string_view untrusted);

/// The one URL that stands for LTTng's pair of a control and a data URL.
Result<std::string> join_relay_urls(std::string_view control, std::string_view data);

/// Checks the parts that are given, and spells the URL the usual way. Looks at no file.
Result<Destination> checked_destination(Destination untrusted);

/// The directory or URL as it is spelled there, also that of a snapshot session.
inline const std::string& location_of(const SnapshotOutput& output) {
  return output.path.empty() ? output.destination.url : output.path;
}
inline const std::string& location_of(const SessionSettings& settings) {
  return settings.output.empty() ? settings.destination.url : settings.output;
}

/// Fails unless the path leads down from wherever it starts.
Result<> check_downward_path(std::string_view untrusted, std::string_view role);

}  // namespace ringtail
