#pragma once

#include "actors/session_programs.hpp"

namespace ringtail::actors {

/// A session's status, from the reports of its channels.
Result<SessionStatus> describe(const SessionCore& core, const SessionPrograms& programs,
                               const Gather<drain::StreamReport>::All& reports);

SessionGauges describe(const SessionConfig& config, const Gather<ChannelGauge>::All& gauges);

}  // namespace ringtail::actors
