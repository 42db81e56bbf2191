#pragma once

#include <gmock/gmock.h>

#include "tests/support/tracing.hpp"

namespace ringtail::test {

struct User {
  unsigned uid = 0;
  unsigned gid = 0;
  /// Supplementary, with commas.
  std::string groups;

  std::string home() const { return "/run/home/" + std::to_string(uid); }
};

inline constexpr unsigned kTracingGroup = 61000;
inline constexpr unsigned kProjectGroup = 61100;
inline const User kRoot;
/// Members, by a supplementary group and by the primary one, and a user who is none.
inline const User kAlice{61001, 61001, "61000,61100"};
inline const User kBob{61002, kTracingGroup, ""};
inline const User kCarol{61003, 61003, ""};

Arguments operator+(Arguments first, const Arguments& second);

/// Writes `folder`/`name`.lttng, with an active session that records to `output`.
std::string write_saved_session(const std::string& folder, const std::string& name,
                                const std::string& output);

/// A machine for several users, with no RINGTAIL_HOME: the test moves to mount and network
/// namespaces in which /run and /etc are its own. Skips the test where that is not allowed.
class Machine : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  /// The build's programs are in PATH.
  static Process start(const User& user, const Arguments& command, const Environment& more = {});

  /// Runs `ringtail` and expects it to succeed, or to fail with status 1. Gives the standard output
  /// of the one and the standard error of the other.
  static std::string ok(const User& user, const Arguments& arguments);
  static std::string refused(const User& user, const Arguments& arguments);

  /// Starts the daemon of `user`, and waits until it listens.
  static Process start_daemon_of(const User& user, const Arguments& flags = {});
  void start_daemon(const Arguments& flags = {}) { daemon_.emplace(start_daemon_of(kRoot, flags)); }

  /// Starts a relay on the usual ports, which stores in "relay" in the user's home.
  static Process start_relay(const User& user, const Arguments& flags = {});

  /// Creates and starts a session that records everything, to the path that it returns.
  static std::string start_session(const User& owner, const std::string& name,
                                   const Arguments& create_flags = {},
                                   const Arguments& channel_flags = {});

  /// Runs a program that records `events` events.
  static void emit(const User& user, int events);

  /// A registered `core_program lines`, run through `wrapper`; and one more event from it.
  static Process start_program(const User& user, const Arguments& wrapper = {});
  static void emit(Process& program);

  /// Expects that `directory` holds files, and that it and all below it are the user's.
  static void expect_owned(const std::string& directory, const User& user);

  static void make_directory(const std::string& path, unsigned uid, unsigned gid, mode_t mode);

  std::optional<Process> daemon_;

 private:
  std::vector<UniqueFd> first_namespaces_;
};

}  // namespace ringtail::test
