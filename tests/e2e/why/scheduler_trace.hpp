#pragma once

// A hand-written trace of the kernel, beside one of programs.

#include <map>
#include <string>
#include <vector>

#include "tests/e2e/read/span_trace.hpp"

namespace ringtail::test {

inline constexpr std::uint64_t kMs = 1'000'000;
inline const Who kIdle{0, 0, "swapper"};
inline const Who kUntraced{0, 0, "(untraced)"};

/// Values of `prev_state`.
enum Leaves : std::uint16_t { preempted = 0x100, asleep = 1, for_disk = 2, for_good = 0x10 };

/// Each CPU's events have to be written in order of time.
class SchedulerTrace : public SyntheticTrace {
 public:
  SchedulerTrace()
      : SyntheticTrace({.uuid = 0x22, .environment = R"(hostname = "box"; domain = "kernel";)"}) {}

  /// Returns a writer for the fields. The class is declared at its first use.
  BitWriter& event(const std::string& name, const std::string& fields, std::uint64_t time,
                   const Who& who) {
    const auto [entry, is_new] = ids_.try_emplace(name);
    if (is_new) {
      entry->second = declare(name, fields, has_contexts ? "s32 _pid; s32 _tid;" : "");
    }
    BitWriter& out = stream(cpu).event(entry->second, time);
    return has_contexts ? out.u32(who.pid).u32(who.tid) : out;
  }

  void switches(std::uint64_t time, const Who& from, Leaves state, const Who& to) {
    // The switches that Ringtail makes up have the ids of its own namespace.
    const std::uint32_t shift =
        from.name == kUntraced.name || to.name == kUntraced.name ? 0 : host_id_shift;
    event("sched_switch",
          "string _prev_comm; s32 _prev_tid; s64 _prev_state; string _next_comm; s32 _next_tid;",
          time, from)
        .string(from.name)
        .u32(from.tid == 0 ? 0 : from.tid + shift)
        .u64(state)
        .string(to.name)
        .u32(to.tid == 0 ? 0 : to.tid + shift);
  }
  void runs(std::uint64_t time, const Who& who) { switches(time, kIdle, preempted, who); }
  void sleeps(std::uint64_t time, const Who& who) { switches(time, who, asleep, kIdle); }

  void wakes(std::uint64_t time, const Who& waker, const Who& who, bool in_interrupt = false) {
    BitWriter& out =
        event("sched_waking", tells_interrupts ? "s32 _tid; u8 _in_interrupt;" : "s32 _tid;", time,
              waker)
            .u32(who.tid + host_id_shift);
    if (tells_interrupts) {
      out.u8(in_interrupt ? 1 : 0);
    }
  }

  void waited(std::uint64_t time, const Who& who, std::uint64_t began, const std::string& call) {
    event("ringtail_wait", "s32 _tid; u64 _began_ns_ago; string _call;", time, who)
        .u32(who.tid)
        .u64(time - began)
        .string(call);
  }

  /// `who` sleeps in `call`, is woken and runs again at once.
  void waits(std::uint64_t began, std::uint64_t time, const Who& who, const std::string& call,
             const Who& waker) {
    sleeps(began, who);
    wakes(time, waker, who, waker.tid == 0);
    waited(time, who, began, call);
    runs(time, who);
  }

  /// For a millisecond in `read`.
  void samples(std::uint64_t time, const Who& who) {
    event("ringtail_sample", "string _activity; u64 _period_ns; x64 _callstack_user[1];", time, who)
        .string("read")
        .u64(kMs)
        .u64(0x1000);
  }

  void lose_until(std::uint64_t time) {
    stream(cpu).end_packet();
    stream(cpu).lose_events(1);
    stream(cpu).end_packet(time);
  }

  unsigned cpu = 0;
  bool has_contexts = true;
  bool tells_interrupts = true;
  /// Added to the ids in the kernel's fields, as when the tracer is in a container.
  std::uint32_t host_id_shift = 0;

 private:
  std::map<std::string, unsigned> ids_;
};

class SchedulerTraceTest : public SpanTraceTest {
 protected:
  /// The directory of both traces.
  std::string both() {
    kernel.write(path("both/kernel"));
    trace.write(path("both/ust"));
    return path("both");
  }
  nlohmann::json why(Arguments flags = {}) {
    flags.insert(flags.begin(), {"why", both()});
    return json(flags);
  }
  nlohmann::json slowest() { return why()["spans"].at(0); }

  /// Running, runnable, blocked and unknown, which must be all of its time.
  static std::vector<std::uint64_t> parts(const nlohmann::json& owner, std::uint64_t unit = kMs) {
    std::vector<std::uint64_t> found;
    std::uint64_t sum = 0;
    for (const char* key : {"running_ns", "runnable_ns", "blocked_ns", "unknown_ns"}) {
      sum += owner.at(key).get<std::uint64_t>();
      found.push_back(owner.at(key).get<std::uint64_t>() / unit);
    }
    EXPECT_EQ(owner.at("duration_ns"), sum);
    return found;
  }

  /// Both traces' events are then of this CPU.
  void on_cpu(unsigned cpu) { trace.cpu = kernel.cpu = cpu; }

  SchedulerTrace kernel;
};

}  // namespace ringtail::test
