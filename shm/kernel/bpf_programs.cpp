#include "shm/kernel/bpf_programs.hpp"

#include <fmt/format.h>
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <array>
#include <cstring>

#include "protocol/os/unique_fd.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail::kernel {
namespace {

/// Only root is told the name.
std::string describe_bpf_program(std::uint32_t id) {
  bpf_attr request;
  std::memset(&request, 0, sizeof request);
  request.prog_id = id;
  const UniqueFd program(
      static_cast<int>(::syscall(SYS_bpf, BPF_PROG_GET_FD_BY_ID, &request, sizeof request)));
  bpf_prog_info facts{};
  request.info = {static_cast<std::uint32_t>(program.get()), sizeof facts,
                  reinterpret_cast<std::uintptr_t>(&facts)};
  ::syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &request, sizeof request);
  return fmt::format("{}(id {})", facts.name[0] == '\0' ? "" : quote(facts.name) + " ", id);
}

}  // namespace

std::vector<std::string> bpf_programs_on(int perf_fd) {
  // As many as the kernel allows on a tracepoint.
  constexpr std::uint32_t kMostPrograms = 64;
  struct {
    std::uint32_t room = kMostPrograms;
    std::uint32_t count = 0;
    std::array<std::uint32_t, kMostPrograms> ids{};
  } query;
  std::vector<std::string> programs;
  if (::ioctl(perf_fd, PERF_EVENT_IOC_QUERY_BPF, &query) == 0) {
    programs.reserve(query.count);
    for (std::uint32_t index = 0; index < query.count; ++index) {
      programs.push_back(describe_bpf_program(query.ids.at(index)));
    }
  }
  return programs;
}

}  // namespace ringtail::kernel
