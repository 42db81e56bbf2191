#include "apps/analysis/lake/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apps/analysis/source/source.hpp"
#include "apps/analysis/source/time_range.hpp"
#include "protocol/ctf/edition.hpp"
#include "protocol/os/file.hpp"

namespace ringtail::analysis {
namespace {

std::string key_of(Coverage::Of what, const reader::Stream& stream) {
  static constexpr std::array kNames{"events", "open spans", "lost packets", "lost events"};
  if (what == Coverage::Of::states) {
    return "states";
  }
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

Coverage::Axis::Axis(Of what, const reader::Stream& stream)
    : key(key_of(what, stream)), offset(what == Of::lost_events ? 0 : clock_offset_of(stream)) {}

std::int64_t Coverage::Axis::stored(std::int64_t value) const { return shifted(value, 0 - offset); }
std::int64_t Coverage::Axis::restored(std::int64_t value) const { return shifted(value, offset); }

Result<Coverage> Coverage::load(const Lake& lake, const reader::Trace& trace) {
  const reader::Metadata& metadata = *trace.metadata;
  return load(lake, trace,
              metadata.uuid.empty() ? std::string_view(trace.metadata_path) : metadata.identity());
}

Result<Coverage> Coverage::load_for_session(const Lake& lake, const reader::Trace& trace) {
  // The rest of the UUID stays the same for 16 million chunks.
  constexpr std::size_t kChangingBytes = Edition::kChunkBytes / 2;
  const reader::Metadata& metadata = *trace.metadata;
  const std::string shared = metadata.uuid.empty()
                                 ? trace.metadata_path
                                 : std::string(metadata.identity().substr(
                                       metadata.is_written_by_ringtail ? kChangingBytes : 0));
  return load(lake, trace, "session " + shared);
}

Result<Coverage> Coverage::load(const Lake& lake, const reader::Trace& trace,
                                std::string_view identity) {
  const std::string host = digest_of(trace.metadata->env("hostname"));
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
  json.at("notes").get_to(notes_);
  json.at("marks").get_to(marks_);
  json.at("ranges").get_to(ranges_);
  return {};
} catch (const nlohmann::json::exception& error) {
  return fail(ErrorCode::malformed, "the lake's " + quote(path_) + " is damaged: " + error.what());
}

Coverage::Ranges Coverage::covered(const Axis& axis) const {
  Ranges all;
  if (const auto found = ranges_.find(axis.key); found != ranges_.end()) {
    for (const auto& [begin, end] : found->second) {
      all.push_back({axis.restored(begin), axis.restored(end)});
    }
  }
  return all;
}

Coverage::Ranges Coverage::missing(const Axis& axis, reader::TimeRange range) const {
  Ranges parts;
  for (const reader::TimeRange& known : covered(axis)) {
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

void Coverage::cover(const Axis& axis, reader::TimeRange range) {
  auto& ranges = ranges_[axis.key];
  for (const reader::TimeRange& known : covered(axis)) {
    if (known.end >= moved_by(range.begin, -1) && known.begin <= moved_by(range.end, 1)) {
      range = {std::min(range.begin, known.begin), std::max(range.end, known.end)};
      ranges.erase(axis.stored(known.begin));
    }
  }
  ranges[axis.stored(range.begin)] = axis.stored(range.end);
}

void Coverage::uncover(const Axis& axis, reader::TimeRange range) {
  const Ranges before = covered(axis);
  auto& ranges = ranges_[axis.key];
  ranges.clear();
  for (const reader::TimeRange& known : before) {
    if (known.begin < range.begin) {
      ranges[axis.stored(known.begin)] = axis.stored(std::min(known.end, range.begin - 1));
    }
    if (known.end > range.end) {
      ranges[axis.stored(std::max(known.begin, range.end + 1))] = axis.stored(known.end);
    }
  }
}

Result<> Coverage::store_in(LakeChange& change) const {
  const nlohmann::ordered_json json{
      {"latest", latest_}, {"marks", marks_}, {"notes", notes_}, {"ranges", ranges_}};
  const std::string text =
      json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
  if (text == loaded_) {
    return {};
  }
  RINGTAIL_LET(draft, change.draft_of(path_));
  return replace_file(draft, text);
}

bool Coverage::is_current(const Lake& lake) const {
  return read_file(lake.path(path_)).value_or("") == loaded_;
}

std::vector<Coverage*> Coverages::all() {
  std::vector<Coverage*> found;
  found.reserve(of_traces.size());
  for (auto& [trace, coverage] : of_traces) {
    found.push_back(&coverage);
  }
  for (std::optional<Coverage>* other : {&of_states, &of_chunks}) {
    if (*other) {
      found.push_back(&**other);
    }
  }
  return found;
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
