#pragma once

#include <functional>

#include "actors/answer.hpp"
#include "protocol/messages/requests.hpp"
#include "protocol/os/home.hpp"

namespace ringtail::actors {

/// Serves an ordinary request as if the user who is loading had made it.
using Serve = std::function<void(const Request&, const Answer<Reply>&)>;

/// Builds the session one request at a time, and destroys it if one fails. A session that it was to
/// replace is then made again from its configuration.
void load_session(const request::LoadSession& untrusted, const Home& home, const Serve& serve,
                  const Answer<Reply>& answer);

}  // namespace ringtail::actors
