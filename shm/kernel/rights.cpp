#include "shm/kernel/rights.hpp"

#include <cstdlib>

#include "protocol/os/file.hpp"
#include "shm/kernel/perf_ring.hpp"

namespace ringtail::kernel {
namespace {

long paranoia() {
  return std::strtol(read_file("/proc/sys/kernel/perf_event_paranoid").value_or("2").c_str(),
                     nullptr, 10);
}

}  // namespace

Rights Rights::find() {
  perf_event_attr trial{.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY};
  const bool sees_kernel = static_cast<bool>(open_perf_event(trial, 0, 0));
  // No sysctl stands in for the capability here.
  trial.namespaces = 1;
  const bool has_perfmon = static_cast<bool>(open_perf_event(trial, 0, 0));
  return {has_perfmon, sees_kernel, has_perfmon || paranoia() < 0};
}

std::string rights_remedy() {
  return "run the daemon as root, or give it CAP_PERFMON, which on Debian and Ubuntu is not enough "
         "unless the sysctl kernel.perf_event_paranoid is 2 or lower (it is " +
         std::to_string(paranoia()) + ")";
}

}  // namespace ringtail::kernel
