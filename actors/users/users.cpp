#include "actors/users/users.hpp"

#include <fmt/format.h>

namespace ringtail::actors {
namespace {

Failure over_limit(std::uint32_t user, std::uint64_t limit, std::string_view what,
                   std::string_view flag) {
  return fail(
      ErrorCode::limit_exceeded,
      fmt::format("user {} may have at most {} {} (ringtaild {})", user, limit, what, flag));
}

Failure over_owner_memory(std::uint32_t owner, std::uint64_t limit, std::uint64_t wanted) {
  return over_limit(owner, limit, fmt::format("bytes of rings, and these take {}", wanted),
                    "--max-memory-per-owner");
}

}  // namespace

Result<Peer> Users::identify(Peer client) const {
  if (client.uid == daemon_.uid) {
    return client;
  }
  if (client.uid == 0) {
    return Peer{client.pid, daemon_.uid, daemon_.gid, daemon_.groups};
  }
  if (daemon_.uid != 0 || !policy_.group) {
    return fail(ErrorCode::permission_denied,
                "the daemon belongs to another user, and has no tracing group");
  }
  if (!client.credentials().is_in_group(*policy_.group)) {
    return fail(ErrorCode::permission_denied,
                fmt::format("only root and the members of group {} may control this daemon",
                            *policy_.group));
  }
  return client;
}

Result<Lease> Users::admit_client(const Peer& client) {
  RINGTAIL_TRY(identify(client));
  if (auto lease = take({Resource::clients, client.uid, 0}, 1, policy_.most_clients)) {
    return *lease;
  }
  return over_limit(client.uid, policy_.most_clients, "clients connected",
                    "--max-clients-per-user");
}

Result<Lease> Users::admit_program(const Peer& program) {
  if (auto lease = take({Resource::programs, program.uid, 0}, 1, policy_.most_programs)) {
    return *lease;
  }
  return over_limit(program.uid, policy_.most_programs, "programs registered",
                    "--max-programs-per-user");
}

Result<> Users::check_room_for_session(std::uint32_t owner, std::size_t sessions_held) const {
  if (!is_trusted(owner) && sessions_held >= policy_.most_sessions) {
    return over_limit(owner, policy_.most_sessions, "sessions", "--max-sessions-per-user");
  }
  return {};
}

Result<Lease> Users::reserve(const Rings& rings) {
  auto owned =
      take({Resource::owner_memory, rings.owner, 0}, rings.bytes, policy_.most_owner_memory);
  if (!owned) {
    return over_owner_memory(rings.owner, policy_.most_owner_memory, rings.bytes);
  }
  auto traced = take({Resource::traced_memory, rings.traced_user, rings.session}, rings.bytes,
                     policy_.most_traced_memory);
  if (!traced) {
    return over_limit(rings.traced_user, policy_.most_traced_memory,
                      fmt::format("bytes of rings in a session, and these take {}", rings.bytes),
                      "--max-memory-per-traced-user");
  }
  return with_lease(std::move(*owned), std::move(*traced));
}

Result<> Users::check_ring_size(std::uint32_t owner, std::uint64_t bytes) const {
  if (!is_trusted(owner) && bytes > policy_.most_owner_memory) {
    return over_owner_memory(owner, policy_.most_owner_memory, bytes);
  }
  return {};
}

std::optional<Lease> Users::take(const Account& account, std::uint64_t amount,
                                 std::uint64_t limit) {
  if (is_trusted(std::get<1>(account))) {
    return Lease();
  }
  {
    const std::scoped_lock lock(mutex_);
    const auto found = taken_.find(account);
    if (amount > limit - (found == taken_.end() ? 0 : found->second)) {
      return std::nullopt;
    }
    taken_[account] += amount;
  }
  return Lease(this, [self = shared_from_this(), account, amount](const void* /*this*/) {
    const std::scoped_lock lock(self->mutex_);
    std::uint64_t& left = self->taken_[account];
    left -= amount;
    if (left == 0) {
      self->taken_.erase(account);
    }
  });
}

}  // namespace ringtail::actors
