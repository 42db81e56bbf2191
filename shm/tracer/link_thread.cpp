#include "shm/tracer/link_thread.hpp"

#include <sys/socket.h>

#include <algorithm>

#include "protocol/os/host_clock.hpp"
#include "protocol/os/unix_address.hpp"
#include "shm/tracer/confinement.hpp"
#include "shm/tracer/heap.hpp"
#include "shm/tracer/rcu.hpp"
#include "shm/tracer/undisturbed.hpp"

namespace ringtail::tracer {
namespace {

using namespace std::chrono_literals;

/// Bounds how long a missed wake-up goes unnoticed, and a change that no wrapper has seen.
constexpr std::chrono::nanoseconds kTick = 1s;
/// For when the program cannot wake the thread. It is well within the registration timeout.
constexpr std::chrono::nanoseconds kShortTick = 100ms;
/// A state callback, or a writer that is blocking, may be waiting for the very thread that pauses.
constexpr std::chrono::nanoseconds kPauseTimeout = 3s;

}  // namespace

LinkThread::LinkThread(Registry& registry) : registry_(registry) {
  // Never grown again, so that fork cannot catch it half moved.
  watched_.reserve(2 * registry_.daemons.size());
  main_thread_.watch([](void* self) { static_cast<LinkThread*>(self)->stop(); }, this);
}

bool LinkThread::rouse() {
  if (state_ != State::absent) {
    wake();
    return true;
  }
  // Descriptors that are parked are for `resume` to deal with.
  return !is_confined() && (pauses_ > 0 ? count_program_threads() != 1U : !links_ && start());
}

bool LinkThread::start() {
  if (thread_.start([](void* self) { static_cast<LinkThread*>(self)->run(); }, this)) {
    state_ = State::starting;
  }
  return state_ == State::starting;
}

void LinkThread::wake() {
  if (is_confined()) {
    return;
  }
  // The thread's descriptors are not in our table, so we reach it the way a daemon does.
  const auto address = UnixAddress::of_abstract_name(
      wake_socket_name(registry_.daemons.front().home, registry_.instance));
  const UniqueFd fd(::socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  ::sendto(fd.get(), "", 1, MSG_NOSIGNAL, address.get(), address.size());
}

bool LinkThread::pause() {
  const Undisturbed undisturbed;
  const std::scoped_lock turn(turn_);
  std::unique_lock lock(registry_.mutex);
  ++pauses_;
  registry_.wait_for(lock, kPauseTimeout, [&] { return state_ != State::starting; });
  if (state_ != State::serving) {
    return state_ == State::absent;
  }
  if (!shares_descriptors_ && !is_confined()) {
    parking_.open();
  }
  state_ = State::asked_to_end;
  wake();
  // A signal handler may have come here from an event, whose end the thread is waiting for.
  const unsigned long suspended = suspend_events();
  const bool ends =
      registry_.wait_for(lock, kPauseTimeout, [&] { return state_ == State::ending; });
  if (ends) {
    lock.unlock();
    thread_.join();
    lock.lock();
  } else {
    parking_.close();
  }
  state_ = ends ? State::absent : State::serving;
  resume_events(suspended);
  return ends;
}

void LinkThread::resume() {
  const Undisturbed undisturbed;
  const std::scoped_lock turn(turn_);
  std::unique_lock lock(registry_.mutex);
  if (--pauses_ > 0 || state_ != State::absent || is_confined()) {
    return;
  }
  if (!start()) {
    return parking_.keep_out_of_the_way();
  }
  registry_.wait_for(lock, kPauseTimeout, [&] { return state_ != State::starting; });
  parking_.close();
}

void LinkThread::prepare_for_long_pause() {
  const Undisturbed undisturbed;
  const std::scoped_lock lock(registry_.mutex);
  parking_.keep_out_of_the_way();
}

void LinkThread::stop() {
  if (is_confined() || !pause()) {
    return;
  }
  const Undisturbed undisturbed;
  const std::scoped_lock lock(registry_.mutex);
  parking_.close();
  links_.reset();
  for (DaemonState& daemon : registry_.daemons) {
    daemon.presence = DaemonState::Presence::absent;
  }
}

std::vector<GuardedFd*> LinkThread::descriptors() {
  std::vector<GuardedFd*> all;
  for (Link& link : links_ ? std::span(*links_) : std::span<Link>()) {
    link.list_descriptors(all);
  }
  return all;
}

void LinkThread::run() {
  take_descriptors();
  next_tick_ns_ = local_monotonic_ns() + kTick.count();
  for (serve(); !agrees_to_end(); serve()) {
    wait_for_work();
  }
  std::unique_lock busy(links_mutex_, std::defer_lock);
  if (shares_descriptors_) {
    busy.lock();
  }
  try {
    for (Link& link : links_ ? std::span(*links_) : std::span<Link>()) {
      link.fall_asleep();
    }
    if (!shares_descriptors_) {
      parking_.leave(descriptors());
    }
  } catch (const std::exception&) {
    // Out of memory. The next thread starts the conversation afresh.
    links_.reset();
  }
}

bool LinkThread::agrees_to_end() {
  const std::scoped_lock lock(registry_.mutex);
  if (state_ == State::asked_to_end) {
    state_ = State::ending;
    registry_.answered.notify_all();
  }
  return state_ == State::ending;
}

void LinkThread::take_descriptors() {
  const std::scoped_lock lock(registry_.mutex);
  const int parked = parking_.descriptor();
  shares_descriptors_ =
      shares_descriptors_ || must_share_descriptors_ || !take_private_descriptor_table(parked);
  if (parked >= 0) {
    const UniqueFd our_copy(shares_descriptors_ ? -1 : parked);
    try {
      Parking::collect(parked, descriptors());
    } catch (const std::exception&) {
      links_.reset();
    }
  }
  state_ = State::serving;
  registry_.answered.notify_all();
}

void LinkThread::serve() {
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
    registry_.report_counter_failure();
    for (Link& link : *links_) {
      link.advance();
      std::ranges::copy(link.watched(), std::back_inserter(watched_));
    }
  } catch (const std::exception&) {
    // Out of memory. New links start the conversation afresh at the next tick.
    links_.reset();
    watched_.clear();
  }
}

void LinkThread::wait_for_work() {
  const bool can_be_woken = !is_confined() && !watched_.empty() && watched_.front().fd >= 0;
  const std::chrono::nanoseconds rest(next_tick_ns_ - local_monotonic_ns());
  const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(
      std::clamp(rest, 0ns, can_be_woken ? kTick : kShortTick));
  if (::poll(watched_.data(), watched_.size(), static_cast<int>(timeout.count())) < 0) {
    // As it does under a descriptor limit of 0, which is one way to build a sandbox.
    ::poll(nullptr, 0, static_cast<int>(kShortTick / 1ms));
  }
  if (const std::uint64_t now = local_monotonic_ns(); now >= next_tick_ns_) {
    next_tick_ns_ = now + kTick.count();
    identity_epoch.fetch_add(1, std::memory_order_relaxed);
    main_thread_.follow();
    if (const std::scoped_lock lock(registry_.mutex); !registry_.knows_clock) {
      registry_.learn_clock();
    }
  }
}

void LinkThread::before_fork() {
  const bool holds_links = shares_descriptors_;
  if (holds_links) {
    links_mutex_.lock();
  }
  registry_.mutex.lock();
  fork_holds_links_ = holds_links;
}

void LinkThread::after_fork_in_parent() {
  const bool holds_links = fork_holds_links_;
  registry_.mutex.unlock();
  if (holds_links) {
    links_mutex_.unlock();
  }
}

void LinkThread::after_fork_in_child() {
  // A private table is not inherited. Its links were caught at any point, and their descriptor
  // numbers now mean the program's files, so they must not be destroyed.
  if (fork_holds_links_ && !is_confined()) {
    links_.reset();
  } else {
    keep_for_ever(links_.release());
  }
  if (!is_confined()) {
    parking_.close();
  }
  if (fork_holds_links_) {
    links_mutex_.unlock();
  }
  std::construct_at(&turn_);
  std::construct_at(&links_mutex_);
  state_ = State::absent;
  pauses_ = 0;
  shares_descriptors_ = false;
  main_thread_.become();
}

}  // namespace ringtail::tracer
