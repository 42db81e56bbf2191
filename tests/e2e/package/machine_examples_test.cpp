// The manual's examples that need a machine of their own.

#include <gmock/gmock.h>

#include "protocol/os/file.hpp"
#include "tests/e2e/package/private_machine.hpp"
#include "tests/e2e/package/shop.hpp"

namespace ringtail::test {
namespace {

class MachineExamples : public testing::Test, public Tracing {
 protected:
  void SetUp() override {
    if (const std::string reason = why_no_private_machine(*this); !reason.empty()) {
      GTEST_SKIP() << reason;
    }
  }

  /// Installs Ringtail as the README says and builds `./app`, before `script`.
  std::string follow_installed(const std::string& script) {
    EXPECT_TRUE(replace_file(path("app.c"), kShop));
    // Other tests are using the build, so it only says what it would do.
    return run_on_private_machine(
        *this, "mkdir build; ln -s '" RINGTAIL_BUILD_DIR
               "' build/release\n"
               "cmake() { if [ $1 = --build ]; then command cmake \"$@\" -- -n; "
               "else command cmake \"$@\" --prefix /usr/local; fi >/dev/null; }\n" +
                   code_block("README.md", "cmake --install") + kBuildApp + script);
  }
};

TEST_F(MachineExamples, OfStreamingReachAViewerAndTheRelay) {
  follow_installed(R"sh(
      babeltrace2() {
        stdbuf -oL babeltrace2 "$@" >seen &
        until [ -s seen ]; do kill -0 $!; ./app; sleep 0.1; done
        ringtail destroy
      }
      )sh" + code_block("docs/streaming.md", "lttng-live"));
  EXPECT_THAT(read_file(path("seen")).value_or(""), testing::HasSubstr("box shop:"));
  EXPECT_GE(event_count(path("traces/box")), 3U);
}

TEST_F(MachineExamples, OfTlsMakeCertificatesThatBothEndsTake) {
  follow_installed("echo 127.0.0.1 base >/run/hosts; mount --bind /run/hosts /etc/hosts\n" +
                   code_block("docs/streaming.md", "openssl") +
                   code_block("docs/streaming.md", "--tls-cert") +
                   "ringtail enable-event -a; ringtail start; ./app; ringtail destroy");
  EXPECT_EQ(event_count(path("ringtail-traces/box")), 3U);
}

TEST_F(MachineExamples, OfTheServiceServeAMemberAContainerAndASavedSession) {
  // No init system runs here, and no container engine.
  const std::string stand_ins = R"sh(
      systemctl() { command systemctl ${@/--now}; ringtaild --daemonize; }
      podman() {
        IFS=: read -r from to options <<<"$3"
        mkdir volume
        unshare --mount --net --pid --fork sh -ec "mount --bind $from volume
            mount -t tmpfs none /run; mount --mkdir --bind -o $options volume $to; ./app"
      }
      )sh";
  const std::string printed = follow_installed(
      stand_ins + "useradd --no-log-init --home-dir /run/alice --create-home alice\n" +
      code_block("docs/service.md", "usermod") +
      "test -L /etc/systemd/system/sockets.target.wants/ringtaild.socket\n"
      "runuser alice -c 'cd; ringtail create hers; ringtail enable-event -a; ringtail start'\n"
      "ringtail create nightly -o nightly; ringtail enable-event -a; ringtail start\n" +
      code_block("docs/service.md", "podman") + code_block("docs/service.md", "ringtail save") +
      "runuser alice -c 'ringtail view hers' >hers\n"
      "ringtail destroy --all; mv nightly first\n"
      // As after a reboot.
      "unshare --mount sh -ec 'mount -t tmpfs none /run; ringtaild --daemonize; ./app\n"
      "    ringtail destroy nightly'");
  EXPECT_EQ(split_lines(read_file(path("hers")).value_or("")).size(), 3U) << printed;
  EXPECT_EQ(event_count(path("first")), 3U);
  EXPECT_EQ(event_count(path("nightly")), 3U);
}

}  // namespace
}  // namespace ringtail::test
