#include "apps/analysis/report/report.hpp"

#include <algorithm>
#include <filesystem>

#include "apps/analysis/report/page/page.hpp"
#include "apps/analysis/report/timeline.hpp"
#include "apps/analysis/text/buffered_writer.hpp"
#include "apps/analysis/text/json_writer.hpp"
#include "apps/analysis/text/time_text.hpp"

namespace ringtail::analysis {
namespace {

/// Writes the data that the page's script reads. Long lists are flat arrays, to save space.
class ReportData {
 public:
  ReportData(BufferedWriter& output, const Statistics& statistics, const Timeline& timeline)
      : output_(output), json_(output.text), statistics_(statistics), timeline_(timeline) {}

  void write(const Model& model) {
    const Source& source = model.source;
    json_.open('{').key("traces").open('[');
    for (const std::string& path : source.options.paths) {
      std::error_code ignored;
      json_.value(std::filesystem::weakly_canonical(path, ignored).string());
    }
    json_.close(']').key("selection").open('[');
    for (const std::string& pattern : source.options.patterns) {
      json_.value("-e").value(pattern);
    }
    if (!source.options.filter.empty()) {
      json_.value("--filter").value(source.options.filter);
    }
    for (const std::string& host : source.options.hosts) {
      json_.value("--host").value(host);
    }
    for (const std::string& offset : source.options.clock_offsets) {
      json_.value("--clock-offset").value(offset);
    }
    // As text, since a script's numbers cannot hold it.
    json_.close(']').member("origin", std::to_string(statistics_.extent.begin));
    json_.member("began", date_text(statistics_.extent.begin));
    json_.member("duration", statistics_.duration()).member("count", statistics_.total.events);
    json_.member("threadCount", statistics_.by_thread.size());
    json_.member("mostLanes", Timeline::kMostLanes);
    json_.member("processCount", statistics_.by_process.size());
    json_.member("sliceCount", timeline_.slice_count)
        .member("instantCount", timeline_.instant_count);
    json_.member("lost", source.loss_text());
    write_list("warnings", source.warnings, [&](const std::string& text) { json_.value(text); });
    write_list("rate", timeline_.rate, [&](std::uint64_t count) { json_.value(count); });
    write_list("gaps", timeline_.gaps, [&](const Timeline::Loss& gap) {
      json_.open('{').member("begin", gap.begin).member("end", gap.end);
      json_.member("lost", gap.lost.description()).close('}');
    });
    write_lanes(model);
    write_events();
    write_spans();
    json_.close('}');
  }

 private:
  template <class Items, class Write>
  void write_list(std::string_view key, const Items& items, Write write_item) {
    json_.key(key).open('[');
    for (const auto& item : items) {
      write_item(item);
      output_.keep_going();
    }
    json_.close(']');
  }

  void write_lanes(const Model& model) {
    const bool names_hosts = model.threads.has_several_hosts();
    write_list("lanes", timeline_.lanes, [&](const Timeline::Lane& lane) {
      const Process& process = *lane.thread->process;
      json_.open('{').member(
          "thread", lane.has_overlaps ? "Overlapping spans" : printable_text(lane.thread->label()));
      json_.member("process", printable_text(process.pid == kUnknownId ? process.host
                                             : names_hosts ? process.label() + " on " + process.host
                                                           : process.label()));
      json_.member("hasOverlaps", lane.has_overlaps);
      write_list("activity", lane.activity, [&](auto count) { json_.value(count); });
      json_.close('}');
    });
  }

  void write_events() {
    std::size_t row = 0;
    write_list("events", statistics_.by_event, [&](const TallyOf<std::string>& event) {
      json_.open('{').member("name", printable_text(event.subject));
      json_.member("count", event.tally.events).member("bytes", event.tally.bytes());
      write_list("kept", timeline_.instants[row++], [&](const Timeline::Instant& instant) {
        json_.value(instant.time).value(instant.lane).value(instant.fields);
      });
      json_.close('}');
    });
  }

  void write_spans() {
    std::size_t row = 0;
    write_list("spans", statistics_.by_span, [&](const SpanStatistics& span) {
      const Durations& times = span.durations;
      json_.open('{').member("name", printable_text(span.name.text));
      json_.member("kind", span_kind_name(span.name.kind));
      json_.member("count", times.count()).member("total", times.total());
      json_.member("p50", times.percentile(50)).member("p99", times.percentile(99));
      json_.member("max", times.most());
      write_list("leftOut", span.left_out(), [&](const SpanStatistics::LeftOut& left_out) {
        json_.open('[').value(left_out.count).value(left_out.reason).close(']');
      });
      write_list("bars", times.bars(),
                 [&](const Durations::Bar& bar) { json_.value(bar.from).value(bar.count); });
      write_list("kept", timeline_.slices[row++], [&](const Timeline::Slice& slice) {
        json_.value(slice.begin).value(slice.duration).value(slice.lane).value(slice.row);
        json_.value(slice.is_unfinished ? 1 : 0).value(slice.fields);
      });
      json_.close('}');
    });
  }

  BufferedWriter& output_;
  JsonWriter json_;
  const Statistics& statistics_;
  const Timeline& timeline_;
};

template <class Item>
std::uint64_t total_size(const std::vector<std::vector<Item>>& lists) {
  std::uint64_t total = 0;
  for (const auto& list : lists) {
    total += list.size();
  }
  return total;
}

}  // namespace

Result<ReportSummary> write_report(Source& source, const ReportOptions& options) {
  RINGTAIL_LET(output, BufferedWriter::open(options.path, source.progress));
  source.expect_passes(2);
  Model model(source);
  const Statistics statistics = gather_statistics(model);
  const Timeline timeline = collect_timeline(model, statistics, options.detail);
  output.text << page_before_data();
  ReportData(output, statistics, timeline).write(model);
  output.text << page_after_data();
  RINGTAIL_TRY(output.finish());
  source.warn_of_loss();
  return ReportSummary{statistics.total.events,
                       total_size(timeline.slices) < timeline.slice_count ||
                           total_size(timeline.instants) < timeline.instant_count};
}

}  // namespace ringtail::analysis
