#include "apps/cli/record/attachment.hpp"

#include <fmt/format.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <csignal>

#include <span>
#include "apps/cli/record/descendants.hpp"
#include "apps/cli/record/invitation.hpp"
#include "apps/cli/record/supervision.hpp"
#include "apps/flags/quantities.hpp"
#include "protocol/os/system.hpp"

namespace ringtail::cli {
namespace {

using namespace std::chrono_literals;

class AttachedFamily {
 public:
  using Clock = std::chrono::steady_clock;

  AttachedFamily(Invocation& call, const Home& home, pid_t ancestor, DistantFiles* files)
      : call_(call),
        ancestor_(ancestor),
        files_(files),
        invitation_(home, ancestor),
        lttng_(call.flags, "") {}

  /// Returns when the programs that run now have joined, or will not.
  void gather() {
    // One that is forked during the first look has neither been seen nor inherited the mark.
    look();
    look();
    while (!awaited_.empty()) {
      wait({}, 5ms);
      check_awaited();
    }
    has_begun_ = true;
  }

  /// Serves the door until one of `watched` is ready, and at most until the next look.
  std::vector<pollfd> wait(std::vector<pollfd> watched, Clock::duration longest) {
    invitation_.door().watch(watched);
    const std::size_t first_inhabitant = watched.size();
    invitation_.watch_inhabitants(watched);
    const auto time = std::clamp<Clock::duration>(next_look_ - Clock::now(), 0ms, longest);
    ::poll(watched.data(), watched.size(),
           static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(time).count()));
    invitation_.door().serve();
    if (Clock::now() >= next_look_ ||
        std::ranges::any_of(std::span(watched).subspan(first_inhabitant), &pollfd::revents)) {
      look();
      check_awaited();
    }
    return watched;
  }

  void outlive_ancestor() {
    has_ancestor_ = false;
    look();
  }

  const std::vector<Descendant>& running() const { return running_; }

  void warn_of_those_left_out() {
    call_.console.warn(invitation_.door().warnings());
    call_.console.warn(lttng_.warnings());
  }

 private:
  void look() {
    const Clock::time_point began = Clock::now();
    const std::vector<Descendant> earlier =
        std::exchange(running_, has_ancestor_ ? family_of(ancestor_) : std::vector<Descendant>());
    if (running_.empty() || running_.front().has_ended) {
      running_ = invitation_.marked();
    }
    std::erase_if(running_, [](const Descendant& one) { return one.pid == ::getpid(); });
    std::ranges::sort(running_, {}, &Descendant::pid);
    for (const Descendant& one : running_) {
      if (files_ != nullptr &&
          !std::ranges::binary_search(earlier, one.pid, {}, &Descendant::pid)) {
        files_->add(one);
      }
    }
    for (const Descendant& one : invitation_.extend(running_)) {
      if (is_instrumented(one)) {
        // A program that was not woken looks for the mark each second.
        awaited_.emplace_back(one, began + 2s);
      }
    }
    lttng_.look_at(running_);
    // With thousands of threads a look takes a while, and is to stay a small part of the time.
    next_look_ = Clock::now() + std::max<Clock::duration>(250ms, 50 * (Clock::now() - began));
  }

  void check_awaited() {
    if (awaited_.empty()) {
      return;
    }
    const auto known = call_.ask(request::ListPrograms{});
    std::vector<Descendant> missing;
    std::vector<Descendant> late;
    std::erase_if(awaited_, [&](const auto& entry) {
      const auto& [one, deadline] = entry;
      if (known && std::ranges::count(known->programs, one.pid, &ProgramEvents::pid) != 0) {
        late.push_back(one);
        return true;
      }
      const bool is_over = process_has_ended(one.pid) || Clock::now() >= deadline;
      if (is_over && (has_begun_ || !process_has_ended(one.pid))) {
        missing.push_back(one);
      }
      return is_over;
    });
    if (has_begun_ && !late.empty()) {
      call_.console.warn("the first events may be missing of " + name_some(labels_of(late)) +
                         ", which began with no way to the daemon");
    }
    if (!missing.empty()) {
      const std::string& obstacle = invitation_.obstacle();
      call_.console.warn(fmt::format(
          "no events of its own come from {}: {}", name_some(labels_of(missing)),
          !obstacle.empty() ? obstacle
                            : "it is stopped, in a sandbox, or has an older libringtail"));
    }
  }

