// Which event a record is. translator_fields.cpp writes it.

#include "shm/kernel/translator.hpp"

#include <sys/syscall.h>

#include <algorithm>

namespace ringtail::kernel {
namespace {

/// Every tracepoint's record starts with its type, its flags and then the thread's id.
constexpr std::size_t kRawTidOffset = 4;

/// The `prev_state` of a thread that has ended.
constexpr std::int64_t kDeadState = 0x10;

/// Stands for all the threads that are not followed.
Task untraced_task() {
  Task task{0, 0, 0, 0, 0, 0};
  task.rename("(untraced)");
  return task;
}

}  // namespace

void Translator::route(std::uint64_t perf_id, std::size_t feed, bool has_counters) {
  const auto place = std::ranges::lower_bound(routes_, perf_id, {}, &Route::perf_id);
  if (place == routes_.end() || place->perf_id != perf_id) {
    routes_.insert(place, {perf_id, feed, has_counters});
  }
}

void Translator::translate(std::uint32_t cpu, Bytes record) {
  const std::uint32_t type = read_at<perf_event_header>(record, 0).type;
  if (type == PERF_RECORD_SAMPLE) [[likely]] {
    translate_sample(cpu, record);
  } else if (type == PERF_RECORD_LOST) {
    tasks_.forget_execs();
    if (options_.counts_reported_loss) {
      writer_.count_full(cpu, read_at<std::uint32_t>(record, 16));
    }
  } else if (type == PERF_RECORD_THROTTLE) {
    warning_ =
        "the kernel has held events back without counting them; raise the sysctl "
        "kernel.perf_event_max_sample_rate";
  } else if (record.size() >= sizeof(perf_event_header) + sizeof(Stamp)) {
    translate_sideband(cpu, record);
  }
}

void Translator::translate_sample(std::uint32_t cpu, Bytes record) {
  const auto start = read_at<SampleStart>(record, 0);
  const auto route = std::ranges::lower_bound(routes_, start.id, {}, &Route::perf_id);
  if (route == routes_.end() || route->perf_id != start.id || start.stamp.time > end_) {
    return;
  }
  const Feed& feed = plan_.feeds[route->feed];
  const bool is_plain = feed.kind == Feed::Kind::plain;
  const std::size_t counters_at = sizeof start + (is_plain ? 16 : 0);
  std::size_t at = counters_at;
  if (route->has_counters) {
    at += 8 + 8 * options_.counter_words * read_at<std::uint32_t>(record, at);
  }
  const std::size_t raw_size = read_at<std::uint32_t>(record, at);
  if (at + 4 + raw_size > record.size()) [[unlikely]] {
    return writer_.count_too_large(cpu);
  }
  Sample sample{cpu, start.stamp, record.subspan(at + 4, raw_size),
                record.subspan(counters_at, at - counters_at)};
  // A thread that has been waited for has no id left but the one in the record.
  if (sample.stamp.tid == -1) [[unlikely]] {
    sample.stamp.tid = read_at<std::int32_t>(sample.raw, kRawTidOffset);
    if (const Task* known = tasks_.find(sample.stamp.tid)) {
      sample.stamp.pid = known->pid;
    }
  }
  // A wake-up is reported to both threads, and so twice if both are followed.
  const bool may_be_twin = start.stamp.time < twins_until_ ||
                           (options_.follows && is_plain && feed.name.starts_with("sched_") &&
                            task_of(sample).is_followed);
  if (may_be_twin &&
      is_twin(route->feed, is_plain ? read_at<std::uint64_t>(record, sizeof start) : start.id,
              sample)) {
    return;
  }
  const auto is_compat = [&] {
    return options_.follows
               ? task_of(sample).is_32_bit
               : read_at<std::uint64_t>(record, at + 4 + raw_size) == PERF_SAMPLE_REGS_ABI_32;
  };
  const OutputIndex output = is_plain ? feed.output : syscall_output(feed, sample, is_compat());
  if (output == kNoOutput) {
    return;
  }
  if (output == plan_.sched_switch && has_tasks_) {
    note_switch(sample);
  }
  emit(output, sample);
}

OutputIndex Translator::syscall_output(const Feed& feed, const Sample& sample, bool is_compat) {
  if (is_compat) [[unlikely]] {
    return feed.compat_output;
  }
  auto number = read_at<std::uint64_t>(sample.raw, feed.number_offset);
  // Returning from a signal handler wipes out the number of the call that does it.
  if (number == UINT64_MAX) [[unlikely]] {
    Task& task = tasks_.of(sample.stamp.pid, sample.stamp.tid);
    const bool entry = feed.kind == Feed::Kind::syscall_entry;
    if (!std::exchange(task.in_call_without_number, entry) && !entry) {
      number = SYS_rt_sigreturn;
    }
  }
  return number < feed.by_number.size() ? feed.by_number[number] : feed.output;
}

bool Translator::is_twin(std::size_t feed, std::uint64_t stream, const Sample& sample) {
  LastSample& last = last_samples_[feed << 32 | sample.cpu];
  const std::uint64_t switches = cpus_[sample.cpu].switches;
  if (last.stream != stream && last.switches == switches &&
      sample.stamp.time - last.time < kTwinGapNs && std::ranges::equal(last.raw, sample.raw)) {
    last.raw.clear();
    return true;
  }
  last.stream = stream;
  last.switches = switches;
  last.time = sample.stamp.time;
  last.raw.assign(sample.raw.begin(), sample.raw.end());
  return false;
}

void Translator::translate_sideband(std::uint32_t cpu, Bytes record) {
  const auto header = read_at<perf_event_header>(record, 0);
  const Bytes body = record.subspan(sizeof header, record.size() - sizeof header - sizeof(Stamp));
  const auto id = [&](std::size_t index) { return read_at<std::int32_t>(body, 4 * index); };
  const auto stamp = read_at<Stamp>(record, record.size() - sizeof(Stamp));
  if (header.type == PERF_RECORD_FORK) {
    tasks_.fork(id(0), id(2), id(1), id(3));
  } else if (header.type == PERF_RECORD_EXIT) {
    translate_exit(cpu, {id(0), id(2), stamp.time});
  } else if (header.type == PERF_RECORD_COMM && body.size() > 8) {
    Task& task = tasks_.of(id(0), id(1));
    task.rename({reinterpret_cast<const char*>(body.data()) + 8, body.size() - 8});
    // A thread that calls exec takes over the id of its process's first, which has ended.
    task.has_ended = false;
    task.is_in_exec = options_.follows && (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
    // A thread that is recorded from its exec on is already running.
    if (task.is_in_exec) {
      switch_in(cpu, stamp);
    }
  } else if (header.type == PERF_RECORD_MMAP) {
    Task& task = tasks_.of(id(0), id(1));
    task.is_in_exec = false;
    // Exec maps this for every program, at the top of its address space.
    if (read_at<std::array<char, 7>>(body, 32) == std::to_array("[vdso]")) {
      task.is_32_bit = read_at<std::uint64_t>(body, 8) <= UINT32_MAX;
    }
  } else if (header.type == PERF_RECORD_NAMESPACES) {
    // After the ids and a count, each namespace has a device and an inode.
    tasks_.place(id(1), read_at<std::uint64_t>(body, 16 + 16 * PID_NS_INDEX + 8));
  } else if (header.type == PERF_RECORD_SWITCH) {
    ++cpus_[cpu].switches;
    if ((header.misc & PERF_RECORD_MISC_SWITCH_OUT) == 0) {
      switch_in(cpu, stamp);
    }
  }
}

void Translator::translate_exit(std::uint32_t cpu, const Stamp& ended) {
  bool is_detached = false;
  if (Task* task = tasks_.find(ended.tid);
      task != nullptr && std::exchange(task->is_in_exec, false)) {
    // The kernel reports it as an exit, between the program's new name and its first mapping.
    is_detached = true;
    detached_.push_back({ended.pid, task->name.data(), ended.time});
  }
  // The kernel lets go of a thread before its last switch.
  if (options_.follows && cpus_[cpu].announced == ended.tid) {
    cpus_[cpu].announced = 0;
    make_switch(cpu, ended.time, tasks_.of(ended.pid, ended.tid), is_detached ? 0 : kDeadState,
                untraced_task());
  }
  tasks_.exit(ended.tid);
}

const FieldSource* Translator::switch_field(std::string_view name) const {
  const EventType& type = *plan_.outputs[plan_.sched_switch].type;
  const auto found = std::ranges::find(type.schema.fields, name, &FieldSchema::name);
  return found != type.schema.fields.end() ? &type.sources[found - type.schema.fields.begin()]
                                           : nullptr;
}

void Translator::note_switch(const Sample& sample) {
  const auto value = [&](std::string_view name) {
    const FieldSource* source = switch_field(name);
    if (source != nullptr && source->kind == FieldSource::Kind::priority) {
      return derived(*source, sample.raw);
    }
    return source != nullptr ? read_at<std::int32_t>(sample.raw, source->offset) : 0;
  };
  const std::int32_t next = value("next_tid");
  cpus_[sample.cpu].announced = next;
  tasks_.of(sample.stamp.pid, sample.stamp.tid).prio = value("prev_prio");
  if (Task* task = tasks_.find(next)) {
    task->prio = value("next_prio");
  }
}

// The kernel reports a switch only to the thread that leaves. When that one is not followed, the
// event is made from the news that a followed thread is running.
void Translator::switch_in(std::uint32_t cpu, const Stamp& stamp) {
  if (std::exchange(cpus_[cpu].announced, stamp.tid) != stamp.tid) {
    make_switch(cpu, stamp.time, untraced_task(), 0, tasks_.of(stamp.pid, stamp.tid));
  }
}

void Translator::make_switch(std::uint32_t cpu, std::uint64_t time, const Task& previous,
                             std::int64_t state, const Task& next) {
  if (plan_.sched_switch == kNoOutput || time > end_) {
    return;
  }
  std::vector<std::byte> raw(plan_.outputs[plan_.sched_switch].type->least_size);
  const auto put = [&](std::string_view name, const auto& value) {
    if (const FieldSource* source = switch_field(name); source && source->size == sizeof value) {
      std::memcpy(raw.data() + source->offset, &value, sizeof value);
    }
  };
  put("prev_comm", previous.name);
  put("prev_tid", previous.tid);
  put("prev_prio", static_cast<std::uint32_t>(previous.prio) + kPriorityBias);
  put("prev_state", state);
  put("next_comm", next.name);
  put("next_tid", next.tid);
  put("next_prio", static_cast<std::uint32_t>(next.prio) + kPriorityBias);
  Sample sample{
      .cpu = cpu, .stamp = {previous.pid, previous.tid, time}, .raw = raw, .task = &previous};
  emit(plan_.sched_switch, sample);
}

void Translator::dump_state(const std::vector<Task>& threads, std::uint64_t time) {
  const auto dump = [&](OutputIndex output, const Task& task) {
    Sample sample{.stamp = {task.pid, task.tid, time},
                  .raw = std::as_bytes(std::span(&task, 1)),
                  .task = &task};
    if (output != kNoOutput) {
      emit(output, sample);
    }
  };
  dump(plan_.state_dump[0], {});
  for (const Task& thread : threads) {
    dump(plan_.state_dump[1], thread);
  }
  dump(plan_.state_dump[2], {});
}

}  // namespace ringtail::kernel
