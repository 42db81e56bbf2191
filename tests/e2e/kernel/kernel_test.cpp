#include "tests/e2e/kernel/kernel_test.hpp"

#include <linux/perf_event.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/syscall.h>

#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <numeric>

#include "protocol/os/file.hpp"

namespace ringtail::test {
namespace {

constexpr const char* kDefinitions = "/sys/kernel/tracing/uprobe_events";

std::string why_kernel_is_out_of_reach() {
  if (::unshare(CLONE_NEWNS) != 0 ||
      ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
      (::mount("tracefs", "/sys/kernel/tracing", "tracefs", 0, nullptr) != 0 && errno != EBUSY)) {
    return std::string("tracefs cannot be mounted privately: ") + std::strerror(errno);
  }
  perf_event_attr trial{
      .type = PERF_TYPE_SOFTWARE, .size = sizeof trial, .config = PERF_COUNT_SW_DUMMY};
  if (!UniqueFd(static_cast<int>(::syscall(SYS_perf_event_open, &trial, 0, -1, -1, 0)))) {
    return std::string("perf_event_open fails: ") + std::strerror(errno);
  }
  return "";
}

}  // namespace

void Kernel::SetUp() {
  static const std::string reason = why_kernel_is_out_of_reach();
  if (!reason.empty()) {
    GTEST_SKIP() << reason;
  }
  start_daemon();
}

std::string Kernel::record(Arguments flags, const Arguments& command) {
  flags.insert(flags.begin(), {"record", "-o", path("trace")});
  flags.emplace_back("--");
  flags.insert(flags.end(), command.begin(), command.end());
  const Finished recorded = ringtail(flags);
  EXPECT_EQ(recorded.status, 0) << recorded.err;
  EXPECT_THAT(recorded.err, testing::HasSubstr(", 0 lost"));
  EXPECT_THAT(recorded.err, testing::Not(testing::HasSubstr("matched nothing")));
  EXPECT_THAT(recorded.err, testing::Not(testing::HasSubstr("let go of")));
  return path("trace");
}

std::string Kernel::create_for(const Process& process, const std::string& tracker,
                               Arguments flags) {
  flags.insert(flags.begin(), {"create", "s", "-o", path("s")});
  ok(flags);
  ok({"track", "-k", tracker, std::to_string(process.pid())});
  return path("s");
}

long Kernel::step(Process& program, const std::string& text) {
  program.write_line(text);
  return std::stol(program.read_line().value());
}

std::size_t Kernel::perf_descriptors() {
  std::size_t count = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator("/proc/" + std::to_string(daemon().pid()) + "/fd")) {
    std::error_code closed;
    count += std::filesystem::read_symlink(entry, closed) == "anon_inode:[perf_event]" ? 1 : 0;
  }
  return count;
}

void Uprobes::SetUp() {
  Kernel::SetUp();
  if (!IsSkipped() && !std::filesystem::exists(kDefinitions)) {
    GTEST_SKIP() << "the kernel was built without CONFIG_UPROBE_EVENTS";
  }
}

bool Uprobes::has_definitions_of(pid_t daemon) {
  return read_file(kDefinitions).value().find("ringtail_" + std::to_string(daemon) + "/") !=
         std::string::npos;
}

nlohmann::json Uprobes::spans_in(const std::string& trace, Arguments flags) const {
  flags.insert(flags.begin(), {"stats", trace});
  const nlohmann::json all = json(flags);
  nlohmann::json spans = nlohmann::json::object();
  for (const nlohmann::json& span : all.at("spans")) {
    spans[span.at("name").get<std::string>()] = span;
  }
  return spans;
}

std::string Uprobes::refusal_of(Arguments flags, const std::string& program) const {
  flags.insert(flags.begin(), {"record", "-o", path("refused")});
  flags.insert(flags.end(), {"--", "env", "sh", "-c", "echo ran", program});
  const Finished refused = ringtail(flags);
  EXPECT_NE(refused.status, 0);
  EXPECT_EQ(refused.out, "");
  EXPECT_EQ(split_lines(refused.err).size(), 1U) << refused.err;
  EXPECT_FALSE(std::filesystem::exists(path("refused")));
  return refused.err;
}

bool is_in_first_pid_namespace() {
  return std::filesystem::read_symlink("/proc/self/ns/pid") == "pid:[4026531836]";
}

long field_of(const std::string& line, const std::string& field) {
  const std::size_t at = line.find(" " + field + " = ");
  if (at == std::string::npos) {
    throw std::runtime_error("no field " + field + " in " + line);
  }
  return std::stol(line.substr(at + field.size() + 4), nullptr, 0);
}

Lines events_called(const Lines& events, const std::string& name) {
  Lines found;
  std::ranges::copy_if(events, std::back_inserter(found),
                       [&](const std::string& line) { return line.starts_with(name + ":"); });
  return found;
}

std::vector<long> call_numbers(const std::string& trace) {
  std::vector<long> numbers;
  for (const std::string& line : events_called(bare_events(trace), "syscall_entry_lseek")) {
    if (field_of(line, "fd") == static_cast<unsigned>(-7)) {
      numbers.push_back(field_of(line, "offset"));
    }
  }
  return numbers;
}

std::vector<long> numbers_from(long first, long end) {
  std::vector<long> numbers(static_cast<std::size_t>(end - first));
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

}  // namespace ringtail::test
