#include "actors/stream/buffer_maker.hpp"

#include "actors/stream/ring_budget.hpp"

namespace ringtail::actors {
namespace {

/// In a file, the spare thread rings take memory too.
std::uint64_t counted_size(const Geometry& geometry, bool is_file) {
  return is_file ? ring::Layout(geometry).size : written_size(geometry, false);
}

Result<ObtainBuffer::Reply> map_buffer(const ObtainBuffer& obtain) {
  const drain::StreamSpec& spec = obtain.spec;
  switch (obtain.source) {
    case ObtainBuffer::Source::ring_file:
      return drain::Buffer::open(spec.geometry, spec.ring_file);
    case ObtainBuffer::Source::returned:
      return drain::Buffer::adopt(spec.geometry, obtain.returned);
    default:
      return drain::Buffer::create(spec.geometry, spec.ring_file, spec.settings.preallocate);
  }
}

}  // namespace

Result<ObtainBuffer::Reply> BufferMaker::handle(const ObtainBuffer& obtain) const {
  const bool is_file = !obtain.spec.ring_file.empty();
  RINGTAIL_LET(lease, users_->reserve({.session = session_,
                                       .owner = owner_.uid,
                                       .traced_user = obtain.spec.traced_user,
                                       .bytes = counted_size(obtain.spec.geometry, is_file)}));
  // Sealed memory stays the daemon's, so that no path through /proc opens it for a user.
  RINGTAIL_LET(rights, ActingAs::user(is_file ? owner_ : Credentials::current()));
  RINGTAIL_LET(buffer, map_buffer(obtain));
  return with_lease(std::move(buffer), std::move(lease));
}

Result<> check_ring_sizes(const Users& users, std::uint32_t owner, const SessionConfig& config,
                          std::size_t first_channel) {
  for (std::size_t index = first_channel; index < config.channels.size(); ++index) {
    const Geometry geometry = geometry_for(config, index, Program{});
    RINGTAIL_TRY(
        users.check_ring_size(owner, counted_size(geometry, !config.settings.shm_path.empty())));
  }
  return {};
}

}  // namespace ringtail::actors
