#pragma once

#include <functional>
#include <memory>

#include "protocol/messages/requests.hpp"

namespace ringtail {

/// A ControlActor in an actor system of its own, for a caller that is not an actor and does not
/// want CAF's headers. Its threads take no signals.
class ClientActor {
 public:
  explicit ClientActor(std::function<Result<Reply>(const Request&)> transport);
  ~ClientActor();

  /// Sends `request` as its typed message, and waits for the answer.
  Result<Reply> call(Request request);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ringtail
