#pragma once

// From a place to its sink. These block, and must run with the rights of the session's owner.

#include "shm/sinks/sink_request.hpp"

namespace ringtail::sinks {

/// Takes over from an earlier daemon, if there was one. Nowhere has a null sink.
Result<ActiveSink> open_sink(const SinkRequest& request);

/// Fails unless snapshots could be written or sent to the request's place now.
Result<> try_for_snapshots(SinkRequest request);

}  // namespace ringtail::sinks
