#pragma once

// A session's directory holds the chunk that is being written, and archives/BEGIN-END-ID/ for each
// that is complete. A name there that begins with a dot is on its way in or out.

#include <cstdint>
#include <ctime>
#include <future>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protocol/session/config.hpp"
#include "protocol/wire/result.hpp"

namespace ringtail::sinks {

/// BEGIN-END-ID, with local times such as 20240131T235959+0100.
std::string chunk_name(std::time_t begin, std::time_t end, std::uint64_t id);

/// Nothing if `name` is not a chunk's.
std::optional<std::uint64_t> chunk_id(std::string_view name);

class Archives {
 public:
  explicit Archives(std::string output)
      : output_(std::move(output)), directory_(output_ + "/archives") {}

  struct Present {
    std::uint64_t chunk = 0;
    std::uint64_t bytes = 0;
  };

  /// Completes what a killed writer had begun, and describes the chunk that is being written.
  Present resume();

  /// Moves the present chunk into the archives, whole or not at all, and returns its path.
  Result<std::string> add(const std::string& name);

  /// Takes the oldest chunks away until the limits hold. Another thread deletes their files, which
  /// can take longer than a ring takes to fill.
  void retain(const RotationSchedule& limits);
  void finish_removing();

  std::vector<std::string> warnings() const;

 private:
  Result<> gather(const std::string& name) const;
  std::map<std::uint64_t, std::string> chunks() const;
  void remove_later(const std::string& path);
  void collect_removals(std::chrono::seconds limit);

  std::string output_;
  std::string directory_;
  std::map<std::string, std::uint64_t> sizes_;
  std::list<std::future<Result<>>> removals_;
  std::optional<Error> failure_;
};

}  // namespace ringtail::sinks
