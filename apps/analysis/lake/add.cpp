#include "apps/analysis/lake/add.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "apps/analysis/lake/new_rows.hpp"
#include "apps/analysis/query/sql_text.hpp"
#include "apps/analysis/tables/event_tables.hpp"
#include "protocol/rules/pattern.hpp"

namespace ringtail::analysis {
namespace {

/// A trace that nobody has sealed or touched for this long counts as given up.
constexpr std::chrono::minutes kLongestSilence{5};

bool is_unfinished(const reader::TraceSet& traces) {
  const std::chrono::nanoseconds lately =
      std::chrono::system_clock::now().time_since_epoch() - kLongestSilence;
  const bool is_recent = std::ranges::any_of(traces.streams(), [&](const reader::Stream& stream) {
    return stream.files.back().modified > lately.count();
  });
  return std::ranges::any_of(traces.shortcomings(), [&](const reader::Shortcoming& found) {
    return found.is_being_written || (is_recent && found.is_unsealed);
  });
}

/// Changes with anything that could give the chunk more rows.
std::string state_of(const reader::TraceSet& traces, const Chunk& chunk) {
  std::string text = chunk.is_last ? "last" : "";
  for (const reader::Stream& stream : traces.streams()) {
    for (const reader::StreamFile& file : stream.files) {
      text += fmt::format(" {} {} {}", file.begin, file.sequence, file.size);
    }
  }
  for (const reader::Shortcoming& found : traces.shortcomings()) {
    text += found.reason;
  }
  return digest_of(text);
}

/// A table's rows of one host and day.
struct PlannedFile {
  Table table;
  bool is_of_event = false;
  std::string host;
  Day day = 0;
  std::string condition = "true";
};

/// The model's rows go to the chunk's day that is nearest before them, or else to its first.
void plan_model_files(const NewRows& rows, const Table& table, const std::string& time,
                      std::vector<PlannedFile>& files) {
  for (const auto& [host, days] : rows.by_host) {
    for (auto day = days.begin(); day != days.end(); ++day) {
      PlannedFile& file = files.emplace_back(PlannedFile{table, false, host, day->first});
      if (rows.by_host.size() > 1) {
        file.condition += fmt::format(" AND coalesce(host, {}) = {}",
                                      sql_string(rows.by_host.begin()->first), sql_string(host));
      }
      if (day != days.begin()) {
        file.condition += fmt::format(" AND {} >= {}", time, day->first * kNanosecondsPerDay);
      }
      if (const auto next = std::next(day); next != days.end()) {
        file.condition +=
            fmt::format(" AND coalesce({} < {}, true)", time, next->first * kNanosecondsPerDay);
      }
    }
  }
}

std::vector<PlannedFile> plan_files(SharedSource& shared, const NewRows& rows) {
  std::vector<PlannedFile> files;
  const std::map<std::string, EventClasses> classes = classes_by_name(*shared.source.traces);
  for (const auto& [host, days] : rows.by_host) {
    for (const auto& [day, events] : days) {
      for (const auto& [event, slices] : events) {
        files.push_back({event_table(shared, event, classes.at(event),
                                     std::make_shared<Slices>(slices), EventColumns::typed),
                         true, host, day});
      }
    }
  }
  plan_model_files(rows, spans_table(shared, rows.portion), "coalesce(end_ns, begin_ns)", files);
  if (!rows.parts->empty()) {
    plan_model_files(rows, threads_table(shared, rows.parts), "first_ns", files);
    plan_model_files(rows, thread_states_table(shared, rows.portion), "begin_ns", files);
    plan_model_files(rows, samples_table(shared, rows.portion), "timestamp_ns", files);
  }
  if (!rows.gaps.empty()) {
    plan_model_files(rows, gaps_table(shared, [&rows] { return rows.gaps; }), "end_ns", files);
  }
  return files;
}

/// Returns the number of rows, and leaves no file if there are none.
Result<std::uint64_t> write_planned(Database& database, const PlannedFile& file,
                                    const LakeTable& target, const std::string& path) {
  std::map<const StoredColumn*, std::string> sources;
  for (const Column& column : file.table.columns) {
    sources[target.place_for(column)] = sql_name(column.name);
  }
  std::vector<std::string> items;
  items.reserve(target.columns.size());
  for (const StoredColumn& stored : target.columns) {
    items.push_back(fmt::format("CAST({} AS {}) AS {}",
                                sources.contains(&stored) ? sources[&stored] : "NULL",
                                sql_type(stored.column.type), sql_name(stored.column.name)));
  }
  // A thread of DuckDB's that has nothing to read spins.
  RINGTAIL_TRY(database.run(fmt::format(
      "SET threads = {}", std::min(file.table.scan().most_threads, database.most_threads()))));
  Result<std::uint64_t> count =
      database.write_parquet(fmt::format("SELECT {} FROM {} WHERE {}", fmt::join(items, ", "),
                                         database.add(file.table), file.condition),
                             target.file_columns(), path);
  database.forget_tables();
  if (count == 0U) {
    ::unlink(path.c_str());
  }
  return count;
}

void count_in(Added& added, const NewRows& rows, Day first_day) {
  for (const auto& [day, count] : rows.events_by_day) {
    (day < first_day ? added.expired_events : added.events) += count;
  }
  for (const GapRow& gap : rows.gaps) {
    if (gap.counted != nullptr) {
      added.lost.add(*gap.counted);
    }
  }
}

/// False if another process has added some of the same meanwhile.
Result<bool> try_to_add(const Lake& lake, Database& database, const Chunk& chunk,
                        const std::string& state, Source& source, Added& added) {
  SharedSource shared(source);
  Coverages coverages;
  for (const reader::Trace& trace : source.traces->traces()) {
    RINGTAIL_LET(coverage, Coverage::load(lake, trace));
    coverages.emplace(&trace, std::move(coverage));
  }
  coverages.at(&source.traces->traces().front()).mark(state);
  const NewRows rows = NewRows::find(shared, chunk, coverages);
  const std::vector<PlannedFile> files = plan_files(shared, rows);
  RINGTAIL_LET(catalog, lake.edit_catalog([&](Catalog& edited) {
    for (const PlannedFile& file : files) {
      edited.declare(file.table, file.is_of_event);
    }
  }));

  LakeChange change(lake);
  std::set<std::string> partitions;
  for (const PlannedFile& file : files) {
    if (file.day < catalog.first_day) {
      continue;
    }
    const LakeTable& target = *catalog.find(file.table.name, file.is_of_event);
    const std::string partition = partition_of(target, file.day, file.host);
    RINGTAIL_LET(draft, change.draft_of(LakeFile::in(partition, target).path));
    RINGTAIL_LET(count, write_planned(database, file, target, draft));
    if (count > 0) {
      partitions.insert(partition);
    }
  }
  // A file that retention deleted after the first reading would leave rows out unnoticed.
  const std::uint64_t known_damage = source.damage_count;
  shared.tell_findings();
  if (source.damage_count > known_damage) {
    return fail(ErrorCode::system, "its files changed while they were read");
  }
  for (const auto& [trace, coverage] : coverages) {
    RINGTAIL_TRY(coverage.store_in(change));
  }
  RINGTAIL_LET(is_added, change.commit([&] {
    return std::ranges::all_of(coverages, [&](auto& each) { return each.second.is_current(lake); });
  }));
  if (is_added) {
    ++(partitions.empty() ? added.known_chunks : added.chunks);
    count_in(added, rows, catalog.first_day);
    added.is_damaged = added.is_damaged || source.damage_count > 0;
    added.partitions.merge(partitions);
  }
  return is_added;
}

}  // namespace

Result<> add_chunk(const Lake& lake, Database& database, const Chunk& chunk,
                   const AddOptions& options, Added& added) {
  // By itself first, which is enough to see that it is not new.
  const Result<std::unique_ptr<reader::TraceSet>> own = reader::TraceSet::open(chunk.folders);
  if (!own) {
    return own.error().code == ErrorCode::not_found ? Result<>() : fail(own.error());
  }
  const reader::TraceSet& traces = **own;
  SourceOptions reading{.paths = chunk.folders};
  for (const std::string& offset : options.clock_offsets) {
    const std::string pattern = offset.substr(0, offset.rfind('='));
    if (std::ranges::any_of(traces.traces(), [&](const auto& trace) {
          return glob_match(pattern, trace.metadata->env("hostname"));
        })) {
      reading.clock_offsets.push_back(offset);
      added.used_clock_offsets.insert(offset);
    }
  }
  if (options.only_finished && !chunk.is_archived && is_unfinished(traces)) {
    return {};
  }
  const std::string state = state_of(traces, chunk);
  RINGTAIL_LET(coverage, Coverage::load(lake, traces.traces().front()));
  if (!coverage.mark(state)) {
    ++added.known_chunks;
    return {};
  }
  for (const Chunk::Folders& earlier : chunk.earlier) {
    std::ranges::copy_if(earlier, std::back_inserter(reading.paths),
                         [](const auto& folder) { return ::access(folder.c_str(), F_OK) == 0; });
  }
  for (bool is_added = false; !is_added;) {
    RINGTAIL_LET(source, Source::open(reading, options.warn));
    RINGTAIL_LET(succeeded, try_to_add(lake, database, chunk, state, *source, added));
    is_added = succeeded;
  }
  return {};
}

}  // namespace ringtail::analysis
