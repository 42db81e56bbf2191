#include "apps/relay/options.hpp"

#include <fmt/format.h>
#include <getopt.h>

#include <array>
#include <cstdlib>
#include <map>
#include <vector>

#include "protocol/control/destination.hpp"

namespace ringtail::relay {
namespace {

struct Flag {
  /// 0 if it has no short form.
  char letter;
  const char* name;
  /// Null for a switch.
  const char* value;
  /// If it is refused, why.
  const char* text;
  bool is_refused = false;
};

constexpr std::array kFlags{
    Flag{'o', "output", "DIR", "Where the traces go (default: ~/ringtail-traces)"},
    Flag{'C', "control-port", "URL", "Where senders connect (default: tcp://127.0.0.1:5342)"},
    Flag{'D', "data-port", "URL", "A second place for senders (default without -C: port 5343)"},
    Flag{'L', "live-port", "URL", "Where viewers connect (default: tcp://127.0.0.1:5344)"},
    Flag{0, "tls-cert", "FILE", "The relay's certificate; senders must then use TLS"},
    Flag{0, "tls-key", "FILE", "Its key"},
    Flag{0, "tls-ca", "FILE", "The authority that signs the senders' certificates"},
    Flag{0, "insecure", nullptr, "Allow ports without TLS on other addresses than loopback"},
    Flag{'p', "group-output-by-host", nullptr, "Store in HOST/SESSION-DATE-TIME (the default)"},
    Flag{'s', "group-output-by-session", nullptr, "Store in SESSION/HOST-DATE-TIME"},
    Flag{'b', "background", nullptr, "Return once it takes connections"},
    Flag{'d', "daemonize", nullptr, "The same, and log to .ringtail-relayd.log in the output"},
    Flag{'w', "working-directory", "DIR", "Where relative paths start"},
    Flag{'v', "verbose", nullptr, "Also log each session"},
    Flag{0, "list-options", nullptr, "Print the names of the flags"},
    Flag{'V', "version", nullptr, "Print the version"},
    Flag{'h', "help", nullptr, "Print this help"},
    Flag{'f', "config", "FILE", "give the flags on the command line", true},
    Flag{'g', "group", "GROUP", "the relay has no Unix socket to give to a group", true},
    Flag{'x', "disallow-clear", nullptr, "a session can always clear its own trace", true},
    Flag{0, "fd-pool-size", "SIZE", "no trace file is kept open", true},
};

using Given = std::map<std::string, std::string>;

std::string help_text() {
  std::string text =
      "Store the traces that other machines stream, and serve them to live viewers.\n\n"
      "Usage: ringtail-relayd [FLAGS]\n\nFlags:\n";
  for (const Flag& flag : kFlags) {
    const std::string names =
        fmt::format("{} --{} {}", flag.letter != 0 ? fmt::format("-{},", flag.letter) : "   ",
                    flag.name, flag.value != nullptr ? flag.value : "");
    text += flag.is_refused ? "" : fmt::format("  {:<31}{}\n", names, flag.text);
  }
  return text + "\nPort 0 is any free port. SIGTERM or SIGINT ends the relay.\n";
}

std::string option_list() {
  std::string text;
  for (const Flag& flag : kFlags) {
    text += flag.is_refused ? "" : fmt::format("--{}\n", flag.name);
    text += flag.is_refused || flag.letter == 0 ? "" : fmt::format("-{}\n", flag.letter);
  }
  return text;
}

Result<Given> read_flags(int argc, char** argv) {
  constexpr int kFirstLongCode = 256;
  std::string letters = ":";
  std::vector<option> names;
  std::map<int, const Flag*> by_code;
  for (const Flag& flag : kFlags) {
    const int code =
        flag.letter != 0 ? flag.letter : kFirstLongCode + static_cast<int>(names.size());
    const bool has_value = flag.value != nullptr;
    names.push_back({flag.name, has_value ? required_argument : no_argument, nullptr, code});
    letters += flag.letter != 0 ? fmt::format("{}{}", flag.letter, has_value ? ":" : "") : "";
    by_code[code] = &flag;
  }
  names.push_back({});
  Given given;
  for (int code = 0;
       (code = ::getopt_long(argc, argv, letters.c_str(), names.data(), nullptr)) >= 0;) {
    if (code == ':') {
      return fail(ErrorCode::usage, fmt::format("--{} needs a value", by_code.at(optopt)->name));
    }
    if (!by_code.contains(code)) {
      const bool is_letter = optopt != 0 && !by_code.contains(optopt);
      return fail(ErrorCode::usage,
                  "unknown flag " + quote(is_letter ? fmt::format("-{}", static_cast<char>(optopt))
                                                    : argv[optind - 1]));
    }
    const Flag& flag = *by_code[code];
    if (flag.is_refused) {
      return fail(ErrorCode::unsupported,
                  fmt::format("--{} is not supported: {}", flag.name, flag.text));
    }
    if (flag.value != nullptr && *optarg == '\0') {
      return fail(ErrorCode::usage, fmt::format("--{} needs a value", flag.name));
    }
    given[flag.name] = flag.value != nullptr ? optarg : "";
  }
  if (optind < argc) {
    return fail(ErrorCode::usage, "unexpected argument " + quote(argv[optind]));
  }
  return given;
}

Result<Endpoint> read_endpoint(const Given& given, const std::string& flag, std::uint16_t port) {
  const Result<RelayUrl> url =
      parse_relay_url(given.contains(flag) ? given.at(flag) : kDefaultRelayUrl);
  if (!url || url->data_port || !url->path.empty()) {
    return fail(ErrorCode::usage,
                fmt::format("--{} takes tcp://ADDRESS:PORT, not {}", flag, quote(given.at(flag))));
  }
  return Endpoint{url->host, url->port.value_or(port)};
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

Result<Options> parse_options(int argc, char** argv) {
  RINGTAIL_LET(given, read_flags(argc, argv));
  const auto has = [&](const char* name) { return given.contains(name); };
  if (has("help") || has("list-options")) {
    return Options{.answer = has("help") ? help_text() : option_list()};
  }
  if (has("version")) {
    return Options{.answer = "ringtail-relayd " RINGTAIL_VERSION "\n"};
  }
  if (const std::string wish = variable("LTTNG_RELAYD_DISALLOW_CLEAR");
      wish == "1" || wish == "true" || wish == "yes" || wish == "on") {
    return fail(ErrorCode::unsupported, "LTTNG_RELAYD_DISALLOW_CLEAR is not supported");
  }
  if (has("group-output-by-host") && has("group-output-by-session")) {
    return fail(ErrorCode::usage, "the output is grouped either by host or by session");
  }
  Options options{.insecure = has("insecure"), .verbose = has("verbose")};
  if (has("tls-cert") || has("tls-key") || has("tls-ca")) {
    if (!has("tls-cert") || !has("tls-key") || !has("tls-ca")) {
      return fail(ErrorCode::usage, "TLS needs all of --tls-cert, --tls-key and --tls-ca");
    }
    options.tls = {given["tls-cert"], given["tls-key"], given["tls-ca"]};
  }
  RINGTAIL_LET(control, read_endpoint(given, "control-port", kRelayControlPort));
  RINGTAIL_LET(data, read_endpoint(given, "data-port", kRelayDataPort));
  RINGTAIL_LET(live, read_endpoint(given, "live-port", kRelayLivePort));
  options.control = control;
  options.data = has("data-port") || !has("control-port") ? std::optional(data) : std::nullopt;
  options.live = live;
  if (has("daemonize") || has("background")) {
    options.mode = has("daemonize") ? Options::Mode::daemon : Options::Mode::background;
  }
  options.grouping = has("group-output-by-session") ? Grouping::by_session : Grouping::by_host;
  options.output = given["output"];
  options.working_directory = has("working-directory") ? given["working-directory"]
                                                       : variable("LTTNG_RELAYD_WORKING_DIRECTORY");
  return options;
}

}  // namespace ringtail::relay
