#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>

#include "actors/users/peer.hpp"
#include "protocol/session/config.hpp"

namespace ringtail::actors {

/// Whom root's daemon serves besides root, and how much each of them may take.
struct UserPolicy {
  /// The tracing group, whose members may have sessions.
  std::optional<std::uint32_t> group;
  std::uint64_t most_programs = 4096;
  std::uint64_t most_clients = 256;
  std::uint64_t most_sessions = 128;
  /// Bytes of rings: in all the sessions of one owner, and for one user's programs in one session.
  std::uint64_t most_owner_memory = UINT64_MAX;
  std::uint64_t most_traced_memory = UINT64_MAX;
};

/// Counts against a limit until its last copy has gone.
using Lease = std::shared_ptr<const void>;

/// `held`, which from now on also keeps `lease`.
template <class T>
std::shared_ptr<T> with_lease(std::shared_ptr<T> held, Lease lease) {
  T* const pointer = held.get();
  return {std::make_shared<std::pair<Lease, std::shared_ptr<T>>>(std::move(lease), std::move(held)),
          pointer};
}

/// Applies a UserPolicy. Root and the daemon's own user have no limits. Thread-safe.
class Users : public std::enable_shared_from_this<Users> {
 public:
  explicit Users(UserPolicy policy = {}, Credentials daemon = Credentials::current())
      : policy_(policy), daemon_(std::move(daemon)) {}

  /// The user for whom a client's requests are carried out; fails if it may make none.
  Result<Peer> identify(Peer client) const;

  Result<Lease> admit_client(const Peer& client);
  Result<Lease> admit_program(const Peer& program);
  Result<> check_room_for_session(std::uint32_t owner, std::size_t sessions_held) const;

  struct Rings {
    std::uint64_t session = 0;
    std::uint32_t owner = 0;
    std::uint32_t traced_user = 0;
    std::uint64_t bytes = 0;
  };
  Result<Lease> reserve(const Rings& rings);

  /// Fails if rings of this size could never be reserved for `owner`.
  Result<> check_ring_size(std::uint32_t owner, std::uint64_t bytes) const;

  /// Whoever owns a ring's file can shorten it, which kills the programs that write to it. So a
  /// member's session with rings in files records only that member's programs.
  bool records_only_own_programs(std::uint32_t owner, const SessionSettings& settings) const {
    return !is_trusted(owner) && !settings.shm_path.empty();
  }

 private:
  enum class Resource : std::uint8_t { programs, clients, owner_memory, traced_memory };
  /// The last member is a session's id, or 0.
  using Account = std::tuple<Resource, std::uint32_t, std::uint64_t>;

  bool is_trusted(std::uint32_t uid) const { return uid == 0 || uid == daemon_.uid; }

  /// Nothing if the account would go over `limit`.
  std::optional<Lease> take(const Account& account, std::uint64_t amount, std::uint64_t limit);

  const UserPolicy policy_;
  const Credentials daemon_;
  std::mutex mutex_;
  std::map<Account, std::uint64_t> taken_;
};

}  // namespace ringtail::actors
