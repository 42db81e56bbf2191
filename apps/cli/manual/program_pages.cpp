#include <algorithm>
#include <cctype>

#include "apps/cli/command_tables.hpp"
#include "apps/cli/manual/pages.hpp"
#include "protocol/wire/lines.hpp"

namespace ringtail::manual {
namespace {

std::string as_phrase(std::string sentence) {
  sentence.resize(sentence.size() - (sentence.ends_with('.') ? 1 : 0));
  sentence.at(0) = static_cast<char>(std::tolower(sentence.at(0)));
  return sentence;
}

std::string page_name(const std::string& program, const cli::Command& command) {
  return command.name.empty() ? program : program + "-" + command.name;
}

Page begin_page(const std::string& program, const cli::Command& command) {
  Page page(page_name(program, command), 1, as_phrase(command.summary));
  page.heading("SYNOPSIS");
  page.prose("`" + trimmed(program + " " + command.name) + "` " +
             trimmed("[FLAGS] " + command.operands));
  return page;
}

void add_flags_and_examples(Page& page, const std::string& program, const cli::Command& command) {
  page.heading("OPTIONS");
  for (const cli::Option& option : command.options) {
    if (option.refusal.empty()) {
      page.item(cli::option_form(option), option.help + ".");
    }
  }
  page.heading("EXAMPLES");
  cli::Words examples = command.examples;
  for (std::string& example : examples) {
    example.insert(0, program + " ");
  }
  page.code(examples);
}

Page overview(const cli::FrontEnd& front_end) {
  const cli::Command top = cli::top_level_of(front_end);
  Page page = begin_page(front_end.program, top);
  page.heading("COMMANDS");
  for (const cli::Command& command : front_end.commands) {
    page.item(page_name(front_end.program, command) + "(1)", command.summary + ".");
  }
  add_flags_and_examples(page, front_end.program, top);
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

/// "  -d,--daemonize   Return at once", whose text may go on in `lines` after `index`.
void add_flag_from_help(Page& page, const std::vector<std::string>& lines, std::size_t& index) {
  const std::string line = trimmed(lines[index]);
  // A long flag leaves only one space before its text, whose first word has a small letter.
  std::size_t gap = std::min(line.find("  "), line.size());
  for (std::size_t space = 0; (space = line.find(' ', space + 1)) < gap;) {
    const std::string word = line.substr(space + 1, line.find(' ', space + 1) - space - 1);
    if (word.size() > 1 && word[0] != '-' && word[1] >= 'a' && word != "Excludes:") {
      gap = space;
    }
  }
  std::string meaning = trimmed(line.substr(gap));
  while (index + 1 < lines.size() && lines[index + 1].starts_with("          ")) {
    meaning = trimmed(meaning.append(" ").append(trimmed(lines[++index])));
  }
  std::string term = line.substr(0, gap);
  if (const std::size_t note = term.find(" Excludes:"); note != std::string::npos) {
    meaning += "; excludes" + term.substr(term.find(':', note) + 1);
    term.resize(note);
  }
  if (const std::size_t comma = term.find(",-"); comma != std::string::npos) {
    term.insert(comma + 1, " ");
  }
  page.item(term, meaning + ".");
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
  const std::vector<std::string> lines = lines_of(help);
  Page page(name, 8, as_phrase(lines.at(0)));
  page.heading("SYNOPSIS");
  page.prose("`" + name + "` [FLAGS]");
  page.heading("OPTIONS");
  const auto is_flag = [&](std::size_t index) {
    return index < lines.size() && lines[index].starts_with("  ") &&
           trimmed(lines[index]).starts_with('-');
  };
  std::string notes;
  for (std::size_t index = 1; index < lines.size(); ++index) {
    const std::string& line = lines[index];
    if (is_flag(index)) {
      add_flag_from_help(page, lines, index);
    } else if (is_flag(index + 1) && line != "Options:" && line != "Flags:") {
      page.subheading(line.substr(0, line.rfind(':')));
    } else if (!is_flag(index + 1) && !line.starts_with("Usage:")) {
      notes += line + "\n";
    }
  }
  page.heading("NOTES");
  page.prose(notes);
  page.see_also({"ringtail(1)"});
  return page;
}

}  // namespace ringtail::manual
