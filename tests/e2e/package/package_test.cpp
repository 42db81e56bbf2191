#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <set>

#include "protocol/os/file.hpp"
#include "tests/e2e/package/private_machine.hpp"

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

/// Installs the packages in `machine`'s home as the manual says, and purges them again.
void expect_apt_to_take_them(const Tracing& machine, const std::string& names) {
  ASSERT_TRUE(replace_file(machine.path("dev"), "#!/bin/sh\ntest $1 = package\n", 0755));
  // With no lists and no hooks, apt is quick and knows only these packages and what is installed.
  const std::string printed = run_on_private_machine(
      machine,
      "mount -t tmpfs none /var/lib/apt; mount -t tmpfs none /etc/apt\n"
      "mkdir /etc/apt/{apt.conf,preferences}.d; rm -f /var/lib/man-db/auto-update\n"
      "echo 'APT::Get::Assume-Yes true;' >/etc/apt/apt.conf\n"
      "sed -i /^tracing:/d /etc/group /etc/gshadow\n" +
          code_block("docs/installing.md", "apt install") +
          "ringtail version; systemctl enable ringtaild ringtail-relayd\n"
          "dpkg --purge " +
          names +
          "\n"
          "echo left: $(find /etc/systemd /usr/{bin,lib,include,share/doc} -maxdepth 3 -name "
          "'*ringtail*')\n"
          "getent group tracing");
  EXPECT_THAT(printed, HasSubstr("\nleft:\ntracing:x:"));
}

TEST(Packages, RecordAProgramWhereverTheyAreUnpackedAndInstallWithApt) {
  const Tracing tracing;
  const std::map<std::string, std::string> packages =
      build_packages(tracing.path("build/release/packages"));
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

  if (const std::string reason = why_no_private_machine(tracing); !reason.empty()) {
    GTEST_SKIP() << "apt was not tried: " << reason;
  }
  std::string names;
  for (const auto& [name, file] : packages) {
    names += " " + name;
  }
  expect_apt_to_take_them(tracing, names);
}

}  // namespace
}  // namespace ringtail::test
