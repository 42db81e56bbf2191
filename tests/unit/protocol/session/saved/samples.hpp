#pragma once

#include <vector>

#include "protocol/session/saved/replay.hpp"

namespace ringtail::test {

/// What the daemon would make of a configuration.
inline Result<SessionConfig> as_loaded(const SessionConfig& config) {
  return saved::rehearse(saved::replay_of(config), Home::below("/home"), 0);
}

inline ContextConfig context_called(const char* name, const char* events = "*") {
  return {parse_context(name).value(), events};
}

/// Uses every element that a regular session's file can have.
inline SessionConfig elaborate_session() {
  const ChannelConfig own{
      .name = "fast",
      .settings = {.subbuffer_size = 65536,
                   .subbuffer_count = 8,
                   .read_timer_us = 2000,
                   .tracefile_size = 1 << 20,
                   .tracefile_count = 3,
                   .blocking_timeout_us = kBlockForever,
                   .preallocate = true,
                   .allocation = Allocation::per_thread,
                   .thread_rings = 7,
                   .header = HeaderChoice::large},
      .rules = {{{"shop:*", {"shop:poll"}, LevelMatch::at_least, 6, "id < 3 && item == \"a&b\""}},
                {{.pattern = "shop:*", .filter = " id > 9\n"}, false},
                {{.pattern = "db:query", .filter = "id\r== 1"}}},
      .contexts = {context_called("vtid"), context_called("perf:thread:page-faults"),
                   context_called("perf:thread:raw:r0110:stalls"),
                   context_called("$app.web.server:request", "shop:*")}};
  const ChannelConfig logs{
      .name = "lttng_python_channel",
      .domain = Domain::python,
      .settings = {.mode = LossMode::overwrite, .ownership = Ownership::process},
      .enabled = false,
      .rules = {{{.pattern = "app.*", .level_match = LevelMatch::exactly, .logger_level = 30}}}};
  const auto placed = [](const char* name, EventKind kind, const char* location) {
    return RuleConfig{{.pattern = name, .kind = kind, .location = location}};
  };
  const ChannelConfig kernel{
      .name = "fast",
      .domain = Domain::kernel,
      .rules = {placed("sched_switch", EventKind::tracepoint, ""),
                placed("openat", EventKind::syscall, ""),
                placed("inside", EventKind::probe, "vfs_read+0x10"),
                placed("address", EventKind::probe, "0xffffffff81000000"),
                placed("around", EventKind::function, "vfs_write"),
                placed("entry", EventKind::function_entry, "vfs_open"),
                placed("call", EventKind::userspace_probe, "elf:/usr/bin/app:main"),
                placed("marker", EventKind::userspace_probe, "sdt:/usr/bin/app:shop:order")},
      .contexts = {context_called("tid")}};
  return {.settings = {.name = "web",
                       .output = "/var/traces/web",
                       .clock = ClockChoice::monotonic,
                       .shm_path = "/mnt/rings"},
          .active = true,
          .channels = {own, logs, kernel},
          .trackers = {{TrackerKind::vpid, false, {"12", "13"}},
                       {TrackerKind::vuid, false, {"0"}},
                       {TrackerKind::vgid, false},
                       {TrackerKind::executable, false, {"web*"}},
                       {TrackerKind::descendants, false, {"7"}}},
          .rotation = {60'000'000, 1 << 30, 4, std::uint64_t{8} << 30},
          .kernel_trackers = {{TrackerKind::vpid, false, {"99"}}, {TrackerKind::descendants}}};
}

inline std::vector<SessionConfig> sample_sessions() {
  const Destination secure{"net://relay.example:7000/fleet", "/etc/c.pem", "/etc/k.pem",
                           "/etc/a.pem"};
  const ChannelConfig plain{.name = "channel0", .rules = {{}}};
  return {elaborate_session(),
          {.settings = {.name = "recorder", .mode = SessionMode::snapshot},
           .channels = {plain},
           .snapshot_outputs = {{.name = "snapshot-1", .path = "/var/crashes"},
                                {.name = "small", .path = "/tmp", .max_size = 1 << 20},
                                {.name = "far", .destination = {"net://[::1]:7000:7001"}}}},
          {.settings = {.name = "live",
                        .clock = ClockChoice::monotonic,
                        .destination = secure,
                        .live_timer_us = 200'000},
           .channels = {plain}},
          {.settings = {.name = "piped", .destination = {"unix:///run/consumer"}}},
          {.settings = {.name = "quiet", .no_output = true}},
          {.settings = {.name = "later", .mode = SessionMode::snapshot, .no_output = true}}};
}

}  // namespace ringtail::test
