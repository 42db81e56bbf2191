#include "apps/flags/program.hpp"

#include <cstdio>

#include "apps/flags/command_line.hpp"
#include "apps/flags/help.hpp"

namespace ringtail {

int run_program(Program program, const Words& words,
                const std::function<Result<>(const Flags&)>& run) {
  Syntax& syntax = program.syntax;
  syntax.flags = syntax.flags + FlagTable{{"--list-options", "", "List the flags"},
                                          {"-V,--version", "", "Show the version"},
                                          {"-h,--help", "", "Show this help"}};
  const Result<> outcome = [&]() -> Result<> {
    RINGTAIL_LET(flags, parse_command_line(syntax, words));
    if (flags.has("--help")) {
      std::fputs(help_text(program.name, syntax).c_str(), stdout);
    } else if (flags.has("--version")) {
      std::puts(program.version.c_str());
    } else if (flags.has("--list-options")) {
      for (const std::string& name : flag_names(syntax)) {
        std::puts(name.c_str());
      }
    } else {
      return run(flags);
    }
    return std::fflush(stdout) == 0 ? Result<>() : fail_errno("cannot write to standard output");
  }();
  if (outcome) {
    return 0;
  }
  std::fprintf(stderr, "%s: %s\n", program.name.c_str(), outcome.error().message.c_str());
  return outcome.error().code == ErrorCode::usage ? 2 : 1;
}

}  // namespace ringtail
