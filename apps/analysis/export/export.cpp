#include "apps/analysis/export/export.hpp"

#include "apps/analysis/export/event_json.hpp"
#include "apps/analysis/export/write_selected.hpp"

namespace ringtail::analysis {

std::optional<ExportFormat> format_of_file(std::string_view path) {
  if (path.ends_with(".jsonl") || path.ends_with(".ndjson") || path.ends_with(".json")) {
    return ExportFormat::json_lines;
  }
  if (path.ends_with(".pftrace") || path.ends_with(".perfetto-trace")) {
    return ExportFormat::perfetto;
  }
  return path.ends_with(".csv") ? std::optional(ExportFormat::csv) : std::nullopt;
}

Result<std::uint64_t> export_events(Source& source, ExportFormat format,
                                    const std::optional<std::string>& path) {
  RINGTAIL_LET(output, BufferedWriter::open(path, source.progress));
  std::uint64_t count = 0;
  if (format == ExportFormat::json_lines) {
    EventJson json;
    count = write_selected(source, output, {},
                           [&](const reader::Event& event) { json.append(output.text, event); });
  } else if (format == ExportFormat::csv) {
    count = write_csv(source, output);
  } else if (output.is_terminal()) {
    return fail(ErrorCode::usage, "Perfetto's format is binary; name a file with --output");
  } else {
    count = write_perfetto(source, output);
  }
  const bool is_complete = output.keep_going();
  RINGTAIL_TRY(output.finish());
  if (is_complete) {
    source.warn_of_loss();
  }
  return count;
}

}  // namespace ringtail::analysis
