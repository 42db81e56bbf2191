#include "shm/tracer/parking.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>

#include "protocol/os/frame.hpp"
#include "protocol/os/system.hpp"
#include "protocol/os/unix_address.hpp"

namespace ringtail::tracer {
namespace {

UniqueFd stream_socket() {
  return UniqueFd(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

}  // namespace

void Parking::open() {
  name_ = "ringtail-parked-" + std::to_string(random_id());
  const auto address = UnixAddress::of_abstract_name(name_);
  if (UniqueFd fd = stream_socket();
      fd && ::bind(fd.get(), address.get(), address.size()) == 0 && ::listen(fd.get(), 1) == 0) {
    listener_ = GuardedFd(std::move(fd));
  }
}

void Parking::keep_out_of_the_way() {
  constexpr rlim_t kHighest = 255;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const auto number = static_cast<int>(std::min(limit.rlim_cur - 1, kHighest));
  if (UniqueFd moved(::fcntl(descriptor(), F_DUPFD_CLOEXEC, number)); moved) {
    listener_ = GuardedFd(std::move(moved));
  }
}

void Parking::leave(std::span<GuardedFd* const> descriptors) const {
  FrameWriter writer;
  std::vector<SharedFd> batch;
  for (GuardedFd* descriptor : descriptors) {
    if (UniqueFd fd = descriptor->lend(); fd) {
      batch.push_back(share(std::move(fd)));
    }
    if (batch.size() == kMaxFrameDescriptors || descriptor == descriptors.back()) {
      writer.push({}, std::exchange(batch, {}));
    }
  }
  const auto address = UnixAddress::of_abstract_name(name_);
  if (const UniqueFd fd = stream_socket();
      ::connect(fd.get(), address.get(), address.size()) == 0) {
    static_cast<void>(writer.flush(fd.get()));
  }
}

void Parking::collect(int listener, std::span<GuardedFd* const> descriptors) {
  const UniqueFd connection(::accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  FrameReader reader(0);
  for (auto frame = reader.read(connection.get()); frame && *frame;
       frame = reader.read(connection.get())) {
    for (UniqueFd& fd : (*frame)->descriptors) {
      // Anyone may send to the socket, but only our own files are recognised.
      GuardedFd arrived(std::move(fd));
      const auto place = std::ranges::find_if(
          descriptors, [&](const GuardedFd* lent) { return lent->is_same_file(arrived); });
      if (place != descriptors.end()) {
        **place = std::move(arrived);
      }
    }
  }
}

}  // namespace ringtail::tracer
