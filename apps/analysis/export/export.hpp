#pragma once

#include <optional>
#include <string>

#include "apps/analysis/source/source.hpp"
#include "apps/analysis/text/buffered_writer.hpp"

namespace ringtail::analysis {

enum class ExportFormat : std::uint8_t { json_lines, csv, perfetto };

/// The format that a file's name suggests.
std::optional<ExportFormat> format_of_file(std::string_view path);

/// Writes the selected events to `path`, or to standard output. Returns how many there were.
Result<std::uint64_t> export_events(Source& source, ExportFormat format,
                                    const std::optional<std::string>& path);

std::uint64_t write_csv(Source& source, BufferedWriter& output);
std::uint64_t write_perfetto(Source& source, BufferedWriter& output);

}  // namespace ringtail::analysis
