#include "tests/e2e/core/line_program.hpp"

namespace ringtail::test {
namespace {

using ApplicationContexts = TracingTest;

std::string event_with(const std::string& name, const std::string& type, int tag,
                       const std::string& value, std::size_t length) {
  const std::string field = "_app_core_" + name;
  return "core:line: { " + field + "_tag = ( \"_" + type +
         "\" : container = " + std::to_string(tag) + " ), " + field + " = { " + value +
         " }, length = " + std::to_string(length) + " }";
}

TEST_F(ApplicationContexts, ComeAndGoWhileTracing) {
  const std::string trace = start_session("app");
  ok({"add-context", "-t", "$app.core:line"});
  LineProgram program(*this);
  const std::string long_word(2000, 'w');
  for (const std::string& word : Lines{"a", "add", long_word, "remove"}) {
    program.say(word);
  }
  ok({"stop"});
  EXPECT_EQ(bare_events(trace), (Lines{event_with("line", "none", 0, "{ }", 1),
                                       event_with("line", "string", 4, "\"add\"", 3),
                                       event_with("line", "string", 4, '"' + long_word + '"', 2000),
                                       event_with("line", "none", 0, "{ }", 6)}));
  EXPECT_EQ(split_lines(ok({"view", trace})), event_lines(trace));
}

TEST_F(ApplicationContexts, KeepTheirTypes) {
  for (const std::string name : {"signed", "unsigned", "float"}) {
    start_session(name);
    ok({"add-context", "-t", "$app.core:" + name});
  }
  LineProgram(*this).say("add");
  ok({"destroy", "--all"});
  EXPECT_EQ(bare_events(path("signed")), Lines{event_with("signed", "int64", 1, "-5", 3)});
  EXPECT_EQ(bare_events(path("unsigned")),
            Lines{event_with("unsigned", "uint64", 2, "18446744073709551615", 3)});
  EXPECT_EQ(bare_events(path("float")), Lines{event_with("float", "double", 3, "2.5", 3)});
}

TEST_F(ApplicationContexts, AreReadByFiltersWithoutBeingAdded) {
  ok({"create", "app", "-o", path("app")});
  ok({"enable-event", "core:line", "--filter",
      "$app.core:line == \"keep*\" && $app.core:signed < 0"});
  ok({"start"});
  LineProgram program(*this);
  for (const char* word : {"keep", "add", "keep-this", "drop", "remove", "keep"}) {
    program.say(word);
  }
  ok({"stop"});
  EXPECT_EQ(bare_events(path("app")), Lines{"core:line: { length = 9 }"});
}

}  // namespace
}  // namespace ringtail::test
