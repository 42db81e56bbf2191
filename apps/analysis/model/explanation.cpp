#include "apps/analysis/model/explanation.hpp"

#include <algorithm>
#include <tuple>

namespace ringtail::analysis {

void MainSpan::add(const SpanMark& mark, std::uint64_t time) {
  if (!mark) {
    return;
  }
  time_in_any += time;
  time_in_latest = time + (mark == latest ? time_in_latest : mark == span ? time_in_it : 0);
  latest = mark;
  if (time_in_latest > time_in_it) {
    span = mark;
    time_in_it = time_in_latest;
  }
}

void Waits::blame(const Task& task, std::uint64_t time) {
  auto other = std::ranges::find(others, &task, &Other::task);
  if (other == others.end()) {
    other = others.size() < kMostOthers ? others.emplace(others.end())
                                        : std::ranges::min_element(others, {}, &Other::time);
    *other = {&task};
  }
  other->time += time;
}

FirstCause& Waits::first_cause(const Cause& cause, const Task& task) {
  for (FirstCause& known : first_causes) {
    if (known.amount.cause == cause && known.path.back().task == &task) {
      return known;
    }
  }
  const auto time_of = [](const FirstCause& each) { return each.amount.time; };
  FirstCause& added = first_causes.size() < kMostFirstCauses
                          ? first_causes.emplace_back()
                          : *std::ranges::min_element(first_causes, {}, time_of);
  return added = {.amount = {cause}, .path = {{&task}}};
}

void Waits::finish() {
  std::erase_if(others, [](const Other& other) { return other.task->is_ringtails(); });
  std::ranges::sort(others, {},
                    [](const Other& each) { return std::pair(~each.time, each.task->index); });

  std::erase_if(first_causes, [](const FirstCause& each) {
    return std::ranges::any_of(each.path, &Task::is_ringtails, &Hop::task);
  });
  // Of threads that took turns, as at a lock, the nearest stands for all.
  std::ranges::sort(first_causes, {}, [](const FirstCause& each) {
    return std::tuple(each.amount.cause.key(), ~each.amount.time, each.path.back().task->index);
  });
  std::vector<FirstCause> merged;
  std::uint64_t most = 0;
  for (FirstCause& each : first_causes) {
    if (merged.empty() || merged.back().amount.cause != each.amount.cause) {
      most = each.amount.time;
      merged.push_back(std::move(each));
      continue;
    }
    FirstCause& all = merged.back();
    all.amount.time += each.amount.time;
    all.amount.count += each.amount.count;
    all.samples.add(each.samples);
    if (each.amount.time >= most / 8) {
      ++all.threads;
      all.inside.time_in_any += each.inside.time_in_any;
      all.path = each.path.size() < all.path.size() ? each.path : all.path;
    }
  }
  first_causes = std::move(merged);
  std::ranges::sort(first_causes, {}, [](const FirstCause& each) {
    return std::pair(~each.amount.time, each.amount.cause.key());
  });
}

const Task* Waits::main_other() const {
  std::uint64_t total = 0;
  for (const Other& other : others) {
    total += other.time;
  }
  return total > std::max(ended_by_interrupts, amount.time / 10) ? others.front().task : nullptr;
}

Waits& Explanation::waits_of(const Cause& cause) {
  auto place = std::ranges::lower_bound(waits, cause.key(), {},
                                        [](const Waits& each) { return each.amount.cause.key(); });
  if (place == waits.end() || place->amount.cause != cause) {
    if (const Cause bare{.kind = cause.kind}; waits.size() >= Causes::kMost && cause != bare) {
      return waits_of(bare);
    }
    place = waits.insert(place, {.amount = {cause}});
  }
  return *place;
}

void Explanation::finish() {
  std::ranges::for_each(waits, &Waits::finish);
  std::ranges::sort(waits, {}, [](const Waits& each) {
    return std::pair(~each.amount.time, each.amount.cause.key());
  });
}

}  // namespace ringtail::analysis
