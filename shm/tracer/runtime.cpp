#include "shm/tracer/runtime.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "protocol/base/unix_address.hpp"
#include "shm/tracer/daemon_socket.hpp"
#include "shm/tracer/perf_counters.hpp"
#include "shm/tracer/rcu.hpp"

namespace ringtail::tracer {
namespace {

/// Bounds how stale a context can be, and how long a missed wake-up goes unnoticed.
constexpr std::chrono::milliseconds kTick{1000};

constexpr const char* kLateProblem =
    "it went on before the daemon had answered, so its first events may be missing "
    "(RINGTAIL_REGISTER_TIMEOUT sets how many milliseconds it waits)";

std::atomic<Runtime*> the_runtime;

const char* setting(const char* name, const char* lttng_name) {
  const char* value = ::secure_getenv(name);
  return value != nullptr ? value : ::secure_getenv(lttng_name);
}

/// Any negative number means to wait for ever.
std::chrono::milliseconds registration_timeout() {
  constexpr std::chrono::milliseconds kForever = std::chrono::hours(24 * 365);
  std::int64_t milliseconds = is_below_record() ? 10000 : 250;
  if (const char* text = setting("RINGTAIL_REGISTER_TIMEOUT", "LTTNG_UST_REGISTER_TIMEOUT")) {
    std::from_chars(text, text + std::strlen(text), milliseconds);
  }
  return milliseconds < 0 ? kForever : std::min(std::chrono::milliseconds(milliseconds), kForever);
}

bool is_settled(const DaemonState& daemon, std::uint64_t declaration) {
  return daemon.presence == DaemonState::Presence::absent || daemon.answered >= declaration;
}

/// Keeps `object` for ever, where a leak checker in the program will still find it.
void abandon(const void* object) {
  static std::array<const void* volatile, 64> abandoned;
  static std::size_t count;
  abandoned[count++ % abandoned.size()] = object;
}

void report_counter_failure(Registry& registry) {
  if (const int reason = take_perf_counter_failure(); reason != 0) {
    const Failure failure = fail_errno("a perf counter is recorded as 2^64-1", reason);
    const std::scoped_lock lock(registry.mutex);
    for (DaemonState& daemon : registry.daemons) {
      daemon.report(failure.value().message);
    }
  }
}

}  // namespace

Runtime& Runtime::get() {
  static Runtime* const runtime = the_runtime = new Runtime();
  return *runtime;
}

Runtime* Runtime::existing() { return the_runtime; }

Runtime::Runtime() : timeout_(registration_timeout()) {
  const char* blocking = setting("RINGTAIL_ALLOW_BLOCKING", "LTTNG_UST_ALLOW_BLOCKING");
  registry_.allows_blocking =
      blocking != nullptr ? std::string_view(blocking) != "0" : record_allows_blocking();
  registry_.instance = random_id();
  for (Home& home : daemons_to_report_to()) {
    // With no socket, the program need not wait for our thread to find that out.
    const bool absent = !may_have_daemon(home);
    registry_.daemons.push_back(
        {std::move(home), absent ? DaemonState::Presence::absent : DaemonState::Presence::unknown});
  }
  // Never grown again, so that fork cannot catch it half moved.
  watched_.reserve(2 * registry_.daemons.size());
  set_thread_exit_handler([](std::uint32_t token) { get().release_thread(token); });
  // A process whose main thread calls pthread_exit ends with its last thread, which is not to be
  // ours. Recording goes on as last planned.
  ::pthread_key_create(&main_thread_key_, [](void*) { get().stop_thread(); });
  ::pthread_atfork([] { get().before_fork(); }, [] { get().after_fork_in_parent(); },
                   [] { get().after_fork_in_child(); });
}

void Runtime::declare() {
  ++registry_.declaration;
  if (!thread_) {
    start_thread();
  } else {
    wake_thread();
  }
}

void Runtime::await_daemons(std::unique_lock<std::mutex>& lock) {
  // A state callback that loads a library would be waiting for itself.
  if (!thread_ || ::pthread_equal(*thread_, ::pthread_self()) != 0) {
    return;
  }
  const std::uint64_t declaration = registry_.declaration;
  int cancellation = 0;
  ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
  registry_.answered.wait_for(lock, timeout_, [&] {
    return std::ranges::all_of(registry_.daemons, [&](const DaemonState& daemon) {
      return daemon.overdue || is_settled(daemon, declaration);
    });
  });
  ::pthread_setcancelstate(cancellation, nullptr);
  for (DaemonState& daemon : registry_.daemons) {
    if (!is_settled(daemon, declaration)) {
      daemon.overdue = true;
      daemon.report(kLateProblem);
    }
  }
}

void Runtime::start_thread() {
  if (registry_.stopping) {
    return;
  }
  if (::gettid() == ::getpid()) {
    ::pthread_setspecific(main_thread_key_, this);
  }
  const SignalsBlocked inherited_by_thread;
  const auto body = [](void* self) -> void* {
    static_cast<Runtime*>(self)->run();
    return nullptr;
  };
  if (pthread_t thread{}; ::pthread_create(&thread, nullptr, body, this) == 0) {
    thread_ = thread;
  }
}

void Runtime::stop_thread() {
  std::unique_lock lock(registry_.mutex);
  registry_.stopping = true;
  const std::optional<pthread_t> thread = std::exchange(thread_, std::nullopt);
  wake_thread();
  lock.unlock();
  if (thread) {
    ::pthread_join(*thread, nullptr);
  }
}

void Runtime::wake_thread() {
  // The thread's descriptors are not in our table, so we reach it the way a daemon does.
  const auto address = UnixAddress::of_abstract_name(
      wake_socket_name(registry_.daemons.front().home, registry_.instance));
  const UniqueFd fd(::socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  ::sendto(fd.get(), "", 1, MSG_NOSIGNAL, address.get(), address.size());
}

void Runtime::run() {
  ::prctl(PR_SET_NAME, "ringtail");
  shares_descriptors_ = !take_private_descriptor_table();
  auto next_tick = std::chrono::steady_clock::now() + kTick;
  while (serve()) {
    const auto rest =
        std::chrono::ceil<std::chrono::milliseconds>(next_tick - std::chrono::steady_clock::now());
    if (rest.count() <= 0 ||
        ::poll(watched_.data(), watched_.size(), static_cast<int>(rest.count())) == 0) {
      identity_epoch.fetch_add(1, std::memory_order_relaxed);
      next_tick = std::chrono::steady_clock::now() + kTick;
    }
  }
}

bool Runtime::serve() {
  std::unique_lock busy(links_mutex_, std::defer_lock);
  if (shares_descriptors_) {
    busy.lock();
  }
  watched_.clear();
  try {
    if (!links_) {
      auto links = std::make_unique<std::vector<Link>>();
      for (DaemonState& daemon : registry_.daemons) {
        links->emplace_back(registry_, daemon);
      }
      links_ = std::move(links);
    }
    report_counter_failure(registry_);
    for (Link& link : *links_) {
      link.advance();
      std::ranges::copy(link.watched(), std::back_inserter(watched_));
    }
  } catch (const std::exception&) {
    // Out of memory. New links start the conversation afresh at the next tick.
    links_.reset();
    watched_.clear();
  }
  const std::scoped_lock lock(registry_.mutex);
  if (registry_.stopping) {
    links_.reset();
  }
  return !registry_.stopping;
}

void Runtime::release_thread(std::uint32_t token) {
  close_perf_counters(token);
  const std::scoped_lock lock(registry_.mutex);
  for (const DaemonState& daemon : registry_.daemons) {
    for (const ActiveChannel& channel : daemon.channels) {
      channel.buffer->release_rings_of(token);
    }
  }
}

void Runtime::before_fork() {
  // A first event in another fork handler would wait for the lock that liburcu is about to take.
  urcu_bp_register_thread();
  holds_links_ = shares_descriptors_;
  if (holds_links_) {
    links_mutex_.lock();
  }
  registry_.mutex.lock();
  urcu_bp_before_fork();
}

void Runtime::after_fork_in_parent() {
  urcu_bp_after_fork_parent();
  registry_.mutex.unlock();
  if (holds_links_) {
    links_mutex_.unlock();
  }
}

void Runtime::after_fork_in_child() {
  const KeepErrno keep_errno;
  // Signals are blocked until liburcu's handler returns, so no event sees the parent's identity.
  this_thread.known = 0;
  this_thread.held = {};
  close_perf_counters(std::nullopt);
  for (DaemonState& daemon : registry_.daemons) {
    for (const ActiveChannel& channel : daemon.channels) {
      channel.buffer->forget_rings();
    }
  }
  urcu_bp_after_fork_child();

  // A private table is not inherited. Its links were caught at any point, and their descriptor
  // numbers now mean the program's files, so they must not be destroyed.
  if (holds_links_) {
    links_.reset();
  } else {
    abandon(links_.release());
  }
  std::construct_at(&links_mutex_);
  std::construct_at(&registry_.answered);
  registry_.site_watchers.forget_running();
  registry_.state_callbacks.forget_running();
  registry_.instance = random_id();
  registry_.stopping = false;
  thread_.reset();

  std::unique_lock lock(registry_.mutex, std::adopt_lock);
  try {
    bool expects_answer = false;
    std::size_t dropped = 0;
    for (DaemonState& daemon : registry_.daemons) {
      dropped += std::erase_if(
          daemon.channels, [](const ActiveChannel& channel) { return !channel.plan.inheritable; });
      daemon.problems.clear();
      expects_answer |= daemon.presence != DaemonState::Presence::absent;
    }
    if (dropped > 0) {
      Retired retired;
      registry_.arm_all(retired);
    }
    declare();
    if (expects_answer) {
      await_daemons(lock);
    }
  } catch (const std::exception&) {
    // Out of memory: rather no tracing than tracing under the parent's name.
    registry_.disarm_all();
  }
}

}  // namespace ringtail::tracer
