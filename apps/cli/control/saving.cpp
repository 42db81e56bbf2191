#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/commands.hpp"
#include "apps/cli/invocation.hpp"
#include "apps/cli/status_json.hpp"
#include "apps/lib/client/remembered.hpp"
#include "apps/lib/client/saved_sessions.hpp"
#include "protocol/session/destination.hpp"

namespace ringtail::cli {
namespace {

Result<std::optional<std::string>> one_or_all(const Flags& flags) {
  if (flags.has("--all") && flags.operand()) {
    return fail(ErrorCode::usage, "--all and a session's name exclude each other");
  }
  if (flags.operand() == "") {
    return fail(ErrorCode::invalid_argument, "the session's name is empty");
  }
  return flags.operand();
}

SavedBy folders_of(const Invocation& call) {
  return call.program == "lttng" ? SavedBy::lttng : SavedBy::ringtail;
}

Result<> run_save(Invocation& call) {
  RINGTAIL_LET(session, one_or_all(call.flags));
  RINGTAIL_LET(files, save_sessions(std::bind_front(&Invocation::call, &call),
                                    {.session = session,
                                     .folder = call.flags.value("--output-path"),
                                     .overwrite = call.flags.has("--force"),
                                     .program = folders_of(call)}));
  Json& listed = call.console.document()["sessions"] = Json::array();
  if (files.empty()) {
    call.console.say("There are no sessions.");
  }
  for (const SavedFile& file : files) {
    call.console.say(fmt::format("Session {} saved in {}", file.session, file.path));
    call.console.warn(file.warnings);
    listed.push_back({{"name", file.session}, {"path", file.path}});
  }
  return {};
}

Result<> run_load(Invocation& call) {
  RINGTAIL_LET(session, one_or_all(call.flags));
  RINGTAIL_TRY(call.flags.at_most_one_of({"--all", "--override-name"}));
  RINGTAIL_LET(configs, sessions_to_load({.session = session,
                                          .path = call.flags.value("--input-path"),
                                          .new_name = call.flags.value("--override-name"),
                                          .new_url = call.flags.value("--override-url"),
                                          .program = folders_of(call)}));
  RINGTAIL_LET(loaded, load_sessions(std::bind_front(&Invocation::call, &call), configs,
                                     call.flags.has("--force")));
  for (const SessionStatus& status : loaded) {
    const SessionSettings& made = status.config.settings;
    call.console.say(
        fmt::format("Session {} loaded{}.", made.name, status.config.active ? " and started" : ""));
    if (is<place::Directory>(place_of(made))) {
      call.console.say("The trace will be written to " + made.output);
    }
    call.console.warn(status.warnings);
    call.console.document()["sessions"].push_back(json_of(status));
  }
  if (loaded.size() == 1) {
    if (const auto kept = remember(Remembered::current_session, configs[0].settings.name); !kept) {
      call.console.warn("it is not the current session: " + kept.error().message);
    }
  }
  return {};
}

}  // namespace

Command save_command() {
  return {.name = "save",
          .summary = "Write the configuration of sessions to files",
          .operands = "[SESSION]",
          .most_operands = 1,
          .options = {{"-a,--all", "", "Every session, as when none is named"},
                      {"-f,--force", "", "Replace files that exist"},
                      {"-o,--output-path", "DIR", "Where SESSION.lttng goes"}},
          .details = "The files are in LTTng's session XML, by default in ~/.ringtail/saved.",
          .examples = {"save nightly", "save --output-path sessions --force"},
          .run = run_save};
}

Command load_command() {
  return {.name = "load",
          .summary = "Make sessions from saved files",
          .operands = "[SESSION]",
          .most_operands = 1,
          .options = {{"-a,--all", "", "Every saved session, as when none is named"},
                      {"-f,--force", "", "Destroy sessions of the same names"},
                      {"-i,--input-path", "PATH", "A file, or a folder of .lttng files"},
                      {"--override-name", "NAME", "Give the session another name"},
                      {"--override-url", "URL", "Give the sessions another output"}},
          .details =
              "Makes all of the sessions or none. One that was saved while recording is started.\n"
              "If its output holds a trace, it records to a new directory.",
          .examples = {"load nightly", "load --input-path sessions"},
          .run = run_load};
}

}  // namespace ringtail::cli
