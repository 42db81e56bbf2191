#include "tests/support/tracing.hpp"

#include <csignal>
#include <nlohmann/json.hpp>

#include "apps/lib/client/connection.hpp"
#include "protocol/os/file.hpp"

namespace ringtail::test {
namespace {

Arguments joined_words(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// True of a zombie too, which a container's init may never reap.
bool process_is_over(pid_t pid) {
  const auto stat = read_file("/proc/" + std::to_string(pid) + "/stat");
  return !stat || stat->find(") Z ") != std::string::npos;
}

}  // namespace

std::string product_program(const std::string& name) { return RINGTAIL_BUILD_DIR "/bin/" + name; }

std::string test_program(const std::string& name) {
  return RINGTAIL_BUILD_DIR "/tests/bin/" + name;
}

Tracing::~Tracing() {
  try {
    if (daemon_) {
      stop_daemon();
    }
  } catch (const std::exception& error) {
    ADD_FAILURE() << "ringtaild: " << error.what();
  }
  if (const auto on_demand = daemon_pid(); on_demand && *on_demand != ::getpid()) {
    ::kill(*on_demand, SIGTERM);
    ::kill(*on_demand, SIGCONT);
    if (!eventually([&] { return process_is_over(*on_demand); })) {
      ::kill(*on_demand, SIGKILL);
      ADD_FAILURE() << "the daemon that was started on demand did not end on SIGTERM";
    }
  }
}

Environment Tracing::environment(const Environment& more) const {
  // The long wait before `main` keeps a program's first events on a loaded machine.
  return joined_words({"RINGTAIL_HOME=" + directory_.path(), "LTTNG_HOME", "RINGTAILD_PATH",
                       "RINGTAIL_REGISTER_TIMEOUT=30000"},
                      more);
}

void Tracing::start_daemon(const Arguments& flags, const Environment& more) {
  start_daemon_with(joined_words({product_program("ringtaild")}, flags), more);
}

void Tracing::start_daemon_with(const Arguments& command, const Environment& more) {
  if (daemon_) {
    throw std::logic_error("the daemon is already running");
  }
  daemon_.emplace(command, environment(more));
  bool answered = false;
  eventually([&] {
    auto connection = DaemonConnection::open(home());
    answered = connection && connection->call(request::Ping{});
    return answered || process_is_over(daemon_->pid());
  });
  if (!answered) {
    daemon_->signal(SIGKILL);
    const Finished finished = daemon_->wait();
    daemon_.reset();
    throw std::runtime_error("ringtaild did not start (status " + std::to_string(finished.status) +
                             "): " + finished.err);
  }
}

Finished Tracing::stop_daemon() {
  Process ending = std::move(daemon_.value());
  daemon_.reset();
  ending.signal(SIGTERM);
  ending.signal(SIGCONT);
  Finished finished = ending.wait();
  EXPECT_EQ(finished.status, 0) << "ringtaild said:\n" << finished.err;
  return finished;
}

void Tracing::kill_daemon() {
  daemon_.value().signal(SIGKILL);
  const Finished finished = daemon_->wait();
  daemon_.reset();
  EXPECT_EQ(finished.status, 128 + SIGKILL) << "ringtaild said:\n" << finished.err;
}

std::optional<pid_t> Tracing::daemon_pid() const {
  const auto connection = DaemonConnection::open(home());
  if (!connection || connection->daemon_pid() <= 0) {
    return std::nullopt;
  }
  return connection->daemon_pid();
}

Process Tracing::start_ringtail(const Arguments& arguments, const Environment& more) const {
  return Process(joined_words({product_program("ringtail")}, arguments), environment(more));
}

Finished Tracing::ringtail(const Arguments& arguments, const Environment& more) const {
  return start_ringtail(arguments, more).wait();
}

std::string Tracing::ok(const Arguments& arguments, const Environment& more) const {
  const Finished finished = ringtail(arguments, more);
  EXPECT_EQ(finished.status, 0) << testing::PrintToString(arguments) << "\n" << finished.err;
  return finished.out;
}

nlohmann::json Tracing::json(const Arguments& arguments) const {
  return nlohmann::json::parse(ok(joined_words({"--json"}, arguments)));
}

nlohmann::json Tracing::status(const std::string& session) const {
  return json(session.empty() ? Arguments{"status"} : Arguments{"status", session}).at("session");
}

Counts Tracing::counts(const std::string& session) const { return counts_in(status(session)); }

std::string Tracing::start_session(const std::string& name, const std::string& pattern,
                                   const Arguments& channel_flags) const {
  ok({"create", name, "--output", path(name)});
  if (!channel_flags.empty()) {
    ok(joined_words({"enable-channel", "--session", name, kDefaultChannel}, channel_flags));
  }
  ok({"enable-event", "--session", name, "--channel", kDefaultChannel, pattern});
  ok({"start", name});
  return path(name);
}

Process Tracing::start_program(Arguments command, const Environment& more) const {
  if (const std::string built = test_program(command.at(0)); ::access(built.c_str(), X_OK) == 0) {
    command[0] = built;
  }
  return Process(command, environment(more));
}

Finished Tracing::run_program(const Arguments& command, const Environment& more) const {
  return start_program(command, more).wait();
}

Counts counts_in(const nlohmann::json& owner) {
  const nlohmann::json& counts = owner.at("counts");
  const nlohmann::json& lost = counts.at("lost_by_cause");
  return {.recorded = counts.at("recorded"),
          .buffered = counts.at("buffered"),
          .bytes = counts.at("bytes"),
          .lost = {.full = lost.at("full"),
                   .too_large = lost.at("too_large"),
                   .overwritten = lost.at("overwritten"),
                   .output_failed = lost.at("output_failed"),
                   .no_ring = lost.at("no_ring")}};
}

}  // namespace ringtail::test
