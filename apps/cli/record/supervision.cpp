#include "apps/cli/record/supervision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "apps/cli/replies/status_text.hpp"

namespace ringtail::cli {
namespace {

/// Names the instrumented descendants that are cut off from both the daemon and the door, which
/// takes another network namespace.
class UnreachableSearch {
 public:
  void look(Invocation& call, const std::vector<Descendant>& running) {
    std::set<pid_t> seen_once;
    std::optional<Result<ProgramList>> known;
    for (const Descendant& one : running) {
      if (checked_.contains(one.pid) || !is_instrumented_in_other_network(one)) {
        continue;
      }
      // It may be about to register, so it is checked only when seen again.
      if (!seen_once_.contains(one.pid)) {
        seen_once.insert(one.pid);
        continue;
      }
      checked_.insert(one.pid);
      if (!known) {
        known = call.ask(request::ListPrograms{});
      }
      if (*known && std::ranges::count((*known)->programs, one.pid, &ProgramEvents::pid) == 0) {
        call.console.warn(fmt::format(
            "{} is not recorded: it is in another network namespace, and has neither the daemon's "
            "home nor descriptor {}",
            process_label(one.name, one.pid), app::kInheritedDoor));
      }
    }
    seen_once_ = std::move(seen_once);
  }

 private:
  static bool is_instrumented_in_other_network(const Descendant& one) {
    std::error_code error;
    const auto network = std::filesystem::read_symlink(one.directory + "/ns/net", error);
    return !error && network != std::filesystem::read_symlink("/proc/self/ns/net", error) &&
           is_instrumented(one);
  }

  std::set<pid_t> seen_once_;
  std::set<pid_t> checked_;
};

/// One that this process has started has become its child.
void leave_out_daemon(Invocation& call, Descendants& descendants) {
  if (const auto daemon = call.daemon_is_running() ? call.ask(request::Ping{})
                                                   : fail(ErrorCode::no_daemon, "no daemon")) {
    descendants.leave_out(daemon->pid);
  }
}

}  // namespace

Result<SessionStatus> rejoin_session(Invocation& call, const std::string& session) {
  // A dying daemon may yet take a request.
  for (int attempt = 1;; ++attempt) {
    auto status = call.ask(request::GetStatus{session});
    if (status || status.error().code != ErrorCode::no_daemon || attempt == 3) {
      return status;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

int replace_daemon(Invocation& call, const std::string& session) {
  const auto rejoined = rejoin_session(call, session);
  call.console.warn(rejoined ? "the daemon ended; a new one has taken over the recording"
                             : "the daemon ended, and the command goes on untraced");
  return rejoined ? call.daemon_descriptor() : -1;
}

void warn_of_survivors(Invocation& call, const Words& labels) {
  call.console.warn(fmt::format(
      "the recording ends with {} still running{}{}{}",
      labels.empty() ? "descendants" : counted(labels.size(), "descendant"),
      labels.empty() ? "" : ": ", name_some(labels),
      call.flags.has("--wait-descendants") ? ""
                                           : "; --wait-descendants records them to their end"));
}

CommandEnd supervise(Invocation& call, const std::string& session, TracedCommand& command,
                     Door& door, LttngBinaries& lttng) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kLookEvery{250};
  /// For descendants to act on the signal that has told this process to end.
  constexpr std::chrono::seconds kLastWait{1};
  Descendants& descendants = command.descendants();
  UnreachableSearch unreachable;
  Clock::time_point next_look = Clock::now() + kLookEvery;
  Clock::time_point deadline = Clock::time_point::max();
  for (int daemon = call.daemon_descriptor();;) {
    command.attend();
    door.serve();
    const Clock::time_point now = Clock::now();
    if (command.is_told_to_end()) {
      deadline = std::min(deadline, now + kLastWait);
    }
    if (command.end() &&
        (!call.flags.has("--wait-descendants") || now >= deadline || !descendants.remain())) {
      break;
    }
    if (now >= next_look) {
      const std::vector<Descendant> running = descendants.running();
      command.lend_terminal(running);
      unreachable.look(call, daemon >= 0 ? running : std::vector<Descendant>{});
      lttng.look_at(running);
      // With thousands of threads a look takes a while, and is to stay a small part of the time.
      next_look = Clock::now() + std::max<Clock::duration>(kLookEvery, 200 * (Clock::now() - now));
    }
    std::vector<pollfd> watched{{daemon, POLLIN, 0}, {command.descriptor(), POLLIN, 0}};
    door.watch(watched);
    ::poll(watched.data(), watched.size(), static_cast<int>(kLookEvery.count()));
    if (watched.front().revents != 0) {
      daemon = replace_daemon(call, session);
      leave_out_daemon(call, descendants);
    }
  }
  call.console.warn(door.warnings());
  call.console.warn(lttng.warnings());
  // The second test is for a /proc that cannot tell whose they are.
  if (const Words labels = labels_of(descendants.running());
      !labels.empty() || (descendants.remain() && own_descendants().empty())) {
    warn_of_survivors(call, labels);
  }
  return *command.end();
}

}  // namespace ringtail::cli
