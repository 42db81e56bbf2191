#include "tests/faults/hazards/hazard.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

#include "apps/lib/client/connection.hpp"
#include "protocol/os/file.hpp"
#include "shm/ring/processor.hpp"

namespace ringtail::test {

int scaled(int brief, int full) { return std::getenv("RINGTAIL_SOAK") != nullptr ? full : brief; }

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string step(const std::string& name, long value) { return name + "=" + std::to_string(value); }

void expect_ticks(const Lines& events, const Ticks& expected) {
  const std::string lead = "{ writer = ";
  std::map<int, std::vector<int>> seen;
  for (const std::string& event : events) {
    if (const std::size_t at = event.find(lead); at != std::string::npos) {
      seen[std::stoi(event.substr(at + lead.size()))].push_back(
          std::stoi(event.substr(event.rfind(" = ") + 3)));
    }
  }
  Ticks counts;
  for (auto& [writer, numbers] : seen) {
    counts[writer] = static_cast<int>(numbers.size());
    std::vector<int> each_once(numbers.size());
    std::iota(each_once.begin(), each_once.end(), 0);
    std::ranges::sort(numbers);
    EXPECT_EQ(numbers, each_once) << "writer " << writer;
  }
  EXPECT_EQ(counts, expected);
}

std::string content_of(const std::string& path) { return read_file(path).value(); }

long process_figure(pid_t pid, const std::string& name) {
  const std::string status = content_of("/proc/" + std::to_string(pid) + "/status");
  return std::stol(status.substr(status.find("\n" + name + ":") + name.size() + 2));
}

std::string why_not(const Arguments& command) {
  const Finished tried = run(command);
  return tried.status == 0
             ? ""
             : command.front() + " ends with " + std::to_string(tried.status) + ": " + tried.err;
}

std::string Hazard::start_recording(const Arguments& channel_flags) {
  return start_session("hazard", "hazard:*", ring_flags_ + channel_flags);
}

void Hazard::expect_success(const Finished& finished) {
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(finished.err, "");
}

std::string Hazard::run_steps(const Arguments& steps) {
  const Finished finished = run_program(Arguments{"hazard_program"} + steps, ring_environment_);
  expect_success(finished);
  return finished.out;
}

Process Hazard::start_steps(const Arguments& steps) {
  Process program = start_program(Arguments{"hazard_program"} + steps, ring_environment_);
  EXPECT_EQ(program.read_line(), "ready") << program.wait().err;
  return program;
}

void Hazard::resume(Process& program) {
  program.write_line("");
  EXPECT_EQ(program.read_line(), "ready") << program.wait().err;
}

Lines Hazard::finish(const Loss& lost) {
  const auto causes = [](const Loss& loss) {
    return std::array{loss.full, loss.too_large, loss.overwritten, loss.output_failed,
                      loss.no_ring};
  };
  ok({"stop", "hazard"});
  Lines events = bare_events(path("hazard"));
  const Counts total = counts("hazard");
  EXPECT_EQ(total.recorded, events.size());
  EXPECT_EQ(total.buffered, 0U);
  EXPECT_EQ(causes(total.lost), causes(lost));
  if (lost.total() != 0) {
    EXPECT_EQ(discarded_events(path("hazard")), lost.total());
  }
  return events;
}

SessionStatus Hazard::session_status(const std::string& session) const {
  return std::get<SessionStatus>(
      DaemonConnection::open(home()).value().call(request::GetStatus{session}).value());
}

DaemonInfo Hazard::daemon_info() const {
  return std::get<DaemonInfo>(DaemonConnection::open(home()).value().call(request::Ping{}).value());
}

std::string Hazard::warnings(const std::string& session) const {
  std::string text;
  for (const std::string& warning : session_status(session).warnings) {
    text += warning + "\n";
  }
  return text;
}

bool has_rseq() { return ring::Sequences::of_process().has_value(); }

void HazardOnRings::SetUp() {
  ring_flags_ = {GetParam().overwrite ? "--overwrite" : "--discard", "--buffer-allocation",
                 GetParam().kind == RingKind::per_thread ? "per-thread" : "per-cpu"};
  if (GetParam().kind == RingKind::without_rseq) {
    ring_environment_ = {"GLIBC_TUNABLES=glibc.pthread.rseq=0"};
  }
  start_daemon();
}

void PrintTo(const RingSetup& setup, std::ostream* out) {
  constexpr std::array kKinds{"PerCpu", "PerThread", "WithoutRseq"};
  *out << kKinds.at(static_cast<std::size_t>(setup.kind))
       << (setup.overwrite ? "Overwrite" : "Discard");
}

INSTANTIATE_TEST_SUITE_P(Each, HazardOnRings,
                         testing::Values(RingSetup{RingKind::per_cpu, false},
                                         RingSetup{RingKind::per_cpu, true},
                                         RingSetup{RingKind::per_thread, false},
                                         RingSetup{RingKind::per_thread, true},
                                         RingSetup{RingKind::without_rseq, false},
                                         RingSetup{RingKind::without_rseq, true}));

}  // namespace ringtail::test
