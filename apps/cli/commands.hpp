#pragma once

#include <vector>

#include "apps/cli/command.hpp"

namespace ringtail::cli {

/// In the order that help lists them.
std::vector<Command> all_commands();

/// Those that manage sessions, all of which LTTng has too.
std::vector<Command> session_commands();

Command view_command();
Command tail_command();
Command rotate_command();
Command enable_rotation_command();
Command disable_rotation_command();
Command stats_command();
Command report_command();
Command export_command();
Command record_command();
Command recover_command();
Command calibrate_command();
Command create_command();
Command register_consumer_command();
Command start_command();
Command stop_command();
Command destroy_command();
Command set_session_command();
Command clear_command();
Command regenerate_command();
Command status_command();
Command list_command();
Command enable_channel_command();
Command disable_channel_command();
Command enable_event_command();
Command disable_event_command();
Command add_context_command();
Command track_command();
Command untrack_command();
Command snapshot_command();
Command add_trigger_command();
Command list_triggers_command();
Command remove_trigger_command();
Command notifications_command();
Command save_command();
Command load_command();
Command compat_env_command();

}  // namespace ringtail::cli
