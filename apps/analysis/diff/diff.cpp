#include "apps/analysis/diff/diff.hpp"

#include <algorithm>

#include "apps/analysis/text/buffered_writer.hpp"

namespace ringtail::analysis {

Result<bool> diff(Source& before, Source& after, const DiffOptions& options) {
  RINGTAIL_LET(output, BufferedWriter::open(std::nullopt, after.progress));
  DiffResult result{options, {Summary(before), Summary(after)}};
  for (const Condition& condition : options.conditions) {
    RINGTAIL_LET(excesses, condition.check(result.comparison));
    result.excesses.insert(result.excesses.end(), excesses.begin(), excesses.end());
  }
  for (const Source* source : {&before, &after}) {
    for (const std::string& warning : source->warnings) {
      result.warnings.push_back((source == &before ? "before: " : "after: ") + warning);
    }
  }
  (options.as_json ? append_diff_json : append_diff_text)(output.text, result);
  RINGTAIL_TRY(output.finish());
  return result.has_failed();
}

std::pair<std::vector<const ComparedSubject*>, std::size_t> DiffResult::rows_of(Topic topic) const {
  std::vector<const ComparedSubject*> first;
  std::size_t count = 0;
  for (const ComparedSubject& row : rows) {
    if (row.subject.topic == topic && (++count <= options.top || options.top == 0)) {
      first.push_back(&row);
    }
  }
  return {first, count};
}

std::vector<CauseChange> DiffResult::causes_of(const Subject* subject) const {
  const auto& [before, after] = comparison;
  return subject != nullptr
             ? cause_changes(before[*subject].causes, after[*subject].causes, options.noise)
             : cause_changes(before.causes, after.causes, options.noise);
}

bool DiffResult::has_failed() const { return std::ranges::any_of(excesses, &Excess::fails); }

}  // namespace ringtail::analysis
