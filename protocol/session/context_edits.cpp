#include <algorithm>

#include "protocol/rules/nearest.hpp"
#include "protocol/session/channel_edits.hpp"
#include "protocol/session/checks.hpp"
#include "protocol/session/domains.hpp"
#include "protocol/session/edits.hpp"
#include "protocol/session/kernel_rules.hpp"
#include "protocol/session/limits.hpp"

namespace ringtail {
namespace {

Result<Context> parse_context_with_hint(const std::string& name, Domain domain) {
  auto context = parse_context(name);
  if (!context && context.error().code == ErrorCode::invalid_argument) {
    context.error().message += nearest_hint(name, context_names_in(domain));
  }
  if (context) {
    RINGTAIL_TRY(check_context_in(domain, *context));
  }
  return context;
}

Result<std::vector<ChannelConfig*>> channels_for(SessionConfig& config,
                                                 const request::AddContexts& add) {
  std::vector<ChannelConfig*> channels;
  const Domain domain = domain_of_channel(add.domain, add.channel);
  for (ChannelConfig& channel : config.channels) {
    // As in LTTng, the agents' channels count among those of the user domain.
    if (add.channel.empty() && (channel.domain == domain ||
                                (domain == Domain::user && channel.domain != Domain::kernel))) {
      channels.push_back(&channel);
    }
  }
  if (channels.empty()) {
    RINGTAIL_LET(channel, add.channel.empty() ? existing_or_new_channel(config, domain, "")
                                              : existing_channel(config, domain, add.channel));
    channels.push_back(channel);
  }
  return channels;
}

/// False if the channel already gives those events the context.
Result<bool> add_context(ChannelConfig& channel, const ContextConfig& added) {
  const std::string field = context_field(added.context).name;
  for (const ContextConfig& held : channel.contexts) {
    if (held.context == added.context) {
      if (held.event_pattern == "*" || held.event_pattern == added.event_pattern) {
        return false;
      }
    } else if (context_field(held.context).name == field) {
      return fail(ErrorCode::context_exists, "contexts " + quote(held.context.name) + " and " +
                                                 quote(added.context.name) +
                                                 " would both be recorded as " + quote(field));
    }
  }
  if (added.event_pattern == "*") {
    std::erase_if(channel.contexts,
                  [&](const ContextConfig& held) { return held.context == added.context; });
  }
  channel.contexts.push_back(added);
  RINGTAIL_TRY(check_count(channel.contexts.size(), kMaxChannelContexts, "a channel", "contexts"));
  return true;
}

}  // namespace

Result<Done> apply(SessionConfig& config, const request::AddContexts& add) {
  if (add.contexts.empty()) {
    return fail(ErrorCode::invalid_argument, "no context is named");
  }
  RINGTAIL_TRY(validate_pattern(add.event_pattern, "event pattern"));
  RINGTAIL_LET(channels, channels_for(config, add));
  for (const std::string& name : add.contexts) {
    RINGTAIL_LET(context, parse_context_with_hint(name, add.domain));
    bool is_new = false;
    for (ChannelConfig* channel : channels) {
      RINGTAIL_LET(added, add_context(*channel, {context, add.event_pattern}));
      is_new = is_new || added;
    }
    if (!is_new) {
      return fail(ErrorCode::context_exists,
                  (channels.size() == 1 ? "channel " + quote(channels.front()->name)
                                        : std::string("every channel")) +
                      " already has context " + quote(name));
    }
  }
  RINGTAIL_TRY(check_config_size(config));
  return Done{};
}

}  // namespace ringtail
