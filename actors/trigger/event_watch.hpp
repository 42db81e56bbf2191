#pragma once

#include "actors/trigger/watch.hpp"

namespace ringtail::actors {

/// Counts every event, also those that the rings had no room for, and decodes those that a
/// notification is due for.
std::unique_ptr<Watch> make_event_watch(const TriggerConfig& trigger, std::uint64_t fired,
                                        std::shared_ptr<PendingFirings> firings);

}  // namespace ringtail::actors
