#include "apps/analysis/why/why.hpp"

#include <algorithm>
#include <map>

#include "apps/analysis/text/buffered_writer.hpp"

namespace ringtail::analysis {
namespace {

constexpr std::size_t kSpansForPeople = 3;
constexpr std::size_t kSpansAsJson = 20;
constexpr std::size_t kThreadsForPeople = 10;

std::vector<NameComparison> compare_names(const Explanations& explanations) {
  std::vector<NameComparison> names;
  for (std::uint32_t name = 0; name < explanations.by_name.size(); ++name) {
    if (const CauseProfile& profile = explanations.by_name[name]; profile.durations.count() > 0) {
      NameComparison& added =
          names.emplace_back(NameComparison{name, profile.typical(), profile.slow()});
      added.excess = added.slow.excess_over(added.typical);
    }
  }
  std::ranges::sort(names, {}, [](const NameComparison& each) {
    const std::uint64_t usual = each.slow.count * each.typical.mean(each.typical.time);
    return std::pair(~(each.slow.time - usual), each.name);
  });
  return names;
}

/// Beside a span ten times as long, one of the same name is of no interest.
void drop_lesser_spans(std::vector<ExplainedSpan>& spans) {
  std::map<std::uint32_t, std::uint64_t> longest;
  std::erase_if(spans, [&](const ExplainedSpan& each) {
    const std::uint64_t duration = each.span.duration();
    return duration < longest.try_emplace(each.span.name, duration).first->second / 10;
  });
}

}  // namespace

std::vector<std::string> notes_on(const SchedulerEvents& recorded) {
  const std::string remedy = " For that, record as root with: ringtail record --why -- COMMAND";
  if (!recorded.has_switches) {
    return {"The trace has no scheduler events, so it cannot say what threads waited for." +
            remedy};
  }
  std::vector<std::string> notes;
  if (!recorded.has_wakeups) {
    notes.emplace_back(
        "The trace has no wake-ups, so blocked time includes the wait for a CPU after it.");
  } else if (!recorded.has_wakers) {
    notes.emplace_back("The trace has no sched_waking, so it cannot say who ended a wait.");
  } else if (!recorded.has_interrupts) {
    notes.emplace_back(
        "The trace has no interrupts, so a waker may only have been running when one came.");
  }
  if (!recorded.has_stacks) {
    notes.push_back("The trace has no call stacks, so it cannot name functions." + remedy);
  }
  return notes;
}

Result<> why(Source& source, const WhyOptions& options) {
  RINGTAIL_LET(output, BufferedWriter::open(std::nullopt, source.progress));
  const auto most = [&](std::size_t for_people, std::size_t as_json) {
    const std::size_t count = options.top.value_or(options.as_json ? as_json : for_people);
    return count == 0 ? SIZE_MAX : count;
  };
  source.expect_passes(1);
  Model model(source);
  WhyResult result{model, gather_explanations(model, most(kSpansForPeople, kSpansAsJson))};
  source.warn_of_loss();

  if (!options.top && !options.as_json) {
    drop_lesser_spans(result.explanations.slowest);
  }
  result.names = compare_names(result.explanations);
  result.names.resize(std::min(result.names.size(), most(kSpansForPeople, 0)));
  result.notes = notes_on(result.explanations.recorded);
  std::vector<ExplainedThread>& threads = result.explanations.threads;
  if (result.names.empty() &&
      (!source.options.patterns.empty() || !source.options.filter.empty())) {
    result.notes = {"No finished span was chosen."};
  } else if (result.names.empty() && threads.empty()) {
    result.notes.insert(result.notes.begin(), "There is no finished span or thread to explain.");
  }
  result.more_threads = threads.size() - std::min(threads.size(), most(kThreadsForPeople, 0));
  threads.resize(threads.size() - result.more_threads);

  (options.as_json ? append_why_json : append_why_text)(output.text, result);
  return output.finish();
}

}  // namespace ringtail::analysis
