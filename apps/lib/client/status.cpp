#include "apps/lib/client/status.hpp"

namespace ringtail {

Result<std::size_t> find_channel(const SessionStatus& status, Domain domain,
                                 const std::string& name) {
  const std::vector<ChannelConfig>& channels = status.config.channels;
  for (std::size_t index = 0; index < channels.size(); ++index) {
    if (channels[index].domain == domain && channels[index].name == name) {
      return index;
    }
  }
  return fail(ErrorCode::channel_not_found,
              "session " + quote(status.config.settings.name) + " has no channel " + quote(name));
}

const ChannelStatus& channel_status(const SessionStatus& status, std::size_t channel) {
  static const ChannelStatus kNone;
  return channel < status.channels.size() ? status.channels[channel] : kNone;
}

const RuleStatus& rule_status(const SessionStatus& status, std::size_t channel, std::size_t rule) {
  static const RuleStatus kNone;
  const std::vector<RuleStatus>& rules = channel_status(status, channel).rules;
  return rule < rules.size() ? rules[rule] : kNone;
}

Counts total_counts(const SessionStatus& status) {
  Counts total;
  for (const ChannelStatus& channel : status.channels) {
    total += channel.counts;
  }
  return total;
}

}  // namespace ringtail
