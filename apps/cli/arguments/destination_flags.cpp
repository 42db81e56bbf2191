#include "apps/cli/arguments/destination_flags.hpp"

#include "apps/lib/client/places.hpp"

namespace ringtail::cli {

FlagTable destination_flags() {
  return {{"-C,--ctrl-url", "URL", "A relay's control port, as tcp://HOST:PORT"},
          {"-D,--data-url", "URL",
           "Its data port, which goes with --ctrl-url as in LTTng. Everything is sent to the "
           "control port"},
          {"--tls-cert", "FILE", "This machine's certificate, for a relay that uses TLS"},
          {"--tls-key", "FILE", "Its key"},
          {"--tls-ca", "FILE", "The authority that signed the relay's certificate"}};
}

Result<> read_destination(const Flags& flags, Console& console,
                          const std::optional<std::string>& place, std::string& directory,
                          Destination& destination) {
  if (flags.has("--ctrl-url") != flags.has("--data-url")) {
    return fail(ErrorCode::usage, "--ctrl-url and --data-url go together");
  }
  if (place && flags.has("--ctrl-url")) {
    return fail(ErrorCode::usage, "--ctrl-url and " + quote(*place) + " exclude each other");
  }
  if (flags.has("--ctrl-url")) {
    RINGTAIL_LET(url, join_relay_urls(*flags.value("--ctrl-url"), *flags.value("--data-url")));
    destination.url = url;
  } else if (place) {
    RINGTAIL_TRY(read_place(*place, directory, destination));
  }
  if (parse_relay_url(destination.url).value_or(RelayUrl{}).data_port) {
    console.warn("the data port is not used: everything goes through the control port");
  }
  destination.tls_certificate = flags.value("--tls-cert").value_or("");
  destination.tls_key = flags.value("--tls-key").value_or("");
  destination.tls_authority = flags.value("--tls-ca").value_or("");
  return anchor_tls_files(destination);
}

}  // namespace ringtail::cli
