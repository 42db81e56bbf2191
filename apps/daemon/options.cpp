#include "apps/daemon/options.hpp"

#include <sys/sysinfo.h>

#include <CLI/CLI.hpp>

#include "apps/lib/client/quantities.hpp"

namespace ringtail::daemon {
namespace {

constexpr const char* kUserFlags = "For root's daemon";

std::uint64_t half_of_memory() {
  struct sysinfo machine{};
  return ::sysinfo(&machine) == 0 ? std::uint64_t{machine.totalram} * machine.mem_unit / 2
                                  : UINT64_MAX;
}

template <class Number>
void add_limit(CLI::App& app, const std::string& flag, std::uint64_t& limit,
               Result<Number> (*parse)(std::string_view), const std::string& help) {
  const auto read = [flag, &limit, parse](const std::string& text) {
    const Result<Number> value = parse(text);
    if (!value) {
      throw CLI::ValidationError(flag, value.error().message);
    }
    limit = *value;
  };
  app.add_option_function<std::string>(flag, read, help)
      ->option_text(sizeof(Number) == sizeof limit ? "SIZE" : "COUNT")
      ->group(kUserFlags);
}

double idle_seconds_in(const std::string& text) {
  constexpr double kLongest = 1e7;
  const auto time = parse_duration(text, std::chrono::seconds(1), std::chrono::nanoseconds(1));
  const double seconds = static_cast<double>(time.value_or(0)) / 1e9;
  if (!time || seconds > kLongest) {
    throw CLI::ValidationError("--exit-when-idle",
                               time ? quote(text) + " is too large" : time.error().message);
  }
  return seconds;
}

void add_user_flags(CLI::App& app, Options& options) {
  actors::UserPolicy& users = options.users;
  users.most_owner_memory = half_of_memory();
  const auto by_default = [](std::uint64_t count) {
    return " (default: " + std::to_string(count) + ")";
  };
  app.add_option("-g,--group", options.group,
                 "Let this group's members have sessions (default: tracing)")
      ->option_text("GROUP")
      ->group(kUserFlags);
  add_limit(app, "--max-programs-per-user", users.most_programs, parse_count,
            "Registered programs" + by_default(users.most_programs));
  add_limit(app, "--max-clients-per-user", users.most_clients, parse_count,
            "Control connections" + by_default(users.most_clients));
  add_limit(app, "--max-sessions-per-user", users.most_sessions, parse_count,
            "Sessions" + by_default(users.most_sessions));
  add_limit(app, "--max-memory-per-owner", users.most_owner_memory, parse_size,
            "Rings in all of a member's sessions (default: half of the memory)");
  add_limit(app, "--max-memory-per-traced-user", users.most_traced_memory, parse_size,
            "Rings for one user's programs in one session (default: no limit)");
}

}  // namespace

std::variant<Options, int> parse_options(int argc, char** argv) {
  constexpr int kUsageStatus = 2;
  Options options;
  CLI::App app("The Ringtail daemon: owns tracing sessions and writes their traces.", "ringtaild");
  app.footer(
      "SIGTERM or SIGINT finishes every trace and ends the daemon. Its sockets, state and log are\n"
      "in $RINGTAIL_HOME/.ringtail, else /run/ringtail for root and ~/.ringtail for other users.");
  app.set_version_flag("-V,--version", "ringtaild " RINGTAIL_VERSION);
  app.add_flag("-d,--daemonize", options.daemonize,
               "Return once it takes connections, and log to ringtaild.log");
  CLI::Option* verbose = app.add_flag("-v,--verbose", options.verbose, "Also log each program");
  app.add_flag("-q,--quiet", options.quiet, "Log only errors")->excludes(verbose);
  app.add_option_function<std::string>(
         "--exit-when-idle",
         [&](const std::string& text) { options.idle_seconds = idle_seconds_in(text); },
         "End after this long with no session and no client (default unit: seconds)")
      ->option_text("TIME");
  CLI::Option* load = app.add_option("-l,--load", options.load,
                                     "Start with the saved sessions of this file or folder")
                          ->option_text("PATH")
                          ->allow_extra_args(false);
  app.add_option(
         "--auto-load", options.auto_load,
         "Load this folder, if it exists, in place of /etc/ringtail/auto or .ringtail/saved/auto")
      ->option_text("DIR")
      ->allow_extra_args(false)
      ->excludes(load);
  add_user_flags(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& success) {
    return app.exit(success);
  } catch (const CLI::ParseError& error) {
    std::cerr << "ringtaild: " << error.what() << "\n";
    return kUsageStatus;
  }
  for (const CLI::Option* flag : app.parse_order()) {
    if (flag->get_group() == kUserFlags && options.flag_for_root.empty()) {
      options.flag_for_root = flag->get_name();
    }
  }
  return options;
}

}  // namespace ringtail::daemon
