#include "apps/analysis/export/perfetto_tracks.hpp"

namespace ringtail::analysis {
namespace {

std::uint64_t track_of_process(const Process& process) { return 2 * process.index + 2; }

}  // namespace

std::int64_t PerfettoTracks::unique_id(std::int64_t id, std::set<std::int64_t>& taken) {
  return id > 0 && id < kFirstInventedId && taken.insert(id).second ? id : next_invented_id_++;
}

std::int64_t PerfettoTracks::declared_pid(const Process& process) {
  const auto entry = pids_.emplace(process.index, 0);
  std::int64_t& pid = entry.first->second;
  if (entry.second) {
    pid = unique_id(process.pid, taken_pids_);
    const std::string name = pid == process.pid ? process.name : process.label();
    packets_.declare_track(track_of_process(process), [&](Message& track) {
      Message about(track, pb_track::kProcess);
      about.add_int64(pb_track::kPid, pid);
      add_text(about, pb_track::kProcessName, name + (names_hosts_ ? " on " + process.host : ""));
      add_text(about, pb_track::kProcessLabel, process.host);
    });
  }
  return pid;
}

std::uint64_t PerfettoTracks::of(const Thread& thread) {
  const std::uint64_t uuid = 2 * thread.index + 3;
  has_track_.resize(std::max(has_track_.size(), thread.index + 1));
  if (!has_track_[thread.index]) {
    has_track_[thread.index] = true;
    const std::int64_t pid = declared_pid(*thread.process);
    const std::int64_t tid = thread.tid == thread.process->pid && thread.tid != kUnknownId &&
                                     taken_tids_.insert(pid).second
                                 ? pid
                                 : unique_id(thread.tid, taken_tids_);
    packets_.declare_track(uuid, [&](Message& track) {
      track.add_uint64(pb_track::kParent, track_of_process(*thread.process));
      Message about(track, pb_track::kThread);
      about.add_int64(pb_track::kPid, pid);
      about.add_int64(pb_track::kTid, tid);
      add_text(about, pb_track::kThreadName, tid == thread.tid ? thread.name : thread.label());
    });
  }
  return uuid;
}

std::uint64_t PerfettoTracks::of_loss() {
  if (!std::exchange(has_loss_track_, true)) {
    packets_.declare_track(
        kLossTrack, [](Message& track) { track.add_string(pb_track::kName, "Lost events"); });
  }
  return kLossTrack;
}

std::uint64_t PerfettoTracks::of_counter(const Process& process, const std::string& name) {
  std::uint64_t& track = counters_[{&process, name}];
  return track = track != 0 ? track : declare_named(process, name, true);
}

std::uint64_t PerfettoTracks::take_async(const Span& span, const std::string& name) {
  auto& tracks = free_[{span.thread->process, span.name}];
  const auto later = tracks.upper_bound(span.begin);
  return later == tracks.begin() ? declare_named(*span.thread->process, name, false)
                                 : tracks.extract(std::prev(later)).mapped();
}

void PerfettoTracks::release_async(const Span& span, std::uint64_t track) {
  free_[{span.thread->process, span.name}].emplace(span.end, track);
}

std::uint64_t PerfettoTracks::declare_named(const Process& process, const std::string& name,
                                            bool is_counter) {
  declared_pid(process);
  return declare_below(track_of_process(process), name, is_counter);
}

std::uint64_t PerfettoTracks::of_group(const std::string& name) {
  std::uint64_t& track = groups_[name];
  return track = track != 0 ? track : declare_below(0, name);
}

std::uint64_t PerfettoTracks::declare_below(std::uint64_t parent, const std::string& name,
                                            bool is_counter) {
  packets_.declare_track(next_named_track_, [&](Message& track) {
    if (parent != 0) {
      track.add_uint64(pb_track::kParent, parent);
    }
    add_text(track, pb_track::kName, name);
    if (is_counter) {
      track.add_message(pb_track::kCounter, "", 0);
    }
  });
  return next_named_track_++;
}

}  // namespace ringtail::analysis
