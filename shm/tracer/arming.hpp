#pragma once

// Turns the daemon's plans into what the hot path follows.

#include <map>
#include <string>

#include "protocol/messages/program.hpp"
#include "shm/tracer/armed.hpp"

namespace ringtail::tracer {

struct ContextProvider {
  ringtail_context_callback callback = nullptr;
  void* data = nullptr;
};
using ContextProviders = std::map<std::string, ContextProvider, std::less<>>;

/// A channel that records this program. Its bindings are sorted by type.
struct ActiveChannel {
  app::ChannelPlan plan;
  std::shared_ptr<MappedBuffer> buffer;

  const app::Binding* binding_of(app::TypeIndex type) const;
};

/// Fails if a filter does not verify.
Result<Target> make_target(const ActiveChannel& channel, const app::Binding& binding,
                           const SiteShape& shape, const ContextProviders& providers);

/// Null if there is neither a target nor a probe.
std::unique_ptr<const Armed> make_armed(std::vector<Target> targets,
                                        std::vector<AttachedProbe> probes,
                                        std::shared_ptr<const SiteShape> shape);

}  // namespace ringtail::tracer