  Invocation& call_;
  pid_t ancestor_;
  DistantFiles* files_;
  Invitation invitation_;
  LttngBinaries lttng_;
  /// Sorted by pid.
  std::vector<Descendant> running_;
  std::vector<std::pair<Descendant, Clock::time_point>> awaited_;
  Clock::time_point next_look_;
  bool has_begun_ = false;
  bool has_ancestor_ = true;
};

}  // namespace

FlagTable attachment_flags() {
  return {
      {"-p,--pid", "PID", "Record this running process and its descendants, in place of a command"},
      {"--duration", "TIME",
       "With --pid, end after this time, such as 10s (default: at Ctrl-C, or when the process "
       "ends)"}};
}

Result<std::optional<Attachment>> read_attachment(const Flags& flags) {
  const auto pid = flags.value("--pid");
  if (!pid) {
    if (flags.has("--duration")) {
      return fail(ErrorCode::usage,
                  "--duration needs --pid; for a command, put `timeout` before it");
    }
    if (flags.operands.empty()) {
      return fail(ErrorCode::usage,
                  "no command to record; try `ringtail record -- ./app`, or -p with a pid");
    }
    return std::optional<Attachment>();
  }
  if (!flags.operands.empty()) {
    return fail(ErrorCode::usage, "--pid takes one process and no command, but " +
                                      quote(flags.operands.front()) + " follows");
  }
  for (const char* preload : {"--malloc", "--locks", "--functions"}) {
    if (flags.has(preload)) {
      return fail(ErrorCode::usage,
                  std::string(preload) + " preloads a library, which a running process cannot do");
    }
  }
  std::uint64_t nanoseconds = 0;
  RINGTAIL_TRY(flags.read("--duration", nanoseconds, parse_time_with_unit));
  RINGTAIL_LET(process, RunningProcess::find(*pid));
  constexpr std::uint64_t kLongest = std::uint64_t{1} << 62;
  return std::optional(Attachment{
      process, nanoseconds != 0
                   ? std::optional(std::chrono::nanoseconds(std::min(nanoseconds, kLongest)))
                   : std::nullopt});
}

UniqueFd catch_end_signals() {
  // While this process is stopped, each new program would wait at its door.
  std::signal(SIGTSTP, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  sigset_t ends;
  ::sigemptyset(&ends);
  for (const int number : {SIGINT, SIGTERM, SIGQUIT, SIGHUP}) {
    // A script's background job ignores SIGINT without having chosen to, as nohup has.
    if (number != SIGHUP || !is_ignored_signal(number)) {
      ::sigaddset(&ends, number);
    }
  }
  ::pthread_sigmask(SIG_BLOCK, &ends, nullptr);
  return UniqueFd(::signalfd(-1, &ends, SFD_CLOEXEC | SFD_NONBLOCK));
}

void stay_attached(Invocation& call, const Home& home, const std::string& session,
                   const Attachment& attachment, int signals, DistantFiles* files) {
  using Clock = AttachedFamily::Clock;
  const RunningProcess& process = attachment.process;
  const std::string label = process_label(process.name, process.pid);
  AttachedFamily family(call, home, process.pid, files);
  family.gather();
  // An orphan that comes through the door counts as this process's descendant. The answer also
  // tells that those who have joined are recording. A daemon's end is noticed below.
  const Tracker through_door{TrackerKind::descendants, false, {std::to_string(::getpid())}};
  std::ignore = call.ask(request::Track{.session = session, .changes = {through_door}});
  call.console.remark(fmt::format("Recording {}{}.", label,
                                  attachment.duration ? " for " + *call.flags.value("--duration")
                                                      : " until it ends, or Ctrl-C"));
  const Clock::time_point deadline =
      attachment.duration ? Clock::now() + *attachment.duration : Clock::time_point::max();
  int daemon = call.daemon_descriptor();
  for (int end = process.end->get(); Clock::now() < deadline;) {
    const auto ready = family.wait({{signals, POLLIN, 0}, {end, POLLIN, 0}, {daemon, POLLIN, 0}},
                                   std::max<Clock::duration>(deadline - Clock::now(), 0ms));
    if (ready[0].revents != 0) {
      break;
    }
    if (ready[1].revents != 0) {
      call.console.remark(label + " has ended.");
      end = -1;
      family.outlive_ancestor();
    }
    if (end < 0 && (family.running().empty() || !call.flags.has("--wait-descendants"))) {
      if (!family.running().empty()) {
        warn_of_survivors(call, labels_of(family.running()));
      }
      break;
    }
    if (ready[2].revents != 0) {
      daemon = replace_daemon(call, session);
      if (daemon < 0) {
        break;
      }
    }
  }
  family.warn_of_those_left_out();
}

}  // namespace ringtail::cli
