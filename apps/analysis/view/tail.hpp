#pragma once

#include <functional>

#include "apps/analysis/view/view.hpp"
#include "protocol/messages/replies.hpp"

namespace ringtail::analysis {

struct TailOptions {
  std::vector<std::string> patterns;
  std::string filter;
  Colour colour = Colour::automatic;
  bool as_json = false;
};

/// Prints what `fetch` gives as `view` would, in order of time, until the session or standard
/// output ends.
Result<> tail(const TailOptions& options, const std::function<Result<Followed>()>& fetch,
              const Source::Warn& warn);

}  // namespace ringtail::analysis
