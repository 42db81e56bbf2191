#include "shm/drain/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "protocol/base/wire.hpp"

namespace ringtail::drain {
namespace {

std::string event_key(const std::string& schema, const std::vector<Context>& contexts) {
  std::string key = schema;
  for (const Context& context : contexts) {
    key.append(context.name).push_back(' ');
  }
  return key;
}

}  // namespace

Result<std::size_t> Catalog::replay(std::string_view journal, const SessionConfig& config) {
  wire::Decoder decoder(journal);
  std::size_t whole = 0;
  for (std::string entry; decoder.get(entry); whole = journal.size() - decoder.remaining()) {
    RINGTAIL_LET(fact, wire::decode<Fact>(entry));
    const auto* buffer = std::get_if<fact::BufferAdded>(&fact);
    if ((buffer != nullptr && buffer->channel >= config.channels.size()) ||
        !std::visit([this](const auto& known) { return apply(known); }, fact)) {
      return fail(ErrorCode::malformed, "the journal contradicts itself");
    }
  }
  return whole;
}

void Catalog::record(const Fact& fact) {
  if (std::visit([this](const auto& known) { return apply(known); }, fact)) {
    journal_ += wire::encode(wire::encode(fact));
  }
}

const Catalog::StreamClass* Catalog::stream_class(const Owner& owner, std::uint32_t channel) const {
  const auto trace = traces_.find(owner);
  if (trace == traces_.end()) {
    return nullptr;
  }
  const auto found = trace->second.channels.find(channel);
  return found != trace->second.channels.end() ? &found->second : nullptr;
}

Catalog::StreamClass* Catalog::find_class(const Owner& owner, std::uint32_t channel) {
  return const_cast<StreamClass*>(stream_class(owner, channel));
}

std::uint32_t Catalog::event_id(const Owner& owner, std::uint32_t channel,
                                const std::string& schema, const std::vector<Context>& contexts) {
  const auto& ids = traces_.at(owner).channels.at(channel).event_ids;
  if (const auto known = ids.find(event_key(schema, contexts)); known != ids.end()) {
    return known->second;
  }
  const auto id = static_cast<std::uint32_t>(ids.size());
  record(fact::EventAdded{owner, channel, schema, contexts});
  return id;
}

StreamSpec Catalog::spec_of(app::BufferId buffer, const SessionConfig& config) const {
  const fact::BufferAdded& added = buffers_.at(buffer);
  const SessionSettings& settings = config.settings;
  const ChannelConfig& channel = config.channels.at(added.channel);
  return {.buffer = buffer,
          .geometry = added.geometry,
          .trace = traces_.at(added.owner).trace,
          .channel = channel.name,
          .settings = channel.settings,
          .stream_class = added.channel,
          .generation = added.generation,
          .created_ns = added.created_ns,
          .streams = settings.streams(),
          .ring_file = settings.shm_path.empty()
                           ? ""
                           : fmt::format("{}/rings-{:016x}", settings.shm_path, buffer),
          .traced_user = added.owner.uid};
}

Counts Catalog::retired_counts(std::uint32_t channel) const {
  const auto found = retired_counts_.find(channel);
  return found != retired_counts_.end() ? found->second : Counts{};
}

std::vector<std::shared_ptr<Trace>> Catalog::traces() const {
  std::vector<std::shared_ptr<Trace>> traces;
  traces.reserve(traces_.size());
  for (const auto& [owner, entry] : traces_) {
    traces.push_back(entry.trace);
  }
  return traces;
}

void Catalog::set_clock(const ClockDescription& clock) {
  clock_ = clock;
  for (const auto& [owner, entry] : traces_) {
    entry.trace->set_clock(clock);
  }
}

bool Catalog::apply(const fact::TraceAdded& added) {
  if (added.path.starts_with('/') || ("/" + added.path + "/").find("/../") != std::string::npos ||
      has_trace(added.owner)) {
    return false;
  }
  traces_[added.owner].trace = std::make_shared<Trace>(added.path, added.description, clock_);
  paths_.insert(added.path);
  return true;
}

bool Catalog::apply(const fact::StreamClassAdded& added) {
  const auto trace = traces_.find(added.owner);
  if (trace == traces_.end() ||
      !trace->second.channels.try_emplace(added.channel, StreamClass{added.header}).second) {
    return false;
  }
  trace->second.trace->declare(stream_declaration(added.channel, added.header));
  return true;
}

bool Catalog::apply(const fact::EventAdded& added) {
  StreamClass* stream = find_class(added.owner, added.channel);
  const Result<EventSchema> schema = app::decode_schema(added.schema);
  if (stream == nullptr || !schema) {
    return false;
  }
  const auto id = static_cast<std::uint32_t>(stream->event_ids.size());
  traces_.at(added.owner)
      .trace->declare(event_declaration(added.channel, id, *schema, added.contexts));
  return stream->event_ids.try_emplace(event_key(added.schema, added.contexts), id).second;
}

bool Catalog::apply(const fact::BufferAdded& added) {
  StreamClass* stream = find_class(added.owner, added.channel);
  if (stream == nullptr || !buffers_.try_emplace(added.id, added).second) {
    return false;
  }
  stream->buffers.push_back(added.id);
  stream->generations = added.generation + 1;
  return true;
}

bool Catalog::apply(const fact::BufferRetired& retired) {
  const auto node = buffers_.extract(retired.id);
  if (node.empty()) {
    return false;
  }
  const fact::BufferAdded& buffer = node.mapped();
  retired_counts_[buffer.channel] += retired.counts;
  TraceEntry& entry = traces_.at(buffer.owner);
  std::erase(entry.channels.at(buffer.channel).buffers, retired.id);
  // A process does not come back, so its metadata need not stay in memory.
  if (buffer.owner.kind == Ownership::process &&
      std::ranges::all_of(entry.channels,
                          [](const auto& channel) { return channel.second.buffers.empty(); })) {
    finished_paths_.push_back(entry.trace->path());
    traces_.erase(buffer.owner);
  }
  return true;
}

bool Catalog::apply(const fact::Cleared& /*cleared*/) {
  retired_counts_.clear();
  finished_paths_.clear();
  return true;
}

}  // namespace ringtail::drain
