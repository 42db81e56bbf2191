// The manual pages and the shells' completion.

#include <fcntl.h>
#include <gmock/gmock.h>
#include <pty.h>

#include <filesystem>

#include "protocol/os/file.hpp"
#include "tests/support/tracing.hpp"

namespace ringtail::test {
namespace {

using testing::HasSubstr;

const std::string kPages = RINGTAIL_BUILD_DIR "/share/man";

std::string page_text(const std::string& section, const std::string& name) {
  const Finished shown = run({"man", "--warnings=w", "-M", kPages, section, name},
                             {"MANWIDTH=80", "MANPAGER=cat", "LC_ALL=C.UTF-8", "MANROFFSEQ="});
  EXPECT_EQ(shown.status, 0) << name;
  EXPECT_EQ(shown.err, "") << name;
  return shown.out;
}

void expect_flags_in(const std::string& page, const std::string& help) {
  for (std::size_t at = 0; (at = help.find("--", at)) != std::string::npos; at += 2) {
    const std::size_t end = help.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", at);
    EXPECT_THAT(page, HasSubstr(help.substr(at, end - at)));
  }
}

TEST(ManualPages, EveryCommandAndFlagIsThereAndManHasNoWarning) {
  const Tracing tracing;
  const std::string overview = page_text("1", "ringtail");
  for (const std::string& command : split_lines(tracing.ok({"--list-commands"}))) {
    EXPECT_THAT(overview, HasSubstr("ringtail-" + command + "(1)"));
    expect_flags_in(page_text("1", "ringtail-" + command), tracing.ok({"help", command}));
  }
  EXPECT_THAT(page_text("1", "ringtail-enable-event"),
              HasSubstr("ringtail enable-event 'shop:*' --exclude shop:poll"));
  for (const char* daemon : {"ringtaild", "ringtail-relayd"}) {
    expect_flags_in(page_text("8", daemon), run({product_program(daemon), "--help"}).out);
  }
}

TEST(ManualPages, TheLibrariesPagesHaveTheirWholeInterface) {
  const std::string tracer = page_text("3", "ringtail");
  EXPECT_THAT(tracer, HasSubstr("RINGTAIL_SPAN(provider, ...)"));
  EXPECT_THAT(tracer, HasSubstr("int ringtail_is_enabled(const char* name);"));
  EXPECT_THAT(tracer, testing::Not(HasSubstr("__VA_ARGS__")));
  const std::string control = page_text("3", "ringtail-ctl");
  EXPECT_THAT(control, HasSubstr("#define RINGTAIL_CTL_NEVER (-1)"));
  const Lines functions = split_lines(
      run({"nm", "-Dj", "--defined-only", RINGTAIL_BUILD_DIR "/lib/libringtail-ctl.so"}).out);
  EXPECT_FALSE(functions.empty());
  for (const std::string& function : functions) {
    EXPECT_THAT(control, HasSubstr(function + "("));
  }
}

/// An interactive shell on a terminal of its own.
class Shell {
 public:
  Shell(const Tracing& tracing, const std::string& name) : shown_(tracing.path("shown")) {
    int screen = -1;
    int terminal = -1;
    EXPECT_EQ(::openpty(&screen, &terminal, nullptr, nullptr, nullptr), 0);
    screen_.reset(screen);
    terminal_.reset(terminal);
    ::fcntl(screen, F_SETFL, O_NONBLOCK);
    const std::string scripts = RINGTAIL_SOURCE_DIR "/packaging/completion";
    const std::string setup =
        name == "bash"
            ? ". /usr/share/bash-completion/bash_completion; . " + scripts + "/ringtail.sh"
            : "bindkey -e; fpath=(" + scripts + " $fpath); autoload compinit; compinit -uD";
    EXPECT_TRUE(replace_file(tracing.path("setup"), setup + R"(
        cd; show() { printf '%s|' "$@" > draft; mv draft shown; }; show ready)"));
    process_.emplace(tracing.start_program(
        {"sh", "-c",
         "exec setsid -w sh -c 'exec setpriv --pdeathsig KILL $1 -i <>$0 >&0 2>&0' \"$@\"", "sh",
         ::ttyname(terminal), name == "bash" ? "bash --norc" : "zsh -f"},
        {"HOME=" + tracing.path(""), "PATH=" + product_program("") + ":/usr/bin:/bin", "TERM=dumb",
         "INPUTRC=/dev/null"}));
    EXPECT_EQ(type(". ~/setup\n"), "ready|");
  }

  /// The words of the line once a tab has been typed after `start`, each followed by a bar.
  std::string complete(const std::string& start) { return type(start + "\t\001show \n"); }

 private:
  std::string type(const std::string& keys) {
    std::filesystem::remove(shown_);
    EXPECT_EQ(::write(screen_.get(), keys.data(), keys.size()), std::ssize(keys));
    std::string screen;
    EXPECT_TRUE(eventually([&] {
      for (char byte = 0; ::read(screen_.get(), &byte, 1) == 1;) {
        screen += byte;
      }
      return std::filesystem::exists(shown_);
    })) << screen;
    return read_file(shown_).value_or("");
  }

  std::string shown_;
  UniqueFd screen_;
  UniqueFd terminal_;
  std::optional<Process> process_;
};

class Completion : public Tracing, public testing::TestWithParam<const char*> {};

TEST_P(Completion, TabCompletesCommandsFlagsValuesAndNames) {
  Shell shell(*this, GetParam());
  EXPECT_EQ(shell.complete("ringtail start ni"), "ringtail|start|ni|");
  EXPECT_FALSE(daemon_pid());
  start_daemon();
  ok({"create", "odd $(name)", "--no-output"});
  ok({"create", "nightly", "--no-output"});
  ok({"enable-event", "shop:order", "-c", "bulk"});
  ok({"save", "nightly"});
  std::filesystem::create_directory(path("folder"));
  for (const auto& [typed, words] : std::initializer_list<std::pair<std::string, std::string>>{
           {"enable-ev", "enable-event"},
           {"-q help dest", "-q|help|destroy"},
           {"create --no-o", "create|--no-output"},
           {"create --clock mon", "create|--clock|monotonic"},
           {"create ni", "create|ni"},
           {"start ni", "start|nightly"},
           {"destroy od", "destroy|odd $(name)"},
           {"load ni", "load|nightly"},
           {"enable-event --session=ni", "enable-event|--session=nightly"},
           {"enable-event -c b", "enable-event|-c|bulk"},
           {"disable-event a,shop:o", "disable-event|a,shop:order"},
           {"add-context -t perf:thread:task", "add-context|-t|perf:thread:task-clock"},
           {"track --vuid roo", "track|--vuid|root"},
           {"snapshot add", "snapshot|add-output"},
           {"regenerate st", "regenerate|statedump"},
           {"load --input-path=setu", "load|--input-path=setup"},
           {"record --event=a:b -- ringtail vers", "record|--event=a:b|--|ringtail|version"},
       }) {
    EXPECT_EQ(shell.complete("ringtail " + typed), "ringtail|" + words + "|");
  }
  EXPECT_THAT(shell.complete("ringtail view fol"), testing::StartsWith("ringtail|view|folder"));
}

INSTANTIATE_TEST_SUITE_P(Shells, Completion, testing::Values("bash", "zsh"),
                         [](const auto& shell) { return shell.param; });

}  // namespace
}  // namespace ringtail::test
