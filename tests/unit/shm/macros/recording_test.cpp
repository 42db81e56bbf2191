// The same programs and the manual's examples, through `ringtail record` and babeltrace2.

#include <gmock/gmock.h>

#include <regex>
#include "protocol/os/file.hpp"
#include "tests/support/manual.hpp"
#include "tests/unit/shm/macros/expected_events.hpp"

namespace ringtail::test {
namespace {

class MacroRecording : public TracingTest {
 protected:
  void expect_read_back(const std::string& source, const std::string& compiler, int status = 0) {
    const std::string trace = path("trace-" + std::to_string(++traces_));
    const std::string library = RINGTAIL_TRACER_DIR;
    const Finished compiled = compile_strictly(
        compiler + " " RINGTAIL_SANITIZE_FLAG,
        {source, "-o", path("app"), "-L" + library, "-lringtail", "-Wl,-rpath," + library});
    ASSERT_EQ(compiled.status, 0) << compiled.err;
    const Finished recorded = ringtail({"record", "--no-context", "-o", trace, "--", path("app")});
    ASSERT_EQ(recorded.status, status) << recorded.err;

    std::string events;
    // "[time] TRACE_INFO (6) name: { cpu_id = 0 }, payload" becomes "name (6): payload".
    for (const std::string& line : event_lines(trace, {"--no-delta", "--fields=loglevel"})) {
      const std::size_t level = line.find(" (");
      const std::size_t name = line.find(") ") + 2;
      const std::size_t cpu = line.find(": { cpu_id");
      if (line.compare(name, 9, "lttng_ust") != 0) {
        events += line.substr(name, cpu - name) + line.substr(level, name - 1 - level) + ":" +
                  line.substr(line.find("},", cpu) + 2) + "\n";
      }
    }
    // The sources give every span the duration that the mock tracer does.
    events = std::regex_replace(events, std::regex("duration_ns = [0-9]+"), "duration_ns = 1500");
    EXPECT_EQ(events, expected_events(source)) << source;
  }

 private:
  int traces_ = 0;
};

TEST_F(MacroRecording, EveryTypeReadsBackFromC) {
  expect_read_back(macro_program("fields.c"), "gcc -std=c11 -O2", kSideEffectsInFields);
  expect_read_back(macro_program("c_only.c"), "gcc -std=c11");
}

TEST_F(MacroRecording, EveryTypeReadsBackFromCxx) {
  expect_read_back(macro_program("fields.c"), "g++ -std=c++17 -O2", kSideEffectsInFields);
  expect_read_back(macro_program("cxx_only.cpp"), "g++ -std=c++20");
}

TEST_F(MacroRecording, FieldsFromOneBufferKeepTheirOwnValues) {
  expect_read_back(macro_program("reused.c"), "gcc -std=c11");
  const std::string library = RINGTAIL_TRACER_DIR;
  const Finished compiled =
      compile_strictly("g++ -std=c++17 -O1 " RINGTAIL_SANITIZE_FLAG,
                       {macro_program("reused_more.cpp"), "-o", path("app"), "-L" + library,
                        "-lringtail", "-Wl,-rpath," + library});
  ASSERT_EQ(compiled.status, 0) << compiled.err;
  const Finished checked = run_program({path("app")});
  EXPECT_EQ(checked.status, 0) << checked.out << checked.err;
}

TEST_F(MacroRecording, TheManualsExamplesRecordWhatTheySay) {
  const auto check = [&](const std::string& name, const std::string& program) {
    ASSERT_TRUE(replace_file(path(name), program));
    expect_read_back(path(name), name.ends_with(".c") ? "gcc" : "g++");
  };
  check("shop.c", code_block("docs/instrumenting.md", "RINGTAIL_SPAN"));
  check("requests.c", code_block("docs/instrumenting.md", "RINGTAIL_WORK_FOR"));
  check("web.c", code_block("docs/instrumenting.md", "RINGTAIL_LABELS"));
  check("robot.cpp", code_block("docs/instrumenting.md", "std::vector"));
}

}  // namespace
}  // namespace ringtail::test
