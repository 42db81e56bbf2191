#include "shm/tracer/daemon_socket.hpp"

#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "protocol/messages/record_door.hpp"
#include "protocol/os/file.hpp"
#include "protocol/os/frame.hpp"
#include "protocol/os/process_tree.hpp"
#include "protocol/os/system.hpp"
#include "protocol/os/unix_address.hpp"

namespace ringtail::tracer {
namespace {

constexpr int kDaemonSocketType = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;

constexpr const char* kSpareHome = "@attached";

std::atomic<bool> refuses_attaching;

/// A `ringtail record` above this program.
struct Recorder {
  app::RecordMark mark;
  /// Of the home by which the program knows its daemon.
  std::string run_directory;
  bool has_inherited_door = false;
};

/// Whether the nearest mark may not be the only one, or sudo may have wiped it with the rest.
bool must_ask_ancestors(const std::optional<app::RecordMark>& nearest) {
  return nearest ? nearest->is_nested || nearest->is_attached
                 : std::getenv("SUDO_UID") != nullptr || std::getenv("HOME") == nullptr;
}

std::vector<Recorder> find_recorders() {
  const KeepErrno keep_errno;
  std::vector<Recorder> found;
  const auto add = [&](const std::optional<app::RecordMark>& mark) {
    // One connection serves all the sessions of a daemon.
    if (mark && !mark->is_attached && std::ranges::none_of(found, [&](const Recorder& known) {
          return known.mark.daemon == mark->daemon;
        })) {
      found.push_back({*mark});
    }
  };
  add(app::RecordMark::of_inherited_door(app::kInheritedDoor));
  if (!found.empty()) {
    found.front().has_inherited_door = true;
  }
  const auto own = app::RecordMark::in_limit();
  add(own);
  if (must_ask_ancestors(own || found.empty() ? own : std::optional(found.back().mark))) {
    for (const std::int32_t ancestor : lineage_of(::getpid())) {
      const std::string limits = read_file(process_directory(ancestor) + "/limits").value_or("");
      add(app::RecordMark::of_number(
          std::strtoull(labelled_value(limits, "Max file locks").c_str(), nullptr, 10)));
    }
  }
  return found;
}

/// Never destroyed, since libringtail's thread outlives the program's destructors.
std::vector<Recorder>& recorders() {
  static auto* const all = new std::vector<Recorder>(find_recorders());
  return *all;
}

const Recorder* recorder_of(const Home& home) {
  const auto found = std::ranges::find(recorders(), home.run_directory, &Recorder::run_directory);
  return found != recorders().end() ? &*found : nullptr;
}

/// Stands for a daemon that only a door leads to. Real ones are absolute paths.
bool is_behind_door(const Home& home) { return home.run_directory.starts_with('@'); }

/// As `daemons_to_report_to` has found them; never destroyed either.
std::vector<Home>& known_homes() {
  static auto* const all = new std::vector<Home>();
  return *all;
}

/// The `ringtail record -p` that is attached now, if `home` stands for its daemon. One home at most
/// does, or each event would be recorded twice.
std::optional<Recorder> attached_recorder_of(const Home& home) {
  const auto mark = refuses_attaching ? std::nullopt : app::RecordMark::in_limit();
  if (!mark || !mark->is_attached) {
    return std::nullopt;
  }
  const auto first = std::ranges::find_if(known_homes(), [&](const Home& known) {
    const Recorder* above = recorder_of(known);
    return is_spare(known) || (above != nullptr ? above->mark.daemon == mark->daemon
                                                : app::daemon_tag(known) == mark->daemon);
  });
  return first->run_directory == home.run_directory ? std::optional(Recorder{*mark}) : std::nullopt;
}

UniqueFd connect_at(const UnixAddress& address) {
  UniqueFd fd(::socket(AF_UNIX, kDaemonSocketType, 0));
  return fd && ::connect(fd.get(), address.get(), address.size()) == 0 ? std::move(fd) : UniqueFd();
}

/// Whether the user who made `door` may read this program's events. Anybody can take an abstract
/// name, so only an inherited door may belong to a user whom our namespace does not know.
bool may_record_us(int door, bool is_inherited) {
  constexpr uid_t kUnmapped = 65534;
  ucred owner{};
  socklen_t size = sizeof owner;
  if (::getsockopt(door, SOL_SOCKET, SO_PEERCRED, &owner, &size) != 0) {
    return false;
  }
  return owner.uid == 0 || (::getauxval(AT_SECURE) == 0 &&
                            (owner.uid == kUnmapped ? is_inherited : owner.uid == ::geteuid()));
}

/// This thread may have a table of its own, so the door is taken from the main thread's.
UniqueFd copy_of_inherited_door() {
  const UniqueFd self(static_cast<int>(::syscall(SYS_pidfd_open, ::getpid(), 0)));
  UniqueFd door(static_cast<int>(::syscall(SYS_pidfd_getfd, self.get(), app::kInheritedDoor, 0)));
  return app::RecordMark::of_inherited_door(door.get()) ? std::move(door) : UniqueFd();
}

UniqueFd connect_through(int inherited_door) {
  int ends[2];
  if (::socketpair(AF_UNIX, kDaemonSocketType, 0, ends) != 0) {
    return {};
  }
  UniqueFd ours(ends[0]);
  FrameWriter frame;
  frame.push("", {share(UniqueFd(ends[1]))});
  return frame.flush(inherited_door).value_or(false) ? std::move(ours) : UniqueFd();
}

UniqueFd knock_at(const Recorder& recorder) {
  const UniqueFd inherited = recorder.has_inherited_door ? copy_of_inherited_door() : UniqueFd();
  UniqueFd fd = inherited ? connect_through(inherited.get()) : UniqueFd();
  bool joins = fd && may_record_us(inherited.get(), true);
  if (!fd) {
    fd = connect_at(UnixAddress::of_abstract_name(recorder.mark.door()));
    joins = may_record_us(fd.get(), false);
  }
  std::string words(1, static_cast<char>(joins ? app::Knock::joins : app::Knock::declines));
  words += joins ? "" : program_invocation_short_name;
  const bool sent = fd && ::send(fd.get(), words.data(), words.size(), MSG_NOSIGNAL) > 0;
  return sent && joins ? std::move(fd) : UniqueFd();
}

}  // namespace

std::vector<Home> daemons_to_report_to() {
  const KeepErrno keep_errno;
  std::vector<Home> homes = Home::of_program();
  for (Recorder& recorder : recorders()) {
    const auto same = std::ranges::find_if(homes, [&](const Home& home) {
      return !is_behind_door(home) && app::daemon_tag(home) == recorder.mark.daemon;
    });
    const Home& home =
        same != homes.end() ? *same : homes.emplace_back(Home{"@" + recorder.mark.door()});
    recorder.run_directory = home.run_directory;
    // A program that can do without it has only the descriptors that it would have unrecorded.
    if (recorder.has_inherited_door && !is_behind_door(home) &&
        ::access(home.app_socket().c_str(), W_OK) == 0) {
      ::close(app::kInheritedDoor);
      recorder.has_inherited_door = false;
    }
  }
  homes.push_back(Home{kSpareHome});
  known_homes() = homes;
  return homes;
}

bool is_spare(const Home& home) { return home.run_directory == kSpareHome; }

void refuse_attaching() { refuses_attaching = true; }

bool is_below_record() { return !recorders().empty(); }

bool record_allows_blocking() {
  return ::getauxval(AT_SECURE) == 0 &&
         std::ranges::any_of(
             recorders(), [](const Recorder& recorder) { return recorder.mark.allows_blocking; });
}

bool may_have_daemon(const Home& home) {
  return recorder_of(home) != nullptr || attached_recorder_of(home) ||
         (!is_spare(home) && (::access(home.app_socket().c_str(), F_OK) == 0 || errno != ENOENT));
}

Result<UniqueFd> connect_to_daemon(const Home& home) {
  UniqueFd fd;
  bool path_leads_there = false;
  if (!is_behind_door(home)) {
    if (const auto address = UnixAddress::of_path(home.app_socket())) {
      fd = connect_at(*address);
      path_leads_there = fd || errno == ECONNREFUSED || errno == EAGAIN;
    }
  }
  // A path may also stop working, at a change of root or of user.
  if (const Recorder* recorder = recorder_of(home); recorder != nullptr && !path_leads_there) {
    fd = knock_at(*recorder);
  }
  if (const auto attached = fd || path_leads_there ? std::nullopt : attached_recorder_of(home)) {
    fd = knock_at(*attached);
  }
  if (!fd) {
    return fail(ErrorCode::no_daemon, "no daemon");
  }
  return fd;
}

}  // namespace ringtail::tracer
