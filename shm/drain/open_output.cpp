#include "shm/drain/open_output.hpp"

#include <algorithm>

#include "shm/sinks/files/file_sink.hpp"

namespace ringtail::drain {

Result<Outlet> open_output(const SessionRecord& record) {
  const SessionSettings& settings = record.config.settings;
  if (!settings.streams()) {
    return Outlet{};
  }
  auto files = std::make_unique<FileOutput>(settings.output, settings.keep_free);
  // A daemon may have been killed between a rotation and storing the record.
  const Archives::Present present = files->resume();
  return Outlet{std::move(files), std::max(record.chunk, present.chunk), present.bytes};
}

}  // namespace ringtail::drain
