#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <set>

#include "protocol/base/file.hpp"
#include "tests/support/tracing.hpp"

namespace ringtail::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string output_of(const Arguments& command, const Environment& environment = {}) {
  const Finished finished = run(command, environment);
  EXPECT_EQ(finished.status, 0) << command.front() << ": " << finished.out << finished.err;
  return finished.out;
}

/// The files and links below a folder.
std::set<std::string> files_below(const std::string& folder) {
  std::set<std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_symlink() || !entry.is_directory()) {
      files.insert(entry.path().string().substr(folder.size()));
    }
  }
  return files;
}

/// The file of each package, by its name.
std::map<std::string, std::string> build_packages(const std::string& folder) {
  output_of({"cpack", "--config", std::string(RINGTAIL_BUILD_DIR) + "/CPackConfig.cmake", "-B",
             folder, "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none"});
  std::map<std::string, std::string> packages;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (const std::string name = entry.path().filename(); name.ends_with(".deb")) {
      packages[name.substr(0, name.find('_'))] = entry.path();
    }
  }
  return packages;
}

void expect_dependencies(const std::map<std::string, std::string>& packages) {
  const auto depends = [&](const char* name) {
    return output_of({"dpkg-deb", "--field", packages.at(name), "Depends"});
  };
  EXPECT_THAT(depends("libringtail0"), HasSubstr("liburcu"));
  EXPECT_THAT(depends("libringtail0"), Not(HasSubstr("libstdc++")));
  EXPECT_THAT(depends("ringtail"), HasSubstr("libcaf-core"));
  EXPECT_THAT(depends("ringtail"), HasSubstr("libringtail0 (= "));
  EXPECT_THAT(depends("libringtail-dev"), HasSubstr("libringtail-ctl0 (= "));
  EXPECT_THAT(output_of({"dpkg-deb", "--info", packages.at("libringtail0"), "triggers"}),
              HasSubstr("ldconfig"));
}

TEST(Packages, UnpackedOutsideTheCheckoutTheyRecordAProgram) {
  const Tracing tracing;
  const std::map<std::string, std::string> packages = build_packages(tracing.path("packages"));
  expect_dependencies(packages);
  const std::string root = tracing.path("root");
  std::set<std::string> claimed;
  for (const auto& [name, file] : packages) {
    for (const std::string& path : split_lines(output_of({"dpkg-deb", "--vextract", file, root}))) {
      EXPECT_TRUE(path.ends_with('/') || claimed.insert(path).second)
          << "two packages have " << path;
    }
  }

  const std::set<std::string> files = files_below(root);
  output_of({"cmake", "--install", RINGTAIL_BUILD_DIR, "--prefix", tracing.path("plain/usr")});
  for (const std::string& file : files_below(tracing.path("plain"))) {
    EXPECT_TRUE(files.contains(file) || file.ends_with("site-functions/_ringtail")) << file;
  }
  for (const std::string& file : files) {
    EXPECT_THAT(file, HasSubstr("ingtail")) << "another package may have this path";
  }
  EXPECT_THAT(files, testing::IsSupersetOf({"/usr/lib/systemd/system/ringtaild.service",
                                            "/usr/lib/sysusers.d/ringtail.conf",
                                            "/usr/share/bash-completion/completions/ringtail",
                                            "/usr/share/zsh/vendor-completions/_ringtail",
                                            "/usr/share/man/man1/ringtail-record.1"}));

  ASSERT_TRUE(replace_file(tracing.path("hello.c"), R"(#include <ringtail/ringtail.h>
      int main(void) { for (int i = 0; i < 2; ++i) RINGTAIL_EVENT(hello, world, (i, i)); })"));
  const std::string libraries = output_of(
      {"sh", "-ec",
       "cd \"$RINGTAIL_HOME\"; cc hello.c -o hello $(pkg-config --cflags --libs ringtail); "
       "ringtail record --no-context -o trace -- ./hello; ldd hello"},
      tracing.environment({"RINGTAILD_PATH", "PATH=" + root + "/usr/bin:/usr/bin:/bin",
                           "PKG_CONFIG_PATH=" + root + "/usr/lib/pkgconfig"}));
  EXPECT_THAT(bare_events(tracing.path("trace")),
              testing::ElementsAre("hello:world: { i = 0 }", "hello:world: { i = 1 }"));
  EXPECT_THAT(libraries, HasSubstr("libringtail.so.0 => " + root));
  EXPECT_EQ(std::filesystem::read_symlink("/proc/" + std::to_string(tracing.daemon_pid().value()) +
                                          "/exe"),
            root + "/usr/bin/ringtaild");
}

}  // namespace
}  // namespace ringtail::test
