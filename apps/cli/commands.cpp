#include "apps/cli/commands.hpp"

#include <algorithm>

namespace ringtail::cli {

std::vector<Command> session_commands() {
  return {create_command(),
          enable_event_command(),
          disable_event_command(),
          start_command(),
          stop_command(),
          destroy_command(),
          status_command(),
          list_command(),
          enable_channel_command(),
          disable_channel_command(),
          add_context_command(),
          track_command(),
          untrack_command(),
          snapshot_command(),
          save_command(),
          load_command(),
          set_session_command(),
          add_trigger_command(),
          list_triggers_command(),
          remove_trigger_command(),
          rotate_command(),
          enable_rotation_command(),
          disable_rotation_command(),
          clear_command(),
          regenerate_command()};
}

std::vector<Command> all_commands() {
  std::vector<Command> commands{record_command(), view_command(),   tail_command(),
                                stats_command(),  report_command(), export_command()};
  std::ranges::move(session_commands(), std::back_inserter(commands));
  commands.push_back(notifications_command());
  commands.push_back(register_consumer_command());
  commands.push_back(recover_command());
  commands.push_back(calibrate_command());
  commands.push_back(compat_env_command());
  return commands;
}

}  // namespace ringtail::cli
