#include "actors/model/tenant.hpp"

#include "actors/model/ring_budget.hpp"

namespace ringtail::actors {
namespace {

/// In a file, the spare thread rings take memory too.
std::uint64_t counted_size(const Geometry& geometry, bool is_file) {
  return is_file ? ring::Layout(geometry).size : written_size(geometry, false);
}

}  // namespace

Result<Tenant::BufferPtr> Tenant::provide(const drain::StreamSpec& spec,
                                          const std::function<Result<BufferPtr>()>& obtain) const {
  const bool is_file = !spec.ring_file.empty();
  RINGTAIL_LET(lease, users->reserve({.session = session,
                                      .owner = owner.uid,
                                      .traced_user = spec.traced_user,
                                      .bytes = counted_size(spec.geometry, is_file)}));
  // Sealed memory stays the daemon's, so that no path through /proc opens it for a user.
  RINGTAIL_LET(buffer, is_file ? as_owner(obtain)() : obtain());
  return with_lease(std::move(buffer), std::move(lease));
}

Result<> Tenant::check_channels(const SessionConfig& config, std::size_t first_channel) const {
  for (std::size_t index = first_channel; index < config.channels.size(); ++index) {
    const Geometry geometry = geometry_for(config, index, Program{});
    RINGTAIL_TRY(users->check_ring_size(owner.uid,
                                        counted_size(geometry, !config.settings.shm_path.empty())));
  }
  return {};
}

}  // namespace ringtail::actors
