#include "apps/analysis/model/locks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <tuple>

#include "apps/analysis/text/time_text.hpp"

namespace ringtail::analysis {
namespace {

constexpr std::string_view kUnlockEvent = "lttng_ust_pthread:pthread_mutex_unlock";
constexpr std::string_view kConditionWaitEvent = "ringtail_pthread:cond_wait";

bool has_class(const Source& source, std::string_view name) {
  return std::ranges::count(source.traces->event_classes(), name, &reader::EventClass::name) != 0;
}

/// Takes the call of `thread` out of `calls`.
template <class Call>
std::optional<Call> take_call_of(std::vector<Call>& calls, const Thread& thread) {
  const auto found = std::ranges::find(calls, &thread, &Call::thread);
  if (found == calls.end()) {
    return std::nullopt;
  }
  const Call call = std::exchange(*found, calls.back());
  calls.pop_back();
  return call;
}

}  // namespace

std::optional<LockRole> LockRole::of(const reader::EventClass& type) {
  constexpr std::pair<std::string_view, Step> kSteps[] = {
      {"lttng_ust_pthread:pthread_mutex_lock_req", Step::request},
      {"lttng_ust_pthread:pthread_mutex_lock_acq", Step::acquire},
      {"lttng_ust_pthread:pthread_mutex_trylock", Step::attempt},
      {kUnlockEvent, Step::unlock},
      {kConditionWaitEvent, Step::suspend},
      {"ringtail_pthread:cond_return", Step::resume}};
  const auto integer = [&](std::string_view name) {
    const reader::Field* field = type.find_payload(name);
    return field != nullptr && field->type->kind == reader::Kind::integer ? field : nullptr;
  };
  for (const auto& [name, step] : kSteps) {
    if (type.name == name && integer("mutex") != nullptr) {
      return LockRole{step, integer("mutex"), integer("status"), stack_field(type)};
    }
  }
  return std::nullopt;
}

LockTimes& LockTimes::operator+=(const LockTimes& other) {
  return *this = {count + other.count, total + other.total, std::max(most, other.most)};
}

LockFigures& LockFigures::operator+=(const LockFigures& other) {
  waits += other.waits;
  holds += other.holds;
  caused_wait += other.caused_wait;
  failures += other.failures;
  return *this;
}

LockFigures Locks::Mutex::sum() const {
  LockFigures all;
  for (const auto& entry : by_stack) {
    all += entry.second;
  }
  return all;
}

bool Locks::knows_condition_waits() const { return has_class(source_, kConditionWaitEvent); }

void Locks::take(const reader::Gap& gap) {
  if (gap.stream->trace->metadata->env("domain") != "kernel") {
    loss_end_ = std::max(loss_end_.value_or(gap.end), gap.end);
  }
}

void Locks::take(const reader::Event& event, const LockRole& role, const Thread& thread,
                 bool is_selected) {
  if (thread.tid == kUnknownId) {
    lacks_thread_ids_ |= is_selected;
    return;
  }
  if (entries_ >= most_entries_) [[unlikely]] {
    merge_least_used();
  }
  const auto [entry, is_new] = mutexes_.try_emplace({thread.process, event[*role.mutex].integer()});
  entries_ += is_new ? 1 : 0;
  Mutex& mutex = entry->second;
  mutex.is_selected |= is_selected;
  advance(mutex, event.time);
  Call call{&thread, event.time,
            role.stack != nullptr ? stacks_.intern(*thread.process, event.time, event[*role.stack])
                                  : kNoStack};
  const std::uint64_t status = role.status != nullptr ? event[*role.status].integer() : 0;
  const bool has_it = status == 0 || status == EOWNERDEAD;
  const bool is_holder = mutex.holder && mutex.holder->thread == &thread;
  switch (role.step) {
    case LockRole::Step::request:
      take_call_of(mutex.waiters, thread);
      call.is_contended = mutex.holder && !is_holder;
      mutex.waiters.push_back(call);
      return;
    case LockRole::Step::acquire:
      end_wait(mutex, call, status == ETIMEDOUT);
      return has_it ? begin_hold(mutex, call) : void();
    case LockRole::Step::attempt:
      figures(mutex, call.stack).failures += status == EBUSY ? 1 : 0;
      return has_it ? begin_hold(mutex, call) : void();
    case LockRole::Step::suspend:
      take_call_of(mutex.suspended, thread);
      call.stack = call.stack == kNoStack && is_holder ? mutex.holder->stack : call.stack;
      mutex.suspended.push_back(call);
      [[fallthrough]];
    case LockRole::Step::unlock:
      return is_holder && status == 0 && --mutex.depth == 0 ? end_hold(mutex) : void();
    case LockRole::Step::resume:
      // A wait that has timed out has the mutex again too.
      call.stack = take_call_of(mutex.suspended, thread).value_or(call).stack;
      return status != EPERM && status != ENOTRECOVERABLE ? begin_hold(mutex, call) : void();
  }
}

LockFigures& Locks::figures(Mutex& mutex, StackId stack) {
  auto found =
      std::ranges::lower_bound(mutex.by_stack, stack, {}, &std::pair<StackId, LockFigures>::first);
  if (found == mutex.by_stack.end() || found->first != stack) {
    found = mutex.by_stack.insert(found, {stack, {}});
    ++entries_;
  }
  return found->second;
}

/// Forgets the calls that a loss may have ended, and blames the waiting since the last event.
void Locks::advance(Mutex& mutex, reader::Time time) {
  if (loss_end_) {
    const auto is_unsure = [&](const Call& call) { return call.since <= *loss_end_; };
    mutex.during_loss += std::erase_if(mutex.waiters, is_unsure);
    if (mutex.holder && is_unsure(*mutex.holder)) {
      ++mutex.during_loss;
      mutex.holder.reset();
      mutex.blamed = kNoStack;
    }
  }
  if (const auto count = std::ranges::count(mutex.waiters, true, &Call::is_contended); count > 0) {
    figures(mutex, mutex.blamed).caused_wait += count * elapsed(mutex.time, time);
  }
  mutex.time = time;
}

/// Gives `call` the stack of its request.
void Locks::end_wait(Mutex& mutex, Call& call, bool has_timed_out) {
  if (const std::optional<Call> request = take_call_of(mutex.waiters, *call.thread)) {
    call.stack = request->stack != kNoStack ? request->stack : call.stack;
    if (request->is_contended || has_timed_out) {
      figures(mutex, call.stack).waits.add(elapsed(request->since, mutex.time));
    }
  }
  if (has_timed_out) {
    ++figures(mutex, call.stack).failures;
  }
}

void Locks::begin_hold(Mutex& mutex, const Call& call) {
  if (mutex.holder && mutex.holder->thread == call.thread) {
    ++mutex.depth;
    return;
  }
  // The event of an unlock follows the call, so the next holder's can come first.
  if (mutex.holder) {
    end_hold(mutex);
  }
  mutex.holder = call;
  mutex.depth = 1;
  mutex.blamed = call.stack;
  for (Call& waiter : mutex.waiters) {
    if (!std::exchange(waiter.is_contended, true)) {
      figures(mutex, call.stack).caused_wait += elapsed(waiter.since, mutex.time);
    }
  }
}

void Locks::end_hold(Mutex& mutex) {
  figures(mutex, mutex.holder->stack).holds.add(elapsed(mutex.holder->since, mutex.time));
  mutex.holder.reset();
}

/// A program may have a mutex in each of millions of objects.
void Locks::merge_least_used() {
  std::vector<std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, std::size_t, const Process*>>
      idle;
  for (const auto& [key, mutex] : mutexes_) {
    if (key.second != 0 && !mutex.holder && mutex.waiters.empty() && mutex.suspended.empty()) {
      const LockFigures sum = mutex.sum();
      idle.emplace_back(sum.waits.total, sum.holds.total, key.second, key.first->index, key.first);
    }
  }
  std::ranges::sort(idle);
  for (const auto& [waited, held, address, index, process] :
       std::span(idle).first(idle.size() / 2)) {
    const Mutex merged = std::move(mutexes_.extract({process, address}).mapped());
    entries_ -= 1 + merged.by_stack.size();
    Mutex& rest = mutexes_[{process, 0}];
    rest.is_selected |= merged.is_selected;
    rest.during_loss += merged.during_loss;
    for (const auto& [stack, more] : merged.by_stack) {
      figures(rest, stack) += more;
    }
  }
  most_entries_ = std::max(most_entries_, entries_ + entries_ / 4);
}

MutexSummary Locks::summary_of(const Key& key, Mutex& mutex) {
  const auto [process, address] = key;
  advance(mutex, mutex.time);
  const Symbol* variable = symbols_.find(*process, address, mutex.time, false).symbol;
  MutexSummary summary{process, address,
                       address == 0          ? "(other mutexes)"
                       : variable != nullptr ? variable->description
                                             : fmt::format("{:#x}", address),
                       mutex.sum(), mutex.during_loss};
  std::map<std::string, MutexSummary::Holder> holders;
  for (const auto& [stack, more] : mutex.by_stack) {
    if (Origin origin = Origin::of(stacks_, stack); stack != kNoStack) {
      MutexSummary::Holder& holder = holders[origin.text];
      holder.origin.include(std::move(origin));
      holder.figures += more;
    }
  }
  for (auto& entry : holders) {
    summary.holders.push_back(std::move(entry.second));
  }
  std::ranges::sort(summary.holders, {}, [](const MutexSummary::Holder& holder) {
    return std::tuple(~holder.figures.caused_wait, ~holder.figures.holds.total,
                      std::string_view(holder.origin.text));
  });
  if (mutex.holder && !mutex.waiters.empty()) {
    summary.last_hold = {mutex.holder->thread, mutex.holder->since,
                         Origin::of(stacks_, mutex.holder->stack)};
    std::ranges::transform(mutex.waiters, std::back_inserter(summary.last_hold->waiters),
                           &Call::thread);
  }
  return summary;
}

std::vector<MutexSummary> Locks::selected() {
  std::vector<MutexSummary> rows;
  if (lacks_thread_ids_) {
    source_.warn("mutexes are timed only in events that have the context vtid");
  }
  if (!mutexes_.empty() && !has_class(source_, kUnlockEvent)) {
    source_.warn("mutexes are not timed, since " + quote(kUnlockEvent) + " was not recorded");
    return rows;
  }
  for (auto& [key, mutex] : mutexes_) {
    if (mutex.is_selected) {
      rows.push_back(summary_of(key, mutex));
    }
  }
  std::ranges::sort(rows, {}, [](const MutexSummary& row) {
    return std::tuple(~row.figures.waits.total, ~row.figures.holds.total, row.process->index,
                      row.address);
  });
  return rows;
}

}  // namespace ringtail::analysis
