#include "tests/e2e/compat/compat_fixture.hpp"

namespace ringtail::test {
namespace {

/// `flags` are those that linking with the tracer under test needs.
std::string script_prologue(const std::string& directory, const std::string& flags) {
  return "set -e; cd '" + directory + "'\n" +
         "SOURCES='" RINGTAIL_SOURCE_DIR "/tests/e2e/compat/programs'\n" +
         "export CC=\"gcc -I$SOURCES " + flags + "\" CXX=\"g++ -I$SOURCES " + flags + "\"\n";
}

}  // namespace

void CompatTest::build_for_lttng(const std::string& directory, const std::string& script) {
  const Finished built = run({"sh", "-c", script_prologue(directory, "") + script},
                             {"CPATH", "LIBRARY_PATH", "PKG_CONFIG_PATH"});
  ASSERT_EQ(built.status, 0) << built.out << built.err;
}

Finished CompatTest::plain_shell(const std::string& script) const {
  const std::string cli = "ringtail() { '" + product_program("ringtail") + "' \"$@\"; }\n";
  return run({"sh", "-c", script_prologue(path(""), RINGTAIL_SANITIZE_FLAG) + cli + script},
             environment({"LD_LIBRARY_PATH"}));
}

Finished CompatTest::shell(const std::string& script) const {
  return plain_shell("eval \"$(ringtail compat-env)\"\n" + script);
}

void CompatTest::build(const std::string& script) const {
  const Finished built = shell(script);
  ASSERT_EQ(built.status, 0) << built.out << built.err;
}

std::string CompatTest::record(const std::string& flags, const std::string& command) {
  const std::string name = "trace-" + std::to_string(++traces_);
  const Finished recorded =
      shell("ringtail record --no-context -o " + name + " " + flags + " -- " + command);
  EXPECT_EQ(recorded.status, 0) << recorded.err;
  return path(name);
}

Lines CompatTest::described_events(const std::string& trace) {
  Lines lines = event_lines(trace, {"--no-delta", "--fields=loglevel,emf"});
  for (std::string& line : lines) {
    line.erase(0, line.find("] ") + 2);
    const std::size_t cpu = line.find("{ cpu_id = ");
    line.erase(cpu, line.find('}', cpu) - cpu + 3);
  }
  return lines;
}

}  // namespace ringtail::test
