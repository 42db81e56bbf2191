#pragma once

// Causes in words. The texts hold users' names, and are not escaped yet.

#include <string>

#include "apps/analysis/model/causes.hpp"
#include "apps/analysis/model/model.hpp"

namespace ringtail::analysis {

/// "blocked in futex", "waiting for a CPU".
std::string cause_label(const Cause& cause, const Tasks& tasks);

/// "was blocked 40.0 ms in futex", or without a `duration` "was blocked in futex".
std::string cause_clause(const Cause& cause, const std::string& duration, const Tasks& tasks);

/// "at Store::get (store.cpp:88) < handle (web.cpp:31)"; empty if there is no stack.
std::string site_text(const Cause& cause, Stacks& stacks, std::size_t most_frames);

/// "parse_header 61%, fill 30% (page faults)" or, without samples, the shares of system calls.
std::string running_text(const Causes& causes, Model& model);

}  // namespace ringtail::analysis
