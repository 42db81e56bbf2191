#pragma once

#include <string>
#include <vector>

namespace ringtail::kernel {

/// The BPF programs that are attached through perf events to the tracepoint of `perf_fd`, each as
/// "'NAME' (id N)". The kernel drops an event for all its readers if one of them returns 0.
std::vector<std::string> bpf_programs_on(int perf_fd);

}  // namespace ringtail::kernel
