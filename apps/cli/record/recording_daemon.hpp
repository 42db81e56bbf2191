#pragma once

#include <memory>

#include "apps/lib/client/client.hpp"

namespace ringtail::cli {

/// The daemon that `record` uses: the user's, unless another container has started that one.
struct RecordingDaemon {
  Home home;
  /// Null if it is the user's.
  std::unique_ptr<TemporaryHome> own;
};

/// Starts the user's daemon if `options` allow and none runs.
Result<RecordingDaemon> choose_recording_daemon(const ClientOptions& options,
                                                const SessionSettings& session);

}  // namespace ringtail::cli
