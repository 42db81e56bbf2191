#pragma once

#include <set>

#include "apps/analysis/lake/chunks.hpp"
#include "apps/analysis/lake/lake.hpp"
#include "apps/analysis/query/database.hpp"
#include "apps/analysis/source/source.hpp"

namespace ringtail::analysis {

struct AddOptions {
  /// As for a source.
  std::vector<std::string> clock_offsets;
  /// Leaves out a chunk that is being written, or whose sender may still come back to it.
  bool only_finished = false;
  Source::Warn warn;
};

struct Added {
  std::uint64_t events = 0;
  /// How many chunks had something new, and how many had not.
  std::uint64_t chunks = 0;
  std::uint64_t known_chunks = 0;
  std::uint64_t expired_events = 0;
  LossTotals lost;
  bool is_damaged = false;
  std::set<std::string> used_clock_offsets;
  /// Those that got a file.
  std::set<std::string> partitions;
};

/// Adds what the lake lacks of `chunk`, whole or not at all, and counts it in `added`.
Result<> add_chunk(const Lake& lake, Database& database, const Chunk& chunk,
                   const AddOptions& options, Added& added);

}  // namespace ringtail::analysis
