// The manual's own text, run against an installed tree.

#include <gmock/gmock.h>

#include "protocol/base/file.hpp"
#include "tests/support/tracing.hpp"

namespace ringtail::test {
namespace {

constexpr const char* kShop = R"(#include <ringtail/ringtail.h>
int main(void) {
  RINGTAIL_EVENT(shop, order, (item, "teapot"), (price, 120.5));
  RINGTAIL_EVENT_AT(RINGTAIL_ERR, shop, failure, (code, 7));
}
)";

/// The lines of a page's blocks in `language`. Of a console's, only the commands.
std::string blocks_of(const std::string& page, const std::string& language) {
  std::string text;
  bool inside = false;
  for (const std::string& line : split_lines(read_file(RINGTAIL_SOURCE_DIR "/" + page).value())) {
    if (inside && line != "```" && (language != "console" || line.starts_with("$ "))) {
      text += line.substr(language == "console" ? 2 : 0) + "\n";
    }
    inside = line == "```" + language || (inside && line != "```");
  }
  return text;
}

class Examples : public TracingTest {
 protected:
  /// Runs `script` beside `app.c`, and returns what it prints.
  std::string follow(const std::string& program, const std::string& script) {
    const std::string prefix = path("prefix");
    EXPECT_EQ(run({"cmake", "--install", RINGTAIL_BUILD_DIR, "--prefix", prefix}).status, 0);
    EXPECT_TRUE(replace_file(path("app.c"), program));
    const Finished finished = run_program(
        {"bash", "-e", "-o", "pipefail", "-c", "cd \"$RINGTAIL_HOME\"\n" + script},
        {"PATH=" + prefix + "/bin:/usr/bin:/bin", "PKG_CONFIG_PATH=" + prefix + "/lib/pkgconfig"});
    EXPECT_EQ(finished.status, 0) << finished.err;
    return finished.out;
  }

  std::string follow_with_shop(const std::string& script) {
    return follow(kShop, "cc app.c -o app $(pkg-config --cflags --libs ringtail)\n" + script);
  }
};

TEST_F(Examples, OfTheReadmeGiveItsEvent) {
  EXPECT_THAT(follow(blocks_of("README.md", "c"), blocks_of("README.md", "console")),
              testing::EndsWith(R"(procname = "app" }, { id = 7, item = "teapot", price = 9.5 })"
                                "\n"));
}

TEST_F(Examples, OfFiltersSelectWhatTheySay) {
  follow_with_shop("ringtail create -o trace; ringtail start\n" +
                   blocks_of("docs/filters.md", "sh"));
  ok({"destroy"});
  EXPECT_THAT(
      bare_events(path("trace")),
      testing::ElementsAre(testing::StartsWith("shop:order"), testing::StartsWith("shop:failure")));
}

TEST_F(Examples, OfReadingWriteTheirFiles) {
  follow_with_shop(
      "ringtail record -o traces ./app; ringtail record -o other-host ./app\n"
      "ringtail create web; ringtail enable-event -a; ringtail add-context -t vtid\n"
      "ringtail start; ./app\n"
      // `tail` runs until its output is closed.
      "ringtail() { if [ $1 = tail ]; then command ringtail \"$@\" | true; "
      "else command ringtail \"$@\"; fi; }\n" +
      blocks_of("docs/reading.md", "sh"));
  EXPECT_THAT(run({"zcat", path("orders.csv.gz")}).out, testing::HasSubstr("teapot"));
  EXPECT_THAT(read_file(path("report.html")).value_or(""), testing::HasSubstr("shop:order"));
  EXPECT_THAT(read_file(path("app.pftrace")).value_or(""), testing::HasSubstr("shop:order"));
}

TEST_F(Examples, OfTriggersEndInANotification) {
  const std::string printed = follow_with_shop(
      "while :; do ./app; sleep 0.05; done >/dev/null 2>&1 & trap \"kill $!\" EXIT\n" +
      blocks_of("docs/triggers.md", "sh"));
  EXPECT_THAT(split_lines(printed).back(), testing::HasSubstr("code = 7"));
}

}  // namespace
}  // namespace ringtail::test
