#include "tests/e2e/service/machine.hpp"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>

#include "apps/lib/client/connection.hpp"
#include "protocol/os/file.hpp"

namespace ringtail::test {

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string write_saved_session(const std::string& folder, const std::string& name,
                                const std::string& output) {
  std::string file = folder + "/" + name + ".lttng";
  EXPECT_TRUE(make_directories(folder));
  EXPECT_TRUE(replace_file(file, "<sessions><session><name>" + name + R"(</name>
      <domains><domain><type>UST</type><buffer_type>PER_UID</buffer_type>
        <channels><channel><name>all</name><events>
          <event><name>core:*</name><enabled>true</enabled><type>TRACEPOINT</type></event>
        </events></channel></channels>
      </domain></domains>
      <started>true</started>
      <output><consumer_output><enabled>true</enabled>
        <destination><path>)" + output +
                                     R"(</path></destination>
      </consumer_output></output></session></sessions>)"));
  return file;
}

void Machine::SetUp() {
  if (::geteuid() != 0) {
    GTEST_SKIP() << "only root can run programs as several users";
  }
  const std::string library_cache = read_file("/etc/ld.so.cache").value_or("");
  UniqueFd mounts = open_file("/proc/self/ns/mnt", O_RDONLY).value();
  UniqueFd network = open_file("/proc/self/ns/net", O_RDONLY).value();
  if (::unshare(CLONE_NEWNS | CLONE_NEWNET) != 0) {
    GTEST_SKIP() << fail_errno("cannot make namespaces").error.message;
  }
  first_namespaces_.push_back(std::move(mounts));
  first_namespaces_.push_back(std::move(network));
  if (::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
      ::mount("none", "/run", "tmpfs", 0, "mode=755") != 0 ||
      ::mount("none", "/etc", "tmpfs", 0, "mode=755") != 0) {
    GTEST_SKIP() << fail_errno("cannot mount").error.message;
  }
  ASSERT_TRUE(replace_file("/etc/ld.so.cache", library_cache, 0644));
  ASSERT_TRUE(replace_file("/etc/group", "tracing:x:61000:\nproject:x:61100:\n", 0644));
  // The way to the build may lead through a private directory.
  make_directory("/run/build", 0, 0, 0755);
  ASSERT_EQ(::mount(RINGTAIL_BUILD_DIR, "/run/build", nullptr, MS_BIND, nullptr), 0);
  make_directory("/run/home", 0, 0, 0755);
  if (::chown("/run/home", kCarol.uid, kProjectGroup) != 0 || ::chown("/run/home", 0, 0) != 0) {
    GTEST_SKIP() << "this user namespace has no other users";
  }
  for (const User& user : {kRoot, kAlice, kBob, kCarol}) {
    make_directory(user.home(), user.uid, user.gid, 0700);
  }
}

void Machine::TearDown() {
  if (daemon_) {
    daemon_->signal(SIGTERM);
    const Finished finished = daemon_->wait();
    EXPECT_EQ(finished.status, 0) << finished.err;
  }
  for (const UniqueFd& first : first_namespaces_) {
    EXPECT_EQ(::setns(first.get(), 0), 0);
  }
}

Process Machine::start(const User& user, const Arguments& command, const Environment& more) {
  const Arguments identity{
      "setpriv", "--reuid=" + std::to_string(user.uid), "--regid=" + std::to_string(user.gid),
      user.groups.empty() ? "--clear-groups" : "--groups=" + user.groups, "--pdeathsig=keep"};
  const Environment usual{"HOME=" + user.home(),
                          "PATH=/run/build/bin:/run/build/tests/bin:/usr/bin:/bin",
                          "LD_LIBRARY_PATH=/run/build/lib",
                          "RINGTAIL_HOME",
                          "LTTNG_HOME",
                          "RINGTAILD_PATH",
                          "RINGTAIL_REGISTER_TIMEOUT=30000"};
  return Process(identity + command, usual + more);
}

std::string Machine::ok(const User& user, const Arguments& arguments) {
  const Finished finished = start(user, Arguments{"ringtail", "--no-sessiond"} + arguments).wait();
  EXPECT_EQ(finished.status, 0) << testing::PrintToString(arguments) << "\n" << finished.err;
  return finished.out;
}

std::string Machine::refused(const User& user, const Arguments& arguments) {
  const Finished finished = start(user, Arguments{"ringtail", "--no-sessiond"} + arguments).wait();
  EXPECT_EQ(finished.status, 1) << testing::PrintToString(arguments) << "\n" << finished.out;
  return finished.err;
}

Process Machine::start_daemon_of(const User& user, const Arguments& flags) {
  Process daemon = start(user, Arguments{"ringtaild"} + flags);
  const Home home = user.uid == 0 ? Home{"/run/ringtail"} : Home::below(user.home());
  EXPECT_TRUE(eventually([&] {
    auto connection = DaemonConnection::open(home);
    return connection && connection->call(request::Ping{});
  }));
  return daemon;
}

Process Machine::start_relay(const User& user, const Arguments& flags) {
  const UniqueFd socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ifreq loopback{.ifr_ifrn = {"lo"}};
  loopback.ifr_flags = IFF_UP;
  EXPECT_EQ(::ioctl(socket.get(), SIOCSIFFLAGS, &loopback), 0);
  Process relay = start(user, Arguments{"ringtail-relayd", "-o", user.home() + "/relay"} + flags);
  EXPECT_THAT(relay.read_line().value_or(""), testing::HasSubstr("Listening")) << relay.wait().err;
  return relay;
}

std::string Machine::start_session(const User& owner, const std::string& name,
                                   const Arguments& create_flags, const Arguments& channel_flags) {
  std::string trace = owner.home() + "/" + name;
  ok(owner, Arguments{"create", name, "--output", trace} + create_flags);
  ok(owner,
     Arguments{"enable-channel", "small", "--subbuf-size=64k", "--num-subbuf=4"} + channel_flags);
  ok(owner, {"enable-event", "--channel", "small", "core:*"});
  ok(owner, {"start"});
  return trace;
}

void Machine::emit(const User& user, int events) {
  EXPECT_EQ(start(user, {"core_program", "flood", "0", "1", std::to_string(events)}).wait().status,
            0);
}

Process Machine::start_program(const User& user, const Arguments& wrapper) {
  Process program = start(user, wrapper + Arguments{"core_program", "lines"});
  EXPECT_EQ(program.read_line(), "0") << program.wait().err;
  return program;
}

void Machine::emit(Process& program) {
  program.write_line("word");
  EXPECT_EQ(program.read_line(), "0");
}

void Machine::expect_owned(const std::string& directory, const User& user) {
  std::vector<std::string> paths{directory};
  bool has_file = false;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
    paths.push_back(entry.path());
    has_file |= entry.is_regular_file();
  }
  EXPECT_TRUE(has_file) << directory;
  for (const std::string& path : paths) {
    struct stat facts{};
    ASSERT_EQ(::lstat(path.c_str(), &facts), 0);
    EXPECT_EQ(std::pair(facts.st_uid, facts.st_gid), std::pair(user.uid, user.gid)) << path;
    EXPECT_EQ(facts.st_mode & S_IRWXO, 0U) << path;
  }
}

void Machine::make_directory(const std::string& path, unsigned uid, unsigned gid, mode_t mode) {
  ASSERT_TRUE(make_directories(path, 0755));
  ASSERT_EQ(::chown(path.c_str(), uid, gid), 0);
  ASSERT_EQ(::chmod(path.c_str(), mode), 0);
}

}  // namespace ringtail::test
