#include "apps/cli/arguments/operands.hpp"
#include "apps/cli/arguments/setting_flags.hpp"
#include "apps/cli/commands/commands.hpp"
#include "apps/cli/replies/confirmations.hpp"

namespace ringtail::cli {
namespace {

Result<> run_disable_channel(Invocation& call) {
  RINGTAIL_LET(channels, named_channels(call.flags));
  RINGTAIL_LET(domain, read_domain(call.flags));
  RINGTAIL_LET(session, call.session());
  RINGTAIL_TRY(call.tell(request::DisableChannels{session, domain, channels}));
  confirm_channels(call, session, channels, "disabled");
  return {};
}

}  // namespace

Command disable_channel_command() {
  return {{.name = "disable-channel",
           .summary = "Stop recording to a channel, and keep its rules",
           .operands = "CHANNEL[,CHANNEL]...",
           .most_operands = 1,
           .flags = session_flag() + domain_flags(),
           .examples = {"disable-channel bulk"}},
          run_disable_channel};
}

}  // namespace ringtail::cli
