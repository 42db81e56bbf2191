#pragma once

#include "actors/users/peer.hpp"
#include "protocol/messages/requests.hpp"

namespace ringtail::actors {

/// A request, and who made it.
struct Command {
  using Reply = ringtail::Reply;
  Peer peer;
  Request request;
  /// A trigger rotates no empty chunk, and its request for the status never overtakes another.
  bool by_trigger = false;
};

}  // namespace ringtail::actors
