#include "shm/store/open_output.hpp"

#include <algorithm>

#include "shm/sinks/files/file_sink.hpp"

namespace ringtail::store {

Result<sinks::ActiveSink> open_output(const SessionRecord& record) {
  const SessionSettings& settings = record.config.settings;
  if (!settings.streams()) {
    return sinks::ActiveSink{};
  }
  auto files = std::make_unique<sinks::FileSink>(settings.output, settings.keep_free);
  // A daemon may have been killed between a rotation and storing the record.
  const sinks::Archives::Present present = files->resume();
  return sinks::ActiveSink{std::move(files), std::max(record.chunk, present.chunk), present.bytes};
}

}  // namespace ringtail::store
