#include "apps/relay/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "apps/cli/command_line.hpp"
#include "apps/lib/client/quantities.hpp"
#include "protocol/os/accounts.hpp"
#include "protocol/session/destination.hpp"

namespace ringtail::relay {
namespace {

cli::Command relay_command() {
  cli::Options options{
      {"-o,--output", "DIR", "Where the traces go (default: ~/ringtail-traces)"},
      {"-C,--control-port", "URL", "Where senders connect (default: tcp://127.0.0.1:5342)"},
      {"-D,--data-port", "URL", "A second place for senders (default without -C: port 5343)"},
      {"-L,--live-port", "URL", "Where viewers connect (default: tcp://127.0.0.1:5344)"},
      {"--tls-cert", "FILE", "The relay's certificate; senders must then use TLS"},
      {"--tls-key", "FILE", "Its key"},
      {"--tls-ca", "FILE", "The authority that signs the senders' certificates"},
      {"--insecure", "", "Allow ports without TLS on other addresses than loopback"},
      {"-g,--group", "GROUP", "Who else may connect on loopback (default: tracing, if it exists)"},
      {"--keep-free", "SIZE", "Leave this much of the disk free (default: 5%, up to 512M)"},
      {"-p,--group-output-by-host", "", "Store in HOST/SESSION-DATE-TIME (the default)"},
      {"-s,--group-output-by-session", "", "Store in SESSION/HOST-DATE-TIME"},
      {"-b,--background", "", "Return once it takes connections"},
      {"-d,--daemonize", "", "The same, and log to .ringtail-relayd.log in the output"},
      {"-w,--working-directory", "DIR", "Where relative paths start"},
      {"-v,--verbose", "", "Also log each session"},
      {"--list-options", "", "Print the names of the flags"},
      {"-V,--version", "", "Print the version"},
      {"-h,--help", "", "Print this help"}};
  // The last value counts, so that an operator's flags can override those of the systemd unit.
  for (cli::Option& option : options) {
    option.occurs = cli::Occurs::repeatedly;
  }
  options.insert(
      options.end(),
      {cli::refused("-f,--config", "FILE", "give the flags on the command line"),
       cli::refused("-x,--disallow-clear", "", "a session can always clear its own trace"),
       cli::refused("--fd-pool-size", "SIZE", "no trace file is kept open")});
  return {.summary = "Store the traces that other machines stream, and serve them to live viewers",
          .options = options,
          .details = "Port 0 is any free port. SIGTERM or SIGINT ends the relay.",
          .examples = {"--daemonize --output traces"}};
}

/// Empty unless the flags ask for something to be printed.
std::string answer_to(const cli::Command& command, const cli::Flags& flags) {
  if (flags.has("--help")) {
    return cli::help_text("ringtail-relayd", command);
  }
  if (flags.has("--list-options")) {
    return fmt::format("{}\n", fmt::join(cli::option_names(command), "\n"));
  }
  return flags.has("--version") ? "ringtail-relayd " RINGTAIL_VERSION "\n" : "";
}

Result<Endpoint> read_endpoint(const cli::Flags& flags, const std::string& name,
                               std::uint16_t port) {
  const std::string text = flags.value(name).value_or(kDefaultRelayUrl);
  const Result<RelayUrl> url = parse_relay_url(text);
  if (!url || url->data_port || !url->path.empty()) {
    return fail(ErrorCode::usage, name + " takes tcp://ADDRESS:PORT, not " + quote(text));
  }
  return Endpoint{url->host, url->port.value_or(port)};
}

Result<std::optional<sinks::TlsFiles>> read_tls(const cli::Flags& flags) {
  const auto certificate = flags.value("--tls-cert");
  const auto key = flags.value("--tls-key");
  const auto authority = flags.value("--tls-ca");
  if (certificate && key && authority) {
    return sinks::TlsFiles{*certificate, *key, *authority};
  }
  if (certificate || key || authority) {
    return fail(ErrorCode::usage, "TLS needs all of --tls-cert, --tls-key and --tls-ca");
  }
  return std::nullopt;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

Result<Options> parse_options(int argc, char** argv) {
  const cli::Command command = relay_command();
  RINGTAIL_LET(flags, cli::parse_command_line(command, {argv + 1, argv + argc}));
  for (const auto& [name, values] : flags.given) {
    if (std::ranges::count(values, "") != 0) {
      return fail(ErrorCode::usage, name + " needs a value");
    }
  }
  if (std::string answer = answer_to(command, flags); !answer.empty()) {
    return Options{.answer = std::move(answer)};
  }
  if (const std::string wish = variable("LTTNG_RELAYD_DISALLOW_CLEAR");
      wish == "1" || wish == "true" || wish == "yes" || wish == "on") {
    return fail(ErrorCode::unsupported, "LTTNG_RELAYD_DISALLOW_CLEAR is not supported");
  }
  RINGTAIL_TRY(flags.at_most_one_of({"--group-output-by-host", "--group-output-by-session"}));
  RINGTAIL_LET(tls, read_tls(flags));
  RINGTAIL_LET(control, read_endpoint(flags, "--control-port", kRelayControlPort));
  RINGTAIL_LET(data, read_endpoint(flags, "--data-port", kRelayDataPort));
  RINGTAIL_LET(live, read_endpoint(flags, "--live-port", kRelayLivePort));
  const Result<std::uint32_t> group = group_id(flags.value("--group").value_or("tracing"));
  if (!group && flags.has("--group")) {
    return fail(group.error());
  }
  sinks::KeepFree keep_free;
  RINGTAIL_TRY(flags.read("--keep-free", keep_free, parse_size));
  const bool has_data_port = flags.has("--data-port") || !flags.has("--control-port");
  return Options{
      .mode = flags.has("--daemonize")    ? Options::Mode::daemon
              : flags.has("--background") ? Options::Mode::background
                                          : Options::Mode::foreground,
      .control = control,
      .data = has_data_port ? std::optional(data) : std::nullopt,
      .live = live,
      .output = flags.value("--output").value_or(""),
      .working_directory =
          flags.value("--working-directory").value_or(variable("LTTNG_RELAYD_WORKING_DIRECTORY")),
      .grouping = flags.has("--group-output-by-session") ? Grouping::by_session : Grouping::by_host,
      .tls = tls,
      .group = group ? std::optional(*group) : std::nullopt,
      .keep_free = keep_free,
      .insecure = flags.has("--insecure"),
      .verbose = flags.has("--verbose")};
}

}  // namespace ringtail::relay
