#pragma once

#include <map>
#include <set>
#include <vector>

#include "apps/analysis/export/perfetto_packets.hpp"
#include "apps/analysis/model/span.hpp"

namespace ringtail::analysis {

/// Gives the id of a track, which it declares at the first use. The threads must have their last
/// names by then.
class PerfettoTracks {
 public:
  PerfettoTracks(PerfettoPackets& packets, const Threads& threads)
      : packets_(packets), names_hosts_(threads.has_several_hosts()) {}

  std::uint64_t of(const Thread& thread);
  std::uint64_t of_loss();
  std::uint64_t of_counter(const Process& process, const std::string& name);

  /// A track at the top, for others to be below.
  std::uint64_t of_group(const std::string& name);
  /// A new track; `parent` may be 0.
  std::uint64_t declare_below(std::uint64_t parent, const std::string& name,
                              bool is_counter = false);

  /// A track in the span's process that has nothing else from its beginning until `release`.
  /// Perfetto shows the tracks of one name together.
  std::uint64_t take_async(const Span& span, const std::string& name);
  void release_async(const Span& span, std::uint64_t track);

 private:
  static constexpr std::uint64_t kLossTrack = 1;
  /// Above the tracks of processes and threads.
  static constexpr std::uint64_t kFirstNamedTrack = std::uint64_t{1} << 32;
  /// Above any id that Linux gives out.
  static constexpr std::int64_t kFirstInventedId = 5'000'000;

  /// Perfetto knows of one host, and takes equal ids for the same process or thread.
  std::int64_t unique_id(std::int64_t id, std::set<std::int64_t>& taken);
  std::int64_t declared_pid(const Process& process);
  std::uint64_t declare_named(const Process& process, const std::string& name, bool is_counter);

  PerfettoPackets& packets_;
  bool names_hosts_;
  std::map<std::size_t, std::int64_t> pids_;
  std::set<std::int64_t> taken_pids_;
  std::set<std::int64_t> taken_tids_;
  std::int64_t next_invented_id_ = kFirstInventedId;
  std::uint64_t next_named_track_ = kFirstNamedTrack;
  std::vector<bool> has_track_;
  bool has_loss_track_ = false;
  std::map<std::string, std::uint64_t> groups_;
  std::map<std::pair<const Process*, std::string_view>, std::uint64_t> counters_;
  /// By process and name, and then by the time from which they are free.
  std::map<std::pair<const Process*, std::uint32_t>, std::multimap<Time, std::uint64_t>> free_;
};

}  // namespace ringtail::analysis
