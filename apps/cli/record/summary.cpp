#include "apps/cli/record/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "apps/cli/arguments/snapshot_on.hpp"
#include "apps/cli/record/log_rules.hpp"
#include "apps/cli/record/user_channel.hpp"
#include "apps/cli/replies/status_json.hpp"
#include "apps/cli/replies/status_text.hpp"
#include "apps/flags/quantities.hpp"
#include "protocol/ctf/causes.hpp"

namespace ringtail::cli {
namespace {

/// `path` as a shell reads it back.
std::string shell_word(const std::string& path) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("/._-+:@", c) != nullptr;
  };
  return std::ranges::all_of(path, is_plain) ? path : quoted_for_shell(path);
}

/// The counts cannot tell: they leave out what a killed daemon wrote from rings that are gone.
bool holds_packets(const std::string& trace) {
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(trace, error), end;
       !error && entry != end; entry.increment(error)) {
    if (entry->path().extension() == ".idx") {
      return true;
    }
  }
  return false;
}

/// Why a recording that lost nothing is empty; nothing if the warnings have already said why.
std::string explain_empty(const Recording& recording) {
  for (const ChannelStatus& channel : recording.status.channels) {
    for (const RuleStatus& rule : channel.rules) {
      if (!rule.matched.empty()) {
        return "The selected events exist, but none happened or passed the filter.";
      }
      if (!rule.notes.empty() && rule.notes[0].find("no instrumented") != std::string::npos) {
        return recording.was_attached
                   ? "The process has no events of its own. Try --why, --usdt or --call, which "
                     "need none."
                   : "No instrumented program ran. Add a RINGTAIL_EVENT line and link with "
                     "`pkg-config --libs ringtail`, or try --malloc, which needs neither.";
      }
    }
  }
  return {};
}

bool has_waits(const SessionConfig& config) {
  return std::ranges::any_of(config.channels, [](const ChannelConfig& channel) {
    return std::ranges::any_of(
        channel.rules, [](const RuleConfig& entry) { return entry.rule.pattern == kWaitEvent; });
  });
}

SessionStatus without_unasked_rules(const Recording& recording) {
  SessionStatus status = recording.status;
  hide_unmatched_log_rules(status);
  const std::string pieces = work_for_pattern();
  for (ChannelConfig& channel : status.config.channels) {
    for (RuleConfig& entry : channel.rules) {
      entry.enabled = entry.enabled && entry.rule.pattern != pieces;
    }
    if (!recording.expects_programs && channel.domain != Domain::kernel) {
      channel.rules.clear();
    }
  }
  return status;
}

}  // namespace

void summarize(Console& console, const Recording& recording) {
  const Counts& counts = recording.counts;
  if (recording.end.signal != 0) {
    console.remark(fmt::format("The command was ended by signal {} ({}).", recording.end.signal,
                               ::strsignal(recording.end.signal)));
  }
  const bool only_triggered = !recording.triggers.empty() && counts.recorded == 0;
  if (!only_triggered) {
    console.remark(fmt::format("Recorded {} ({}), {}.", counted(counts.recorded, "event"),
                               describe_size(counts.bytes), describe_loss(counts.lost)));
  }
  const Json triggers = summarize_snapshots(console, recording.triggers);
  console.warn(shortcomings(without_unasked_rules(recording)));
  if (counts.recorded != 0 || holds_packets(recording.trace)) {
    console.remark("The trace is in " + recording.trace);
    console.remark(fmt::format("Read it with: ringtail {} {}",
                               has_waits(recording.status.config) ? "why" : "view",
                               shell_word(recording.trace)));
  } else if (const std::string why = explain_empty(recording);
             counts.lost.total() == 0 && !why.empty() && !only_triggered) {
    console.remark(why);
  }
  console.document() = {{"trace", text_or_null(recording.trace)},
                        {"exit_status", recording.end.status},
                        {"signal", recording.end.signal == 0 ? Json() : Json(recording.end.signal)},
                        {"counts", json_of(counts)},
                        {"session", json_of(recording.status)},
                        {"triggers", triggers}};
}

}  // namespace ringtail::cli
