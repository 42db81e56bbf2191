#include "protocol/session/edits.hpp"

#include <algorithm>
#include <array>

#include "protocol/session/checks.hpp"
#include "protocol/session/destination.hpp"
#include "protocol/session/limits.hpp"

namespace ringtail {
namespace {

Result<> check_live(const SessionSettings& settings) {
  if (!is<place::Relay>(place_of("", settings.destination)) ||
      settings.mode != SessionMode::regular) {
    return fail(
        ErrorCode::invalid_argument,
        "a live session streams to a relay: it has no other output, and takes no snapshots");
  }
  if (settings.live_timer_us < kMinTimerUs || settings.live_timer_us > kMaxTimerUs) {
    return fail(ErrorCode::invalid_argument, "the live timer must be from 1 ms to 24 hours");
  }
  return {};
}

}  // namespace

std::string date_time_stamp(std::time_t time) {
  std::tm local{};
  ::tzset();
  ::localtime_r(&time, &local);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y%m%d-%H%M%S", &local)};
}

Result<SessionConfig> make_session(SessionSettings settings, const Home& home, std::time_t now) {
  const std::string directory =
      (settings.name.empty() ? "auto" : settings.name) + "-" + date_time_stamp(now);
  if (settings.name.empty()) {
    settings.name = directory;
  }
  RINGTAIL_TRY(check_file_name(settings.name, "session name", kMaxSessionNameLength));
  RINGTAIL_LET(destination, checked_destination(settings.destination));
  settings.destination = destination;
  if (!destination.url.empty() && !settings.output.empty()) {
    return fail(ErrorCode::invalid_argument, "a session cannot have both a directory and a URL");
  }
  RINGTAIL_TRY(settings.live_timer_us != 0 ? check_live(settings) : Result<>());
  if (settings.no_output && (!settings.output.empty() || !destination.url.empty())) {
    return fail(ErrorCode::invalid_argument, "a session cannot have both an output and no output");
  }
  if (settings.keep_free && settings.mode == SessionMode::regular &&
      (settings.no_output || !destination.url.empty())) {
    return fail(ErrorCode::invalid_argument,
                "a session that writes no files has no disk to keep free; a relay has a "
                "--keep-free of its own");
  }
  if (!settings.no_output && destination.url.empty()) {
    RINGTAIL_LET(output,
                 checked_directory(settings.output.empty() ? home.trace_directory + "/" + directory
                                                           : settings.output,
                                   "output directory"));
    settings.output = std::move(output);
  }
  if (!settings.shm_path.empty()) {
    RINGTAIL_LET(shm_path, checked_directory(settings.shm_path, "shared-memory directory"));
    settings.shm_path = std::move(shm_path);
  }

  SessionConfig config{.settings = std::move(settings), .created = now};
  for (unsigned kind = 0; kind <= static_cast<unsigned>(wire_last(TrackerKind{})); ++kind) {
    config.trackers.push_back({static_cast<TrackerKind>(kind)});
  }
  if (config.settings.mode == SessionMode::snapshot && !config.settings.no_output) {
    RINGTAIL_TRY(apply(config, request::AddSnapshotOutput{.output = {.path = config.settings.output,
                                                                     .destination = destination}}));
  }
  return config;
}

Result<SessionSettings> with_consumer(SessionSettings settings, const std::string& socket) {
  if (!settings.streams() || settings.live_timer_us != 0) {
    return fail(ErrorCode::invalid_argument,
                "session " + quote(settings.name) +
                    " cannot have a consumer: it is live, takes snapshots or has no output");
  }
  RINGTAIL_LET(destination, checked_destination({location_of(place::Consumer{socket})}));
  settings.destination = destination;
  settings.output.clear();
  settings.keep_free.reset();
  return settings;
}

Result<Done> apply(SessionConfig& config, const request::Start& /*start*/) {
  const std::string session = "session " + quote(config.settings.name);
  if (config.active) {
    return fail(ErrorCode::already_started, session + " is already started");
  }
  config.active = true;
  Done done;
  if (std::ranges::none_of(config.channels, [](const ChannelConfig& channel) {
        return channel.enabled && std::ranges::any_of(channel.rules, &RuleConfig::enabled);
      })) {
    done.warnings.push_back(session +
                            " records nothing yet: no rule is enabled in an enabled channel");
  }
  return done;
}

}  // namespace ringtail
