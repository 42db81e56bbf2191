#pragma once

// A trigger for slow spans. A scoped span knows its length, so the program passes on only the slow
// ones. A request may end in any process, so the daemon pairs its events, which it fetches on a
// timer. Either way a fast span wakes nobody.

#include "actors/trigger/watch.hpp"
#include "protocol/messages/requests.hpp"

namespace ringtail::actors {

/// What sets the trigger's own session up. `contexts` are those that its captures need.
std::vector<Request> requests_to_watch_spans(const TriggerCondition& condition,
                                             std::vector<std::string> contexts);

std::unique_ptr<Watch> make_span_watch(const TriggerCondition& condition, std::uint64_t fired,
                                       std::shared_ptr<PendingFirings> firings);

}  // namespace ringtail::actors
