#include "shm/sinks/files/file_sink.hpp"

#include <utility>
#include "protocol/os/file.hpp"
#include "shm/sinks/files/output_directory.hpp"
#include "shm/sinks/files/sealing.hpp"
#include "shm/sinks/files/stream_files.hpp"

namespace ringtail::sinks {

Result<> write_metadata(const std::string& path, std::string_view text) {
  RINGTAIL_TRY(make_directories(path + "/index"));
  return store_metadata(path + "/metadata", text);
}

ActiveSink continue_files(const std::string& directory, KeepFree keep_free, std::uint64_t chunk,
                          std::shared_ptr<ChunkObserver> observer) {
  auto files = std::make_unique<FileSink>(directory, keep_free, std::move(observer));
  files->mark();
  // A daemon may have been killed between a rotation and storing the record.
  const Archives::Present present = files->resume();
  return {std::move(files), std::max(chunk, present.chunk), present.bytes};
}

void FileSink::mark() { mark_ = mark_as_written(directory_); }

Result<> FileSink::sync_metadata(const Trace& trace) {
  std::uint64_t& described = described_[trace.path()];
  if (const std::uint64_t version = trace.version(); version != described) {
    // The first says what was lost. New processes and chunks would go on taking room for ever.
    if (described == 0 && has_begun_a_trace_) {
      if (const DiskRoom room = DiskRoom::of(directory_, keep_free_); room.is_exhausted()) {
        return room.refusal(directory_);
      }
    }
    RINGTAIL_TRY(write_metadata(directory_ + "/" + trace.path(), trace.metadata()));
    described = version;
    has_begun_a_trace_ = true;
  }
  return {};
}

std::unique_ptr<StreamSink> FileSink::open(const SinkSpec& spec) {
  return std::make_unique<StreamFiles>(
      StreamFiles::Options{.directory = directory_ + "/" + spec.trace->path(),
                           .name = spec.name,
                           .file_size = spec.settings.tracefile_size,
                           .file_count = spec.settings.tracefile_count,
                           .method = spec.settings.output,
                           .keep_free = keep_free_});
}

Result<std::string> FileSink::archive(const std::string& name, const RotationSchedule& schedule) {
  // First, so that nobody finds a chunk in the archives that is still to change.
  sealed_ = seal_traces(directory_, flaw());
  Result<std::string> path = archives_.add(name);
  if (!path) {
    set_active(std::exchange(active_, false));
    return path;
  }
  described_.clear();
  archives_.retain(schedule);
  if (observer_) {
    observer_->chunk_has_arrived(*path);
  }
  return path;
}

std::optional<std::vector<std::string>> FileSink::traces_below(const std::string& folder) {
  std::vector<std::string> paths = list_directory(directory_ + "/" + folder).value_or({});
  for (std::string& path : paths) {
    path.insert(0, folder + "/");
  }
  return paths;
}

void FileSink::remove_trace(const std::string& path) {
  described_.erase(path);
  sinks::remove_trace(directory_ + "/" + path);
  for (std::size_t end = path.rfind('/'); end != std::string::npos && end != 0;
       end = path.rfind('/', end - 1)) {
    ::rmdir((directory_ + "/" + path.substr(0, end)).c_str());
  }
}

void FileSink::set_active(bool active) {
  if (!std::exchange(active_, active) && active) {
    unseal();
  }
}

void FileSink::unseal() {
  // A seal that stays is void as soon as its trace changes.
  std::ignore = unseal_traces(directory_);
}

void FileSink::seal() {
  active_ = false;
  sealed_ = seal_traces(directory_, flaw());
}

Shortfall FileSink::settle(Settle how) {
  if (how == Settle::finish) {
    archives_.finish_removing();
  }
  Shortfall shortfall{.warnings = archives_.warnings()};
  if (!sealed_) {
    shortfall.warnings.push_back("readers will take the trace for unfinished: " +
                                 sealed_.error().message);
  }
  return shortfall;
}

}  // namespace ringtail::sinks
