#include <csignal>

#include "apps/analysis/query/database.hpp"
#include "apps/cli/front_end/dispatch.hpp"
#include "apps/sql/commands.hpp"

int main(int argc, char** argv) {
  using namespace ringtail;
  const std::map<std::string, decltype(cli::Command::run)> own{
      {"query", sql::run_query}, {"lake", sql::run_lake}, {"export", sql::run_parquet_export}};
  cli::FrontEnd front_end = cli::ringtail_front_end();
  front_end.examples = {"help query"};
  std::erase_if(front_end.commands, [&](const cli::Command& command) {
    return command.run != nullptr && !own.contains(command.name);
  });
  for (cli::Command& command : front_end.commands) {
    command.run = command.run != nullptr ? own.at(command.name) : nullptr;
  }
  const int status = cli::run(front_end, {argv + 1, argv + argc});
  // Now that the temporary files are gone, the caller learns of the signal as usual.
  if (const int signal = analysis::take_interruption()) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  return status;
}
