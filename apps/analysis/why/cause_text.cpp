#include "apps/analysis/why/cause_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apps/analysis/model/hot_functions.hpp"
#include "apps/analysis/text/count_text.hpp"
#include "protocol/ctf/causes.hpp"

namespace ringtail::analysis {
namespace {

struct Wording {
  std::string_view label;
  /// What stands before and after a duration.
  std::string_view verb;
  std::string_view rest;
};

Wording wording_of(Cause::Kind kind, std::string_view call) {
  switch (kind) {
    case Cause::Kind::runnable:
      return {"waiting for a CPU", "waited", " for a CPU"};
    case Cause::Kind::disk:
      // A parent waits for its child in the same way.
      if (call != "vfork" && !call.starts_with("clone")) {
        return {"waiting for disk", "waited", " for disk"};
      }
      [[fallthrough]];
    case Cause::Kind::sleeping:
      return call.ends_with("nanosleep") ? Wording{"sleeping", "slept"}
                                         : Wording{"blocked", "was blocked"};
    case Cause::Kind::queued:
      return {"queued", "was queued"};
    case Cause::Kind::unknown:
      return {"unknown"};
    default:
      return {"running", "ran"};
  }
}

std::string in_call(std::string_view call) {
  if (call == kPageFaultActivity || call == kKernelActivity) {
    return call == kKernelActivity ? " in the kernel" : " in a page fault";
  }
  return call.empty() ? "" : fmt::format(" in {}", call);
}

double percent_of(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
}

std::vector<HotFunction> running_calls(const Causes& causes, const Tasks& tasks) {
  std::vector<HotFunction> calls;
  for (const Amount& amount : causes.all()) {
    if (amount.cause.kind == Cause::Kind::running && amount.cause.call != kNoCall) {
      calls.push_back({.name = tasks.call_name(amount.cause.call), .time = amount.time});
    }
  }
  std::ranges::sort(calls, {},
                    [](const HotFunction& each) { return std::pair(~each.time, each.name); });
  return calls;
}

}  // namespace

std::string cause_label(const Cause& cause, const Tasks& tasks) {
  const std::string& call = tasks.call_name(cause.call);
  return std::string(wording_of(cause.kind, call).label) + in_call(call);
}

std::string cause_clause(const Cause& cause, const std::string& duration, const Tasks& tasks) {
  const std::string& call = tasks.call_name(cause.call);
  const Wording wording = wording_of(cause.kind, call);
  return fmt::format("{}{}{}{}{}", wording.verb, duration.empty() ? "" : " ", duration,
                     wording.rest, in_call(call));
}

std::string site_text(const Cause& cause, Stacks& stacks, std::size_t most_frames) {
  return cause.site == kNoStack ? "" : "at " + stacks.text(cause.site, most_frames);
}

std::string running_text(const Causes& causes, Model& model) {
  constexpr std::size_t kEnoughText = 36;
  constexpr double kLeastPercent = 5;
  constexpr std::uint64_t kFewSamples = 10;
  const Amount sampled = causes.of(Cause::Kind::sampled);
  const std::uint64_t whole = sampled.count > 0 ? sampled.time : causes.time(Cause::Kind::running);
  std::string text;
  for (const HotFunction& hot : sampled.count > 0 ? hot_functions(causes, model.stacks, model.tasks)
                                                  : running_calls(causes, model.tasks)) {
    const double percent = percent_of(hot.time, whole);
    if (text.size() >= kEnoughText ||
        (percent < kLeastPercent && (!text.empty() || sampled.count == 0))) {
      break;
    }
    const std::string inside =
        hot.inside == kPageFaultActivity ? "page faults" : in_call(hot.inside).erase(0, 1);
    text += fmt::format("{}{} {:.0f}%{}", text.empty() ? "" : ", ",
                        hot.name.empty() ? kUnknownFunction : hot.name, percent,
                        inside.empty() || hot.inside == hot.name ? "" : " (" + inside + ")");
  }
  const bool has_few = sampled.count > 0 && sampled.count < kFewSamples;
  return text + (has_few ? ", of only " + counted(sampled.count, "sample") : "");
}

}  // namespace ringtail::analysis
