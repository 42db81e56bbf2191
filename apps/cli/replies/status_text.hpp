#pragma once

// The daemon's replies in words.

#include <string>

#include "apps/flags/flags.hpp"
#include "apps/lib/client/status.hpp"

namespace ringtail::cli {

/// "1 event" or "3 events".
std::string counted(std::uint64_t count, const std::string& noun);

/// "0 lost", or such as "12 lost (10 buffer full, 2 too large)".
std::string describe_loss(const Loss& loss);

std::string describe_matches(const Words& matched);
std::string describe_rule(const Rule& rule, Domain domain);
/// Empty if nothing is set.
std::string describe_rotation(const RotationSchedule& schedule);

std::string describe_output(const SnapshotOutput& output);

/// One line with the name, state and output.
std::string describe_session(const SessionConfig& session);

Words describe_status(const SessionStatus& status);

/// What the end of a recording must tell: loss and its remedy, rules that matched nothing or
/// passed events over, and the daemon's warnings.
Words shortcomings(const SessionStatus& status);

}  // namespace ringtail::cli
