#include <algorithm>
#include <cctype>
#include <utility>

#include "apps/cli/manual/pages.hpp"
#include "apps/flags/help.hpp"
#include "protocol/wire/lines.hpp"

namespace ringtail::manual {
namespace {

std::string as_phrase(std::string sentence) {
  sentence.resize(sentence.size() - (sentence.ends_with('.') ? 1 : 0));
  sentence.at(0) = static_cast<char>(std::tolower(sentence.at(0)));
  return sentence;
}

std::string page_name(const std::string& program, const Syntax& command) {
  return command.name.empty() ? program : program + "-" + command.name;
}

Page begin_page(const std::string& program, const Syntax& command) {
  Page page(page_name(program, command), 1, as_phrase(command.summary));
  page.heading("SYNOPSIS");
  page.prose("`" + trimmed(program + " " + command.name) + "` " +
             trimmed("[FLAGS] " + command.operands));
  return page;
}

void add_flags_and_examples(Page& page, const std::string& program, const Syntax& command) {
  page.heading("OPTIONS");
  for (const Flag& flag : command.flags) {
    if (flag.refusal.empty()) {
      page.item(flag.form(), flag.help + ".");
    }
  }
  page.heading("EXAMPLES");
  Words examples = command.examples;
  for (std::string& example : examples) {
    example.insert(0, program + " ");
  }
  page.code(examples);
}

Page overview(const cli::FrontEnd& front_end) {
  const Syntax top = cli::top_level_of(front_end);
  Page page = begin_page(front_end.program, top);
  page.heading("COMMANDS");
  std::string job;
  for (const cli::Command& command : front_end.commands) {
    if (std::exchange(job, command.job) != command.job) {
      page.subheading(job);
    }
    page.item(page_name(front_end.program, command) + "(1)", command.summary + ".");
  }
  add_flags_and_examples(page, front_end.program, top);
  page.heading("VALUES");
  page.prose(cli::kValueRules);
  page.heading("EXIT STATUS");
  page.prose("0 for success, 1 for a failure, and 2 for a command line that is not understood.");
  page.heading("ENVIRONMENT");
  page.item("RINGTAIL_HOME",
            "Holds the sockets, state and default output, and isolates that daemon and its "
            "programs from any other. `LTTNG_HOME` stands in for it.");
  page.item("RINGTAILD_PATH", "The daemon to start on demand.");
  page.see_also({"ringtail(3)", "ringtail-ctl(3)", "ringtaild(8)", "ringtail-relayd(8)"});
  page.prose("The guides are in share/doc/ringtail of the installed tree.");
  return page;
}

}  // namespace

std::vector<Page> command_pages(const cli::FrontEnd& front_end) {
  std::vector pages{overview(front_end)};
  for (const cli::Command& command : front_end.commands) {
    Page& page = pages.emplace_back(begin_page(front_end.program, command));
    page.heading("DESCRIPTION");
    page.prose(command.summary + ".\n\n" + command.details);
    add_flags_and_examples(page, front_end.program, command);
    page.see_also({front_end.program + "(1)"});
  }
  return pages;
}

Page daemon_page(const std::string& name, const std::string& help) {
  const std::size_t details = help.find('\n', help.find("\nUsage: ") + 1);
  const std::size_t flags = help.find("\nFlags:\n");
  Page page(name, 8, as_phrase(help.substr(0, help.find('\n'))));
  page.heading("SYNOPSIS");
  page.prose("`" + name + "` [FLAGS]");
  page.heading("DESCRIPTION");
  page.prose(help.substr(details, flags - details));
  page.heading("OPTIONS");
  const Words lines = lines_of(help.substr(flags + 1));
  for (auto line = lines.begin() + 1; !line->empty();) {
    const std::string first = trimmed(*line);
    const std::size_t gap = std::min(first.find("  "), first.size());
    std::string meaning = first.substr(gap);
    while ((++line)->starts_with(std::string(kHelpColumn, ' '))) {
      meaning += " " + trimmed(*line);
    }
    page.item(first.substr(0, gap), trimmed(meaning) + ".");
  }
  page.see_also({"ringtail(1)"});
  return page;
}

}  // namespace ringtail::manual
