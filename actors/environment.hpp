#pragma once

#include <spdlog/logger.h>

#include <functional>
#include <memory>

#include "actors/frame_budget.hpp"
#include "actors/model/program.hpp"
#include "actors/model/users.hpp"
#include "actors/poller.hpp"
#include "protocol/messages/replies.hpp"
#include "protocol/os/home.hpp"
#include "shm/sinks/sink.hpp"

namespace ringtail::actors {

/// What all the actors of one service share. Nothing is global, so a process can host several.
struct Environment {
  Home home;
  std::shared_ptr<spdlog::logger> log;
  std::shared_ptr<Poller> poller;
  std::shared_ptr<Users> users = std::make_shared<Users>();
  std::shared_ptr<TypePool> types = std::make_shared<TypePool>();
  std::shared_ptr<FrameBudget> frames = std::make_shared<FrameBudget>();
  /// A session calls this, on any thread, when a rotation begins, with null, and when it is
  /// complete.
  std::function<void(std::uint64_t session, const Rotated*)> on_rotation = [](auto, auto) {};
  /// Its actor calls this at each change while the session is recording.
  std::function<void(std::uint64_t session)> on_recording = [](auto) {};
  bool survives_bus_errors = true;
  /// Set only for a trigger's own session, whose events go there at once and nowhere else.
  std::function<std::unique_ptr<sinks::Sink>()> urgent_output;
};

}  // namespace ringtail::actors
