#include "shm/store/recovery.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <list>

#include "protocol/ctf/reader/schema_parser.hpp"
#include "protocol/os/file.hpp"
#include "protocol/os/umask.hpp"
#include "protocol/session/checks.hpp"
#include "protocol/session/destination.hpp"
#include "protocol/session/limits.hpp"
#include "shm/drain/buffer_drain.hpp"
#include "shm/sinks/files/file_sink.hpp"
#include "shm/sinks/files/output_directory.hpp"
#include "shm/sinks/files/packet_index.hpp"
#include "shm/store/catalog.hpp"
#include "shm/store/owned_directory.hpp"
#include "shm/store/session_store.hpp"

namespace ringtail::store {
namespace {

std::list<drain::BufferDrain> open_rings(const Catalog& catalog, const SessionConfig& config,
                                         const std::shared_ptr<sinks::ActiveSink>& target,
                                         std::vector<std::string>& warnings) {
  std::list<drain::BufferDrain> streams;
  for (const auto& [id, added] : catalog.buffers()) {
    const drain::StreamSpec spec = catalog.spec_of(id, config);
    if (auto buffer = drain::Buffer::open(spec.geometry, spec.ring_file)) {
      streams.emplace_back(spec, *buffer, target);
    } else {
      warnings.push_back("the rings of channel " + quote(spec.channel) +
                         " are left out: " + buffer.error().message);
    }
  }
  return streams;
}

/// Empty if the text is not metadata.
ctf::TraceDeclaration trace_declared_in(std::string_view metadata) {
  Result<reader::ParsedSchema> parsed = reader::parse_schema(metadata);
  return parsed ? std::move(parsed->schema.trace) : ctf::TraceDeclaration{};
}

/// The rings may be on another machine by now, or the path may have been given to another trace.
Result<> check_own_trace(const Catalog& catalog, const std::string& output) {
  if (!list_directory(output)) {
    return fail(ErrorCode::not_found,
                "the session's trace " + quote(output) + " is gone; give an output directory");
  }
  for (const auto& trace : catalog.traces()) {
    const Result<std::string> metadata = read_file(output + "/" + trace->path() + "/metadata");
    if (!metadata || metadata->empty()) {
      continue;
    }
    // The start of the UUID differs from chunk to chunk.
    const Uuid own = trace->uuid();
    const std::optional<Uuid> stored = trace_declared_in(*metadata).uuid;
    if (!stored || !std::equal(own.begin() + Edition::kChunkBytes, own.end(),
                               stored->begin() + Edition::kChunkBytes)) {
      return fail(ErrorCode::already_exists,
                  quote(output) + " now holds another trace; give an output directory");
    }
  }
  RINGTAIL_TRY(sinks::check_not_written(output));
  return sinks::prepare_directory(output);
}

Result<Recovered> recover_from(const OwnedDirectory& rings, const std::string& output) {
  const std::string& shm_path = rings.path();
  RINGTAIL_LET(rights, rings.act_as_owner());
  // A copy only reads the rings, so it may be made beside a daemon.
  RINGTAIL_LET(lock, output.empty() ? lock_rings(shm_path) : UniqueFd());
  RINGTAIL_LET(stored, load_session(shm_path));
  SessionConfig& config = stored.record.config;
  const StricterUmask sessions(stored.record.owner.umask);
  for (const ChannelConfig& channel : config.channels) {
    RINGTAIL_TRY(check_file_name(channel.name, "channel name", kMaxChannelNameLength));
  }
  // Events that were dropped now would be gone for good.
  config.settings.keep_free = 0;
  // The files may have been copied from another place or machine.
  config.settings.shm_path = shm_path;
  Catalog catalog(stored.record.clock);
  RINGTAIL_TRY(catalog.replay(stored.journal, config));
  Recovered recovered{.session = config.settings.name, .path = output};
  if (output.empty() && !is<place::Directory>(place_of(config.settings))) {
    return fail(ErrorCode::invalid_argument,
                "the session has no trace of its own to complete; give an output directory");
  }
  const auto target = std::make_shared<sinks::ActiveSink>();
  std::list<drain::BufferDrain> streams = open_rings(catalog, config, target, recovered.warnings);
  if (streams.empty() && !recovered.warnings.empty()) {
    return fail(ErrorCode::malformed, recovered.warnings.front());
  }
  std::string flaw = recovered.warnings.empty() ? catalog.flaw() : recovered.warnings.front();
  drain::StreamReport total;
  if (output.empty()) {
    recovered.path = config.settings.output;
    RINGTAIL_TRY(check_own_trace(catalog, recovered.path));
    *target = sinks::continue_files(recovered.path, config.settings.keep_free, stored.record.chunk);
    for (std::uint32_t channel = 0; channel < config.channels.size(); ++channel) {
      total.counts += catalog.retired_counts(channel);
    }
    for (drain::BufferDrain& stream : streams) {
      stream.resume();
      stream.flush();
      total += stream.report();
      flaw = flaw.empty() ? stream.flaw() : flaw;
    }
    target->sink->set_flaw(flaw);
    target->sink->seal();
    recovered.counts = total.counts;
  } else {
    drain::CaptureList all{std::make_shared<const drain::Capture>(drain::Capture{.flaw = flaw})};
    for (drain::BufferDrain& stream : streams) {
      stream.rewind();
      all.push_back(std::make_shared<const drain::Capture>(stream.capture()));
      total += stream.report();
    }
    RINGTAIL_LET(counts, drain::write_snapshot(all, output, 0));
    recovered.counts = counts;
  }
  recovered.warnings.insert(recovered.warnings.end(), total.warnings.begin(), total.warnings.end());
  return recovered;
}

struct TraceFiles {
  std::string directory;
  std::vector<std::string> streams;
};

Result<> find_stream_files(const std::string& directory, int depth,
                           std::vector<TraceFiles>& found) {
  constexpr int kDeepest = 16;
  RINGTAIL_LET(names, list_directory(directory));
  const bool is_trace = std::ranges::count(names, "metadata") > 0;
  if (is_trace) {
    RINGTAIL_LET(metadata, read_file(directory + "/metadata"));
    if (!trace_declared_in(metadata).is_written_by_ringtail()) {
      return fail(ErrorCode::unsupported, quote(directory) + " was not written by Ringtail");
    }
    RINGTAIL_TRY(sinks::check_not_written(directory));
    found.push_back({directory});
  }
  for (const std::string& name : names) {
    std::string path = directory;
    path.append("/").append(name);
    struct stat facts{};
    if (name.starts_with('.') || name == "metadata" || name == "lost+found" ||
        ::lstat(path.c_str(), &facts) != 0) {
      continue;
    }
    if (is_trace && S_ISREG(facts.st_mode)) {
      found.back().streams.push_back(name);
    } else if (!is_trace && S_ISDIR(facts.st_mode) && depth < kDeepest) {
      RINGTAIL_TRY(find_stream_files(path, depth + 1, found));
    }
  }
  return {};
}

}  // namespace

std::vector<std::string> find_rings(const std::string& directory) {
  if (holds_session(directory)) {
    return {directory};
  }
  std::vector<std::string> found;
  for (const std::string& name : list_directory(directory).value_or(std::vector<std::string>{})) {
    if (std::string path = directory; holds_session(path.append("/").append(name))) {
      found.push_back(std::move(path));
    }
  }
  return found;
}

Result<Recovered> recover_rings(const std::string& shm_path, const std::string& output) {
  RINGTAIL_LET(rings, OwnedDirectory::open(shm_path));
  if (output.empty() && rings.is_foreign() && ::geteuid() != 0) {
    return fail(ErrorCode::permission_denied,
                "the rings are another user's, so give an output directory");
  }
  RINGTAIL_LET(copy, output.empty() ? OwnedDirectory() : rings.provide_output(output));
  const auto put_names = [&](std::string& text) { text = copy.as_named(rings.as_named(text)); };
  Result<Recovered> recovered = recover_from(rings, copy.path());
  if (!recovered) {
    put_names(recovered.error().message);
    return recovered;
  }
  put_names(recovered->path);
  std::ranges::for_each(recovered->warnings, put_names);
  return recovered;
}

Result<std::vector<MendedFile>> mend_traces(const std::string& directory) {
  std::vector<TraceFiles> traces;
  RINGTAIL_TRY(find_stream_files(directory, 0, traces));
  std::vector<MendedFile> mended;
  for (const TraceFiles& trace : traces) {
    RINGTAIL_LET(owned, OwnedDirectory::open(trace.directory));
    RINGTAIL_LET(rights, owned.act_as_owner());
    for (const std::string& name : trace.streams) {
      const Result<sinks::WholePackets> whole = sinks::mend_stream_file(owned.path(), name);
      mended.push_back({trace.directory + "/" + name, whole ? whole->cut : 0});
      if (!whole) {
        mended.back().failure = {whole.error().code, owned.as_named(whole.error().message)};
      }
    }
  }
  if (mended.empty()) {
    return fail(ErrorCode::not_found, quote(directory) + " holds neither rings nor a trace");
  }
  return mended;
}

}  // namespace ringtail::store
