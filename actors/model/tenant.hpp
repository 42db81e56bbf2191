#pragma once

#include <functional>

#include "actors/model/users.hpp"
#include "shm/drain/buffer.hpp"
#include "shm/drain/stream_spec.hpp"

namespace ringtail::actors {

/// A session as its owner's: the rights that it works with, and the limits that it counts against.
struct Tenant {
  using BufferPtr = std::shared_ptr<drain::Buffer>;

  /// `job`, made to run with the owner's rights on whichever thread calls it.
  template <class Job>
  auto as_owner(Job job) const {
    return [user = owner, job = std::move(job)]() -> decltype(job()) {
      RINGTAIL_LET(rights, ActingAs::user(user));
      return job();
    };
  }

  /// The buffer that `obtain` gives, if the limits have room for it. It counts until it has gone.
  Result<BufferPtr> provide(const drain::StreamSpec& spec,
                            const std::function<Result<BufferPtr>()>& obtain) const;

  /// Fails if a channel from `first_channel` on could never have a buffer.
  Result<> check_channels(const SessionConfig& config, std::size_t first_channel) const;

  std::uint64_t session = 0;
  Credentials owner;
  std::shared_ptr<Users> users;
};

}  // namespace ringtail::actors
