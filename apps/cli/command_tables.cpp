#include "apps/cli/command_tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apps/cli/commands.hpp"

namespace ringtail::cli {
namespace {

Options common_options() {
  return {{"--json", "", "Print one JSON object, also for an error"},
          {"--list-options", "", "List the flags"},
          {"-h,--help", "", "Show this help"}};
}

Options general_options() {
  return {{"-g,--group", "GROUP", "As a member, insist on the system's daemon"},
          {"-n,--no-sessiond", "", "Never start a daemon"},
          {"--sessiond-path", "PATH", "The daemon to start on demand"},
          {"-q,--quiet", "", "Print errors only"},
          {"-v,--verbose", "", "Say which daemon answers"},
          {"-V,--version", "", "Show the version"},
          refused("-m,--mi", "TYPE", "use --json"),
          refused("--relayd-path", "PATH", "start ringtail-relayd yourself")};
}

}  // namespace

Command with_general_options(Command command) {
  Words taken;
  for (const Option& option : command.options) {
    std::ranges::move(split_list(option.names), std::back_inserter(taken));
  }
  for (Option& option : general_options()) {
    const Words names = split_list(option.names);
    if (std::ranges::count(taken, names.back()) == 0) {
      // A letter that the command lacks is not worth a refusal that speaks of another flag.
      if (std::ranges::count(taken, names.front()) != 0 || !option.refusal.empty()) {
        option.names = names.back();
      }
      command.options.push_back(std::move(option));
    }
  }
  return command;
}

FrontEnd ringtail_front_end() {
  return {.program = "ringtail",
          .summary = "Record and read traces of programs",
          .commands = completed(all_commands()),
          .examples = {"record -- ./app", "view", "help record"},
          .version_line = "ringtail " RINGTAIL_VERSION_TEXT,
          .exit_status = [](const std::string& /*command*/, const Error& error) {
            return error.code == ErrorCode::usage ? 2 : 1;
          }};
}

std::vector<Command> completed(std::vector<Command> commands) {
  commands.push_back({.name = "version", .summary = "Show the version", .examples = {"version"}});
  commands.push_back({.name = "help",
                      .summary = "Show the help of a command",
                      .operands = "[COMMAND]",
                      .most_operands = 1,
                      .examples = {"help enable-event"}});
  const Options common = common_options();
  for (Command& command : commands) {
    command.options = std::move(command.options) + common;
  }
  return commands;
}

Command top_level_of(const FrontEnd& front_end) {
  std::string list = "Commands:";
  for (const Command& command : front_end.commands) {
    list += fmt::format("\n  {:<17}{}", command.name, command.summary);
  }
  return {.summary = front_end.summary,
          .operands = "COMMAND [ARGUMENTS]",
          .most_operands = kTakesCommandLine,
          .options = general_options() + Options{{"--list-commands", "", "List the commands"}} +
                     common_options(),
          .details = list,
          .examples = front_end.examples};
}

}  // namespace ringtail::cli
