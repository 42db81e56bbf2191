#include "actors/session_status.hpp"

namespace ringtail::actors {

Result<SessionStatus> describe(const SessionCore& core, const SessionPrograms& programs,
                               const Gather<drain::StreamReport>::All& reports) {
  const SessionConfig& config = core.record.config;
  SessionStatus status{
      .config = config, .programs = programs.admitted(), .warnings = core.warnings};
  for (std::size_t index = 0; index < reports.size(); ++index) {
    RINGTAIL_LET(report, reports[index]);
    ChannelStatus& channel = status.channels.emplace_back(ChannelStatus{report.counts});
    for (const RuleConfig& rule : config.channels[index].rules) {
      channel.rules.push_back(
          explain(rule.rule, config.channels[index].domain, programs.acquaintance()));
    }
    status.warnings.insert(status.warnings.end(), report.warnings.begin(), report.warnings.end());
  }
  if (const std::size_t missing = programs.missing_buffers(); missing > 0) {
    status.warnings.push_back("the daemon was restarted, and no program has returned " +
                              std::to_string(missing) +
                              " of its buffers: the counts leave those out, and what was "
                              "not yet written from them is lost");
  }
  return status;
}

SessionGauges describe(const SessionConfig& config, const Gather<ChannelGauge>::All& gauges) {
  SessionGauges session{.active = config.active};
  for (std::size_t index = 0; index < gauges.size(); ++index) {
    session.channels.emplace_back(gauges[index].value_or(ChannelGauge{})).name =
        config.channels[index].name;
  }
  return session;
}

}  // namespace ringtail::actors
