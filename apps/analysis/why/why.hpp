#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/analysis/model/explanations.hpp"
#include "apps/analysis/text/text_buffer.hpp"

namespace ringtail::analysis {

struct WhyOptions {
  /// The most spans, names and threads; 0 for all. Without it, a few for people and more as JSON.
  std::optional<std::size_t> top;
  bool as_json = false;
};

/// Prints to standard output why the slowest spans were slow, or what each thread did.
Result<> why(Source& source, const WhyOptions& options);

/// The spans of one name.
struct NameComparison {
  std::uint32_t name = 0;
  SpanSums typical;
  SpanSums slow;
  /// How much more of each cause a slow one has than a typical one, on average.
  Causes excess;
};

struct WhyResult {
  Model& model;
  Explanations explanations;
  /// Those whose slow spans lost the most time come first.
  std::vector<NameComparison> names;
  /// How many threads were left out.
  std::size_t more_threads = 0;
  /// What the trace lacks for a better answer, and how to record that.
  std::vector<std::string> notes;
};

/// What a trace lacks for a better answer, and how to record that.
std::vector<std::string> notes_on(const SchedulerEvents& recorded);

/// A line of the text about a span. Its texts hold users' names, and are not escaped yet.
struct WhyLine {
  /// Unset for a line that says more of the one above.
  std::optional<Amount> amount;
  std::string label;
  std::string text;
  /// The other thread that it tells of, and the span that this was in.
  const Task* task = nullptr;
  SpanMark span;
};

/// What `append_why_text` has below the span's heading.
std::vector<WhyLine> why_lines(const WhyResult& result, const ExplainedSpan& explained);

void append_why_text(TextBuffer& out, const WhyResult& result);
void append_why_json(TextBuffer& out, const WhyResult& result);

}  // namespace ringtail::analysis
