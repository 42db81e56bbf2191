#pragma once

#include <optional>
#include <set>
#include <string>

#include "protocol/ctf/clock_measurement.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail::relay {

/// The measurements of a sender's clock during the present chunk, and which traces have them.
class ChunkClock {
 public:
  void add(const ClockMeasurement& measured);
  /// Brings the file of the trace in `directory` up to date, and keeps what an earlier relay wrote.
  Result<> store_in(const std::string& directory);
  /// The trace's files have been deleted.
  void forget(const std::string& directory) { up_to_date_.erase(directory); }
  /// The next chunk starts from the latest measurement alone.
  void begin_chunk();

 private:
  std::optional<ClockMeasurement> latest_;
  std::optional<ClockMeasurement> of_chunk_;
  std::set<std::string> up_to_date_;
};

}  // namespace ringtail::relay
