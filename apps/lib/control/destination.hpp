#pragma once

#include "apps/lib/control/arena.hpp"
#include "protocol/session/destination.hpp"

namespace ringtail::ctl {

/// `place` is a directory or a URL. It and `tls` may be null.
Result<> read_destination(const char* place, const ringtail_ctl_tls* tls, std::string& directory,
                          Destination& destination);

/// Null if the destination has no TLS.
const ringtail_ctl_tls* c_tls(Arena& arena, const Destination& destination);

}  // namespace ringtail::ctl
