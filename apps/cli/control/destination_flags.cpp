#include "apps/cli/control/destination_flags.hpp"

#include <fmt/format.h>

#include "apps/cli/commands.hpp"
#include "apps/cli/setting_flags.hpp"
#include "apps/lib/client/places.hpp"

namespace ringtail::cli {
namespace {

Result<> run_register_consumer(Invocation& call) {
  if (!call.flags.operand()) {
    return fail(ErrorCode::usage, "name the socket that the consumer listens on");
  }
  RINGTAIL_LET(socket, absolute_output(*call.flags.operand()));
  RINGTAIL_LET(session, call.session());
  RINGTAIL_TRY(call.tell(request::RegisterConsumer{session, socket}));
  call.confirm(session, fmt::format("Session {} will be sent to {}", session, socket));
  return {};
}

}  // namespace

Options destination_options() {
  return {{"-C,--ctrl-url", "URL", "A relay's control port, as tcp://HOST:PORT"},
          {"-D,--data-url", "URL", "Its data port; goes with --ctrl-url, as in LTTng"},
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

Command register_consumer_command() {
  return {
      .name = "register-consumer",
      .summary = "Send a session's trace to a program of your own, in place of its output",
      .operands = "SOCKET",
      .most_operands = 1,
      .options = session_option(),
      .details =
          "The program must already listen on the Unix socket, and the session must never have\n"
          "been started. What the program does not take in time is counted as lost.",
      .examples = {"register-consumer /run/user/1000/counter.sock"},
      .run = run_register_consumer};
}

}  // namespace ringtail::cli
