#pragma once

#include <memory>

#include "actors/users/users.hpp"
#include "shm/drain/buffer.hpp"
#include "shm/drain/stream_spec.hpp"

namespace ringtail::actors {

struct ObtainBuffer {
  using Reply = std::shared_ptr<drain::Buffer>;
  enum class Source : std::uint8_t { new_buffer, ring_file, returned };

  drain::StreamSpec spec;
  Source source = Source::new_buffer;
  SharedFd returned;
};

/// Makes a session's buffers, within its owner's limits. It blocks, so it is a worker's.
class BufferMaker {
 public:
  BufferMaker(std::uint64_t session, Credentials owner, std::shared_ptr<Users> users)
      : session_(session), owner_(std::move(owner)), users_(std::move(users)) {}

  /// The buffer counts against the limits until it has gone.
  Result<ObtainBuffer::Reply> handle(const ObtainBuffer& obtain) const;

 private:
  std::uint64_t session_;
  Credentials owner_;
  std::shared_ptr<Users> users_;
};

/// Fails if a channel from `first_channel` on could never have a buffer within `owner`'s limits.
Result<> check_ring_sizes(const Users& users, std::uint32_t owner, const SessionConfig& config,
                          std::size_t first_channel);

}  // namespace ringtail::actors
