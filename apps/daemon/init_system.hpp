#pragma once

// systemd's protocols for a service. Without their environment variables, each does nothing.

#include <spdlog/logger.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "actors/runtime/listener.hpp"

namespace ringtail::daemon {

/// The listening sockets that were passed to this process. Fails if one is not the home's.
Result<actors::InheritedSockets> inherited_sockets(const Home& home);

bool has_supervisor();
/// Sends assignments such as "READY=1", one on each line.
void notify_supervisor(const std::string& state);

/// How long the supervisor waits for a "WATCHDOG=1"; nothing if it wants none.
std::optional<std::chrono::microseconds> watchdog_time();

/// Writes to standard error: for the journal with each line's priority, otherwise with its time.
std::shared_ptr<spdlog::logger> make_logger(const std::string& name);

}  // namespace ringtail::daemon
