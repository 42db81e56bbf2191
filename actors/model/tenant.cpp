#include "actors/model/tenant.hpp"

namespace ringtail::actors {
namespace {

/// Beside per-CPU rings, thread rings are spares that take memory only in a file.
std::uint64_t counted_size(const Geometry& geometry, bool is_file) {
  const ring::Layout layout(geometry);
  return geometry.cpu_rings == 0 || is_file ? layout.size : layout.thread_data;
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
    RINGTAIL_TRY(users->check_ring_size(
        owner.uid, counted_size(drain::geometry_of(config.channels[index].settings),
                                !config.settings.shm_path.empty())));
  }
  return {};
}

}  // namespace ringtail::actors
