#include "shm/tracer/registry.hpp"

#include <algorithm>

#include "shm/tracer/rcu.hpp"
#include "shm/tracer/short_cuts.hpp"

namespace ringtail::tracer {

Retired::~Retired() {
  if (must_wait_ || !kept_.empty()) {
    wait_for_readers();
  }
}

void Retired::swap_in(Site& site, std::unique_ptr<const Armed> armed) {
  if (site.armed) {
    kept_.push_back(std::move(site.armed));
  } else if (!armed) {
    return;
  }
  site.armed = std::move(armed);
  route_to(site.armed.get()).publish(*site.event->site);
}

void DaemonState::report(const std::string& problem) {
  constexpr std::size_t kMostProblems = 16;
  if (problems.size() < kMostProblems && std::ranges::find(problems, problem) == problems.end()) {
    problems.push_back(problem);
  }
}

void Registry::arm(std::vector<Site>& sites, Retired& retired) {
  for (Site& site : sites) {
    std::vector<Target> targets;
    for (DaemonState& daemon : daemons) {
      for (const ActiveChannel& channel : daemon.channels) {
        const app::Binding* binding = channel.binding_of(site.type);
        if (binding == nullptr) {
          continue;
        }
        if (Result<Target> target = make_target(channel, *binding, *site.shape, providers)) {
          targets.push_back(std::move(*target));
        } else {
          daemon.report("event " + quote(site.shape->schema.name) +
                        " is not recorded: " + target.error().message);
        }
      }
    }
    retired.swap_in(site, make_armed(std::move(targets), probes.probes_for(site), site.shape));
  }
}

void Registry::arm_all(Retired& retired) {
  for (auto& [key, module] : table.modules()) {
    arm(module.sites, retired);
  }
}

void Registry::disarm_all() noexcept {
  for (const auto& [key, module] : table.modules_as_read()) {
    for (const Site& site : module.sites) {
      route_to(nullptr).publish(*site.event->site);
    }
  }
}

}  // namespace ringtail::tracer
