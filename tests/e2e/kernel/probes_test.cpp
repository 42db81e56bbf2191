#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <chrono>
#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "protocol/os/file.hpp"
#include "tests/e2e/kernel/kernel_test.hpp"

namespace ringtail::test {
namespace {

TEST_F(Uprobes, CountTheCallsOfThreadsAndChildren) {
  const std::string program = path("a program: copied");
  std::filesystem::copy_file(test_program("kernel_program"), program);
  const Lines events =
      bare_events(record({"--userspace-probe", program + ":probed"},
                         {program, "calls", "1000", "thread", "200", "child", "34"}));
  EXPECT_EQ(events_called(events, "probed").size(), 1234U);
  EXPECT_EQ(events.size(), 1234U);
  EXPECT_TRUE(eventually([&] { return !has_definitions_of(daemon().pid()); }));
}

TEST_F(Uprobes, StayInWorkersThatTakeTurnsWhileOthersEnd) {
  const std::string program = path("workers");
  std::filesystem::copy_file(test_program("kernel_program"), program);
  const auto count_calls = [&] {
    std::filesystem::remove_all(path("trace"));
    return event_count(record({"--userspace-probe", program + ":probed"},
                              {program, "workers", "100", "workers", "110", "workers", "120",
                               "threads", "100", "calls", "70"}));
  };
  EXPECT_EQ(count_calls(), 500U);
  stop_daemon();
  start_daemon({}, {"LD_PRELOAD=" + test_program("libkernel_old_shim.so"),
                    "ASAN_OPTIONS=verify_asan_link_order=0"});
  EXPECT_EQ(count_calls(), 500U);
}

TEST_F(Uprobes, AnotherToolsBpfProgramIsNamed) {
  const std::string program = path("filtered");
  std::filesystem::copy_file(test_program("kernel_program"), program);
  Process recording = start_ringtail(
      {"record", "-o", path("trace"), "--userspace-probe", program + ":probed", program});
  step(recording, "calls 3");

  // It goes on the daemon's own probe, where no other test's events pass.
  const std::string folder =
      "/sys/kernel/tracing/events/ringtail_" + std::to_string(daemon().pid());
  const Lines entries = list_directory(folder).value();
  const std::string probe =
      *std::ranges::find(entries, 'p', [](const std::string& name) { return name[0]; });
  perf_event_attr event{.type = PERF_TYPE_TRACEPOINT,
                        .size = sizeof event,
                        .config = std::stoull(read_file(folder + "/" + probe + "/id").value())};
  const UniqueFd tracepoint(
      static_cast<int>(::syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
  const bpf_insn return_zero[] = {{.code = BPF_ALU64 | BPF_MOV}, {.code = BPF_JMP | BPF_EXIT}};
  bpf_attr load;
  std::memset(&load, 0, sizeof load);
  load.prog_type = BPF_PROG_TYPE_KPROBE;
  load.insn_cnt = 2;
  load.insns = reinterpret_cast<std::uintptr_t>(return_zero);
  load.license = reinterpret_cast<std::uintptr_t>("");
  std::strcpy(load.prog_name, "drops_all");
  const UniqueFd filter(static_cast<int>(::syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof load)));
  if (!filter || ::ioctl(tracepoint.get(), PERF_EVENT_IOC_SET_BPF, filter.get()) != 0) {
    GTEST_SKIP() << "a BPF program cannot be attached: " << std::strerror(errno);
  }
  step(recording, "calls 4");
  EXPECT_THAT(recording.wait().err,
              testing::ContainsRegex("events of 'probed' may be missing.*BPF program 'drops_all'"));
  EXPECT_EQ(event_count(path("trace")), 3U);
}

TEST_F(Uprobes, AttachToARunningProgramsSdtProbe) {
  Process program = start_program({"kernel_program"});
  step(program, "calls 1");
  const std::string trace = create_for(program);
  const std::string file = test_program("kernel_program");
  const Finished slip =
      ringtail({"enable-event", "-k", "--userspace-probe", file + ":probde", "x"});
  EXPECT_EQ(slip.status, 1);
  EXPECT_THAT(slip.err, testing::HasSubstr("did you mean 'probed'?"));
  EXPECT_THAT(ringtail({"enable-event", "-k", "--userspace-probe", "/dev/null:f", "x"}).err,
              testing::HasSubstr("is not a 64-bit ELF"));
  EXPECT_TRUE(status().at("channels").empty());
  ok({"enable-event", "-k", "--userspace-probe", "sdt:" + file + ":demo:call", "called"});
  ok({"start"});
  step(program, "calls 17");
  ok({"destroy"});
  EXPECT_EQ(events_called(bare_events(trace), "called").size(), 17U);
}

TEST_F(Uprobes, AKilledDaemonLeavesNoneAttachedAndTheNextGoesOn) {
  Process program = start_program({"kernel_program"});
  step(program, "calls 1");
  const std::string trace = create_for(program);
  ok({"enable-event", "-k", "--userspace-probe", test_program("kernel_program") + ":probed",
      "hit"});
  ok({"start"});
  step(program, "calls 3");
  ok({"view", trace});
  const pid_t killed = daemon().pid();
  kill_daemon();
  step(program, "calls 100");
  const auto began = std::chrono::steady_clock::now();
  start_daemon();
  // It has attached by the time that it answers anybody, unless it has given up waiting for that.
  if (std::chrono::steady_clock::now() - began >= std::chrono::seconds(3)) {
    status("s");
  }
  step(program, "calls 4");
  EXPECT_THAT(status("s").at("warnings").dump(), testing::HasSubstr("while no daemon ran"));
  // The kernel lets only a probe that nothing is attached to be removed.
  EXPECT_FALSE(has_definitions_of(killed));
  ok({"destroy", "s"});
  EXPECT_EQ(event_count(trace), 7U);
}

TEST_F(Uprobes, BothControlLibrariesSetThemUp) {
  for (const std::string library : {"ringtail", "lttng"}) {
    ok({"create", "s", "-o", path(library)});
    const Finished controlled = run_program({"kernel_control", library});
    ASSERT_EQ(controlled.status, 0) << controlled.err;
    ok({"destroy", "s"});
    EXPECT_THAT(bare_events(path(library)),
                testing::ElementsAre(testing::StartsWith("hit: { tid = "),
                                     testing::HasSubstr("offset = 42")));
  }
}

TEST_F(Kernel, ProbesInTheKernelRecordOrSayWhatIsMissing) {
  Process program = start_program({"kernel_program"});
  const std::string trace = create_for(program);
#ifdef __x86_64__
  const std::string function = "__x64_sys_lseek";
#else
  const std::string function = "__arm64_sys_lseek";
#endif
  const bool has_kprobes = std::filesystem::exists("/sys/kernel/tracing/kprobe_events");
  for (const std::string kind : {"probe", "function", "function-entry"}) {
    const Finished enabled = ringtail({"enable-event", "-k", "--" + kind, function, kind});
    EXPECT_EQ(enabled.status, has_kprobes ? 0 : 1) << enabled.err;
    EXPECT_EQ(enabled.err.find("CONFIG_KPROBES") == std::string::npos, has_kprobes);
  }
  if (!has_kprobes) {
    GTEST_SKIP() << "the kernel was built without CONFIG_KPROBES, so only the error was checked";
  }
  ok({"start"});
  step(program, "calls 5");
  ok({"stop"});
  for (const char* name : {"probe", "function_entry", "function_return", "function-entry"}) {
    ASSERT_EQ(events_called(bare_events(trace), name).size(), 5U) << name;
  }
  const auto caller_in = [&](const char* name) {
    const std::string event = events_called(bare_events(trace), name).front();
    return event.substr(event.find("parent_ip"));
  };
  EXPECT_EQ(caller_in("function_entry"), caller_in("function_return"));
}

}  // namespace
}  // namespace ringtail::test
