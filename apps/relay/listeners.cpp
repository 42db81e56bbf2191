#include "apps/relay/listeners.hpp"

#include <algorithm>

#include "shm/sinks/relay/dial.hpp"

namespace ringtail::relay {
namespace {

struct WantedListener {
  Listener::Role role;
  sinks::TcpAddress address;
};

Result<WantedListener> allowed(const Options& options, Listener::Role role, const Endpoint& place) {
  RINGTAIL_LET(addresses, sinks::resolve(place.host, place.port));
  // babeltrace2 only connects over IPv4.
  const auto ipv4 = std::ranges::find(addresses, AF_INET, [](const sinks::TcpAddress& candidate) {
    return candidate.storage.ss_family;
  });
  const sinks::TcpAddress& address = ipv4 != addresses.end() ? *ipv4 : addresses.front();
  const bool for_senders = role == Listener::Role::senders;
  if (!address.is_loopback() && !options.insecure && !(for_senders && options.tls)) {
    return fail(ErrorCode::permission_denied,
                address.text() + " is not a loopback address" +
                    (for_senders ? ", and anyone who reaches it could write traces; give "
                                   "--tls-cert, --tls-key and --tls-ca, or --insecure"
                                 : ", and live viewers have no TLS, so anyone who reaches it could "
                                   "read the traces; use a tunnel, or give --insecure"));
  }
  return WantedListener{role, address};
}

Result<Listener> listen_at(WantedListener wanted) {
  sinks::TcpAddress& address = wanted.address;
  UniqueFd fd(::socket(address.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const int yes = 1;
  if (!fd || ::setsockopt(fd.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      ::bind(fd.get(), address.get(), address.size) != 0 || ::listen(fd.get(), SOMAXCONN) != 0 ||
      ::getsockname(fd.get(), address.get(), &address.size) != 0) {
    const int reason = errno;
    return fail_errno("cannot listen on " + address.text(), reason);
  }
  return Listener{wanted.role, std::move(fd), address.text(), address.is_loopback()};
}

}  // namespace

Result<std::vector<Listener>> open_listeners(const Options& options) {
  RINGTAIL_LET(control, allowed(options, Listener::Role::senders, options.control));
  RINGTAIL_LET(live, allowed(options, Listener::Role::viewers, options.live));
  std::vector wanted{control, live};
  if (options.data) {
    RINGTAIL_LET(data, allowed(options, Listener::Role::senders, *options.data));
    wanted.push_back(data);
  }
  std::vector<Listener> listeners;
  for (const WantedListener& one : wanted) {
    RINGTAIL_LET(listener, listen_at(one));
    listeners.push_back(std::move(listener));
  }
  return listeners;
}

}  // namespace ringtail::relay
