#include "apps/cli/arguments/operands.hpp"

#include <nlohmann/json.hpp>

namespace ringtail::cli {
namespace {

/// The sessions that an operand or --all means.
Result<Words> chosen_sessions(Invocation& call) {
  if (!call.flags.has("--all")) {
    RINGTAIL_LET(session, call.session_or_current(call.flags.operand()));
    return Words{session};
  }
  if (call.flags.operand()) {
    return fail(ErrorCode::usage, "--all and a session's name exclude each other");
  }
  RINGTAIL_LET(list, call.ask(request::ListSessions{}));
  Words names;
  for (const SessionConfig& session : list.sessions) {
    names.push_back(session.settings.name);
  }
  return names;
}

}  // namespace

Result<> for_chosen_sessions(Invocation& call, Result<> (*act)(Invocation&, const std::string&)) {
  RINGTAIL_LET(names, chosen_sessions(call));
  call.console.document()["sessions"] = Json::array();
  if (names.empty()) {
    call.console.say("There are no sessions.");
  }
  Result<> outcome;
  for (const std::string& name : names) {
    const Result<> acted = act(call, name);
    if (acted || (call.flags.has("--all") && acted.error().code == ErrorCode::session_not_found)) {
      continue;
    }
    if (outcome) {
      outcome = acted;
    } else {
      call.console.warn(acted.error().message);
    }
  }
  return outcome;
}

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

Result<Words> named_channels(const Flags& flags) {
  if (!flags.operand()) {
    return fail(ErrorCode::usage, "name a channel");
  }
  return split_list(*flags.operand());
}

Result<Words> named_patterns(const Flags& flags, const std::string& all_flag) {
  if (flags.has(all_flag) == flags.operand().has_value()) {
    return fail(ErrorCode::usage, "give either event names or " + all_flag);
  }
  return flags.has(all_flag) ? Words{} : split_list(*flags.operand());
}

}  // namespace ringtail::cli
