#include "apps/relay/chunk_clock.hpp"

#include "protocol/os/file.hpp"

namespace ringtail::relay {

void ChunkClock::add(const ClockMeasurement& measured) {
  latest_ = measured;
  include_in(of_chunk_, measured);
  up_to_date_.clear();
}

Result<> ChunkClock::store_in(const std::string& directory) {
  if (!of_chunk_ || up_to_date_.contains(directory)) {
    return {};
  }
  const std::string path = directory + "/" + kClockFile;
  ClockMeasurement all = *of_chunk_;
  if (const auto stored =
          ClockMeasurement::parse(read_file(path, ClockMeasurement::kLongestText).value_or(""))) {
    all.include(*stored);
  }
  RINGTAIL_TRY(replace_file(path, all.text()));
  up_to_date_.insert(directory);
  return {};
}

void ChunkClock::begin_chunk() {
  of_chunk_ = latest_;
  up_to_date_.clear();
}

}  // namespace ringtail::relay
