#include "apps/cli/replies/confirmations.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/replies/status_json.hpp"
#include "apps/cli/replies/status_text.hpp"
#include "apps/flags/quantities.hpp"

namespace ringtail::cli {

void show_status(Invocation& call, const SessionStatus& status) {
  for (const std::string& line : describe_status(status)) {
    call.console.say(line);
  }
  call.console.document()["session"] = json_of(status);
}

void report_ending(Invocation& call, const SessionStatus& status, const std::string& verb) {
  const Counts counts = total_counts(status);
  const std::string figures = fmt::format(
      ": {} recorded ({}){}, {}", counted(counts.recorded, "event"), describe_size(counts.bytes),
      counts.buffered == 0 ? "" : fmt::format(", {} buffered", counts.buffered),
      describe_loss(counts.lost));
  call.console.say(fmt::format("Session {} {}{}.", status.config.settings.name, verb,
                               call.flags.has("--no-wait") ? "" : figures));
  call.console.warn(shortcomings(status));
}

Flag no_wait_flag() {
  return {"-n,--no-wait", "", "Omit the counts; the trace is complete on return in any case"};
}

void confirm_channels(Invocation& call, const std::string& session, const Words& channels,
                      const std::string& verb) {
  for (const std::string& channel : channels) {
    call.confirm(session, fmt::format("Session {}: channel {} {}.", session, channel, verb));
  }
  call.console.document()["channels"] = channels;
}

std::string in_channel(const std::string& channel) {
  return channel.empty() ? "" : " in channel " + channel;
}

}  // namespace ringtail::cli
