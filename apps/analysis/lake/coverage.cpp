#include "apps/analysis/lake/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "apps/analysis/source/source.hpp"
#include "protocol/os/file.hpp"

namespace ringtail::analysis {
namespace {

std::string key_of(Coverage::Of what, const reader::Stream& stream) {
  static constexpr std::array kNames{"events", "open spans", "gaps"};
  const auto& header = stream.trace->metadata->packet_header;
  const bool has_instance =
      header && std::ranges::count(header->members, "stream_instance_id", &reader::Type::name) > 0;
  const std::string& path = stream.files.front().path;
  return fmt::format(
      "{} {} {}", kNames.at(static_cast<std::size_t>(what)), stream.ids.first,
      has_instance ? std::to_string(stream.ids.second) : digest_of(path.substr(path.rfind('/'))));
}

/// Wraps around, as the reader's clocks do.
std::int64_t shifted(std::int64_t time, std::uint64_t by) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time) + by);
}

std::uint64_t clock_offset_of(const reader::Stream& stream) {
  return stream.trace->metadata->streams.at(stream.ids.first)
      .clock.value_or(reader::Clock())
      .offset;
}

}  // namespace

std::string digest_of(std::string_view text) {
  // FNV-1a.
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text) {
    hash = (hash ^ byte) * 0x100000001b3;
  }
  return fmt::format("{:016x}", hash);
}

Result<Coverage> Coverage::load(const Lake& lake, const reader::Trace& trace) {
  const reader::Metadata& metadata = *trace.metadata;
  const std::string host = digest_of(metadata.env("hostname"));
  const std::string_view identity =
      metadata.uuid.empty() ? std::string_view(trace.metadata_path) : metadata.identity();
  Coverage coverage;
  coverage.path_ = fmt::format("{}/added/{}/{}", kLakeState, host, digest_of(identity));
  const std::string path = lake.path(coverage.path_);
  if (::access(path.c_str(), F_OK) == 0 || errno != ENOENT) {
    RINGTAIL_LET(text, read_file(path));
    coverage.loaded_ = std::move(text);
    RINGTAIL_TRY(coverage.parse());
  }
  return coverage;
}

Result<> Coverage::parse() try {
  const auto json = nlohmann::ordered_json::parse(loaded_);
  json.at("latest").get_to(latest_);
  json.at("marks").get_to(marks_);
  json.at("ranges").get_to(ranges_);
  return {};
} catch (const nlohmann::json::exception& error) {
  return fail(ErrorCode::malformed, "the lake's " + quote(path_) + " is damaged: " + error.what());
}

Coverage::Ranges Coverage::covered(Of what, const reader::Stream& stream) const {
  Ranges all;
  if (const auto found = ranges_.find(key_of(what, stream)); found != ranges_.end()) {
    const std::uint64_t offset = clock_offset_of(stream);
    for (const auto& [begin, end] : found->second) {
      all.push_back({shifted(begin, offset), shifted(end, offset)});
    }
  }
  return all;
}

Coverage::Ranges Coverage::missing(Of what, const reader::Stream& stream,
                                   reader::TimeRange range) const {
  Ranges parts;
  for (const reader::TimeRange& known : covered(what, stream)) {
    if (known.end < range.begin || known.begin > range.end) {
      continue;
    }
    if (known.begin > range.begin) {
      parts.push_back({range.begin, known.begin - 1});
    }
    if (known.end >= range.end) {
      return parts;
    }
    range.begin = known.end + 1;
  }
  if (range.begin <= range.end) {
    parts.push_back(range);
  }
  return parts;
}

void Coverage::cover(Of what, const reader::Stream& stream, reader::TimeRange range) {
  const std::uint64_t back = 0 - clock_offset_of(stream);
  const std::int64_t end = shifted(range.end, back);
  std::int64_t& known =
      ranges_[key_of(what, stream)].try_emplace(shifted(range.begin, back), end).first->second;
  known = std::max(known, end);
  latest_ = std::max(latest_, range.end);
}

Result<> Coverage::store_in(LakeChange& change) const {
  const std::string text =
      nlohmann::ordered_json{{"latest", latest_}, {"marks", marks_}, {"ranges", ranges_}}.dump();
  if (text == loaded_) {
    return {};
  }
  RINGTAIL_LET(draft, change.draft_of(path_));
  return replace_file(draft, text);
}

bool Coverage::is_current(const Lake& lake) const {
  return read_file(lake.path(path_)).value_or("") == loaded_;
}

void Coverage::remove_before(const Lake& lake, Day day, LakeChange& change) {
  const auto entries_of = [&](const std::string& folder) {
    std::vector<std::string> paths = list_directory(lake.path(folder)).value_or({});
    for (std::string& path : paths) {
      path.insert(0, folder + "/");
    }
    return paths;
  };
  for (const std::string& host : entries_of(std::string(kLakeState) + "/added")) {
    for (const std::string& path : entries_of(host)) {
      Coverage coverage;
      coverage.loaded_ = read_file(lake.path(path)).value_or("");
      if (coverage.parse() && day_of(coverage.latest_) < day) {
        change.remove(path);
      }
    }
  }
}

}  // namespace ringtail::analysis
