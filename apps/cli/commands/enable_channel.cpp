#include "apps/cli/arguments/operands.hpp"
#include "apps/cli/arguments/setting_flags.hpp"
#include "apps/cli/commands/commands.hpp"
#include "apps/cli/replies/confirmations.hpp"

namespace ringtail::cli {
namespace {

Result<> run_enable_channel(Invocation& call) {
  RINGTAIL_LET(channels, named_channels(call.flags));
  RINGTAIL_LET(settings, read_channel_settings(call.flags, "--output"));
  RINGTAIL_LET(domain, read_domain(call.flags));
  RINGTAIL_LET(session, call.session());
  RINGTAIL_TRY(call.tell(request::EnableChannels{session, domain, channels, settings}));
  confirm_channels(call, session, channels, "enabled");
  return {};
}

}  // namespace

Command enable_channel_command() {
  return {
      {.name = "enable-channel",
       .summary = "Make a channel (a set of rings and its rules), or enable one again",
       .operands = "CHANNEL[,CHANNEL]...",
       .most_operands = 1,
       .flags = session_flag() + domain_flags() + channel_setting_flags("--output"),
       .details = "Settings are fixed when a channel is made. A session has at most 256 channels, "
                  "and a name at most 128 bytes. A TIME is in microseconds, or has a unit: us, ms, "
                  "s, m or h.",
       .examples = {"enable-channel bulk --subbuf-size 4M --num-subbuf 8"}},
      run_enable_channel};
}

}  // namespace ringtail::cli
