#include "protocol/os/frame.hpp"

#include <endian.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

namespace ringtail {
namespace {

struct FrameHeader {
  std::uint32_t payload_size;
  std::uint16_t version;
  std::uint16_t descriptor_count;
};

struct alignas(cmsghdr) DescriptorSpace {
  std::array<char, CMSG_SPACE(sizeof(int) * kMaxFrameDescriptors)> bytes{};
};

Failure peer_closed() { return fail(ErrorCode::not_found, "the peer closed the connection"); }

void adopt_descriptors(msghdr& message, std::vector<UniqueFd>& into) {
  for (cmsghdr* part = CMSG_FIRSTHDR(&message); part != nullptr;
       part = CMSG_NXTHDR(&message, part)) {
    if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS) {
      continue;
    }
    for (std::size_t i = 0; i < (part->cmsg_len - CMSG_LEN(0)) / sizeof(int); ++i) {
      int fd = -1;
      std::memcpy(&fd, CMSG_DATA(part) + i * sizeof(int), sizeof(int));
      into.emplace_back(fd);
    }
  }
}

void attach_descriptors(msghdr& message, DescriptorSpace& space,
                        const std::vector<SharedFd>& descriptors) {
  message.msg_control = space.bytes.data();
  message.msg_controllen = CMSG_SPACE(sizeof(int) * descriptors.size());
  cmsghdr* part = CMSG_FIRSTHDR(&message);
  part->cmsg_level = SOL_SOCKET;
  part->cmsg_type = SCM_RIGHTS;
  part->cmsg_len = CMSG_LEN(sizeof(int) * descriptors.size());
  for (std::size_t i = 0; i < descriptors.size(); ++i) {
    const int fd = descriptors[i]->get();
    std::memcpy(CMSG_DATA(part) + i * sizeof(int), &fd, sizeof(int));
  }
}

}  // namespace

Result<bool> FrameReader::receive(int socket, std::string& into, std::size_t wanted) {
  constexpr std::size_t kFirstStep = 1 << 10;
  constexpr std::size_t kLargestStep = 64 << 10;
  while (into.size() < wanted) {
    const std::size_t had = into.size();
    // No more than doubled, so that a peer who has sent only a size holds next to nothing.
    into.resize(std::min(wanted, had + std::clamp(had, kFirstStep, kLargestStep)));
    iovec data{into.data() + had, into.size() - had};
    DescriptorSpace space;
    msghdr message{};
    message.msg_iov = &data;
    message.msg_iovlen = 1;
    message.msg_control = space.bytes.data();
    message.msg_controllen = space.bytes.size();
    const ssize_t count =
        TEMP_FAILURE_RETRY(::recvmsg(socket, &message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT));
    const int reason = errno;
    into.resize(had + static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    if (count == 0 || (count < 0 && reason == ECONNRESET)) {
      return peer_closed();
    }
    if (count < 0) {
      return reason == EAGAIN ? Result<bool>(false) : fail_errno("cannot receive", reason);
    }
    adopt_descriptors(message, frame_.descriptors);
    if (frame_.descriptors.size() > kMaxFrameDescriptors) {
      return fail(ErrorCode::malformed, "a frame carries too many descriptors");
    }
  }
  return true;
}

Result<std::optional<Frame>> FrameReader::read(int socket) {
  RINGTAIL_LET(has_header, receive(socket, header_, sizeof(FrameHeader)));
  if (!has_header) {
    return std::nullopt;
  }
  FrameHeader untrusted{};
  std::memcpy(&untrusted, header_.data(), sizeof untrusted);
  const std::size_t size = le32toh(untrusted.payload_size);
  if (size > payload_limit_) {
    return fail(ErrorCode::limit_exceeded, "a frame of " + std::to_string(size) +
                                               " bytes is over the limit of " +
                                               std::to_string(payload_limit_));
  }
  if (le16toh(untrusted.version) != kProtocolVersion) {
    return fail(ErrorCode::malformed,
                "unknown protocol version " + std::to_string(le16toh(untrusted.version)));
  }
  RINGTAIL_LET(has_payload, receive(socket, frame_.payload, size));
  if (!has_payload) {
    return std::nullopt;
  }
  if (frame_.descriptors.size() > le16toh(untrusted.descriptor_count)) {
    return fail(ErrorCode::malformed, "a frame carries descriptors that it does not declare");
  }
  header_.clear();
  return std::exchange(frame_, {});
}

void FrameWriter::push(std::string_view payload, std::vector<SharedFd> descriptors) {
  const FrameHeader header{htole32(static_cast<std::uint32_t>(payload.size())),
                           htole16(kProtocolVersion),
                           htole16(static_cast<std::uint16_t>(descriptors.size()))};
  std::string bytes(reinterpret_cast<const char*>(&header), sizeof header);
  bytes += payload;
  queue_.push_back({std::move(bytes), std::move(descriptors)});
}

Result<bool> FrameWriter::flush(int socket) {
  while (!queue_.empty()) {
    Pending& next = queue_.front();
    iovec data{next.bytes.data() + next.sent, next.bytes.size() - next.sent};
    DescriptorSpace space;
    msghdr message{};
    message.msg_iov = &data;
    message.msg_iovlen = 1;
    if (next.sent == 0 && !next.descriptors.empty()) {
      attach_descriptors(message, space, next.descriptors);
    }
    const ssize_t count =
        TEMP_FAILURE_RETRY(::sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT));
    if (count < 0) {
      if (errno == EPIPE || errno == ECONNRESET) {
        return peer_closed();
      }
      return errno == EAGAIN ? Result<bool>(false) : fail_errno("cannot send");
    }
    next.sent += static_cast<std::size_t>(count);
    if (next.sent == next.bytes.size()) {
      queue_.pop_front();
    }
  }
  return true;
}

}  // namespace ringtail
