#include "protocol/session/destination.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>

#include "protocol/session/checks.hpp"

namespace ringtail {
namespace {

constexpr std::size_t kLongestDownwardPath = 1024;
constexpr std::string_view kConsumerScheme = "unix://";

bool names_a_relay(std::string_view text) {
  return std::ranges::any_of(std::array{"net://", "net4://", "net6://", "tcp://", "tcp6://"},
                             [&](const char* scheme) { return text.starts_with(scheme); });
}

bool is_host_name(std::string_view text, std::string_view punctuation) {
  return !text.empty() && text.size() <= NAME_MAX && std::ranges::all_of(text, [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           punctuation.find(c) != std::string_view::npos;
  });
}

/// Takes ":PORT" from the start of `text`, if it is there.
std::optional<std::uint16_t> take_port(std::string_view& text) {
  std::uint16_t port = 0;
  if (!text.starts_with(':')) {
    return std::nullopt;
  }
  const auto [end, error] = std::from_chars(text.begin() + 1, text.end(), port);
  if (error != std::errc()) {
    return std::nullopt;
  }
  text = {end, text.end()};
  return port;
}

Result<Destination> checked_tls_files(Destination untrusted) {
  const std::array files{&untrusted.tls_certificate, &untrusted.tls_key, &untrusted.tls_authority};
  const auto given = std::ranges::count_if(files, [](auto* file) { return !file->empty(); });
  if (given == 0) {
    return untrusted;
  }
  if (!names_a_relay(untrusted.url)) {
    return fail(ErrorCode::invalid_argument, "TLS is only for the URL of a relay");
  }
  if (given != std::ssize(files)) {
    return fail(ErrorCode::invalid_argument,
                "TLS needs all three of a certificate, its key and the authority's certificate");
  }
  for (const std::string* file : files) {
    RINGTAIL_TRY(checked_directory(*file, "TLS file"));
  }
  return untrusted;
}

}  // namespace

std::string RelayUrl::origin() const {
  std::string url = "net://" + (host.find(':') == std::string::npos ? host : "[" + host + "]");
  for (const auto& given : {port, data_port}) {
    url += given ? ":" + std::to_string(*given) : "";
  }
  return url;
}

bool is_url(std::string_view text) {
  return names_a_relay(text) || text.starts_with(kConsumerScheme);
}

Result<Place> parse_place(std::string_view untrusted) {
  constexpr std::string_view kFileScheme = "file://";
  if (names_a_relay(untrusted)) {
    RINGTAIL_LET(checked, checked_destination({std::string(untrusted)}));
    return place_of("", checked);
  }
  if (untrusted == kConsumerScheme) {
    return fail(ErrorCode::invalid_argument, "the socket's name is empty");
  }
  if (untrusted.starts_with(kConsumerScheme)) {
    return place::Consumer{std::string(untrusted.substr(kConsumerScheme.size()))};
  }
  untrusted.remove_prefix(untrusted.starts_with(kFileScheme) ? kFileScheme.size() : 0);
  return place::Directory{std::string(untrusted)};
}

Place place_of(const std::string& directory, const Destination& destination) {
  if (destination.url.starts_with(kConsumerScheme)) {
    return place::Consumer{destination.url.substr(kConsumerScheme.size())};
  }
  if (Result<RelayUrl> url = parse_relay_url(destination.url)) {
    return place::Relay{std::move(*url), destination.tls_certificate, destination.tls_key,
                        destination.tls_authority};
  }
  return directory.empty() ? Place() : place::Directory{directory};
}

Place place_of(const SessionSettings& settings) {
  return settings.streams() ? place_of(settings.output, settings.destination) : Place();
}

Place place_of(const SnapshotOutput& output) { return place_of(output.path, output.destination); }

std::string location_of(const Place& place) {
  struct Spelling {
    std::string operator()(const place::Nowhere& /*nowhere*/) const { return ""; }
    std::string operator()(const place::Directory& directory) const { return directory.path; }
    std::string operator()(const place::Relay& relay) const { return relay.url.text(); }
    std::string operator()(const place::Consumer& consumer) const {
      return std::string(kConsumerScheme) + consumer.socket;
    }
  };
  return std::visit(Spelling{}, place);
}

Result<RelayUrl> parse_relay_url(std::string_view untrusted) {
  const auto refuse = [&](const char* reason) {
    return fail(ErrorCode::invalid_argument, "URL " + quote_start(untrusted) + " " + reason);
  };
  if (!names_a_relay(untrusted)) {
    return refuse("does not begin with net://");
  }
  std::string_view rest = untrusted.substr(untrusted.find("://") + 3);
  const bool bracketed = rest.starts_with('[');
  rest.remove_prefix(bracketed ? 1 : 0);
  RelayUrl url{.host = std::string(rest.substr(0, rest.find_first_of(bracketed ? "]" : ":/")))};
  rest.remove_prefix(url.host.size());
  if (!is_host_name(url.host, bracketed ? ":.%-_" : ".-_") || (bracketed && rest.empty())) {
    return refuse("names no host; an IPv6 address goes in brackets");
  }
  rest.remove_prefix(bracketed ? 1 : 0);
  url.port = take_port(rest);
  url.data_port = take_port(rest);
  if (!rest.empty() && !rest.starts_with('/')) {
    return refuse("has a port that is not a number up to 65535");
  }
  for (const char letter : rest) {
    if (letter != '/' || (!url.path.empty() && !url.path.ends_with('/'))) {
      url.path += letter;
    }
  }
  if (url.path.ends_with('/')) {
    url.path.pop_back();
  }
  if (!url.path.empty()) {
    RINGTAIL_TRY(check_downward_path(url.path, "path at the relay"));
  }
  return url;
}

Result<std::string> join_relay_urls(std::string_view control, std::string_view data) {
  RINGTAIL_LET(url, parse_relay_url(control));
  RINGTAIL_LET(second, parse_relay_url(data));
  if (url.host != second.host || url.data_port || second.data_port ||
      (!second.path.empty() && second.path != url.path)) {
    return fail(ErrorCode::invalid_argument,
                "the control and data URLs must name the same host and path, and one port each");
  }
  url.port = url.port.value_or(kRelayControlPort);
  url.data_port = second.port.value_or(kRelayDataPort);
  return url.text();
}

Result<Destination> checked_destination(Destination untrusted) {
  if (untrusted.url.starts_with(kConsumerScheme)) {
    RINGTAIL_TRY(
        checked_directory(untrusted.url.substr(kConsumerScheme.size()), "consumer's socket"));
  } else if (!untrusted.url.empty()) {
    RINGTAIL_LET(url, parse_relay_url(untrusted.url));
    if (url.port == 0 || url.data_port == 0) {
      return fail(ErrorCode::invalid_argument, "no relay listens on port 0");
    }
    untrusted.url = url.text();
  }
  return checked_tls_files(std::move(untrusted));
}

Result<> check_downward_path(std::string_view untrusted, std::string_view role) {
  RINGTAIL_TRY(
      check_count(untrusted.size(), kLongestDownwardPath, "the " + std::string(role), "bytes"));
  for (std::size_t begin = 0; begin <= untrusted.size();) {
    const std::string_view name = untrusted.substr(begin, untrusted.find('/', begin) - begin);
    if (name.empty() || name == "." || name == ".." || name.size() > NAME_MAX ||
        name.find('\0') != std::string_view::npos) {
      return fail(ErrorCode::invalid_argument,
                  std::string(role) + " " + quote_start(untrusted) +
                      " must lead downwards, by names of at most 255 bytes other than . and ..");
    }
    begin += name.size() + 1;
  }
  return {};
}

}  // namespace ringtail
