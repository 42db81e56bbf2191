#include "actors/model/planner.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>

#include "actors/model/ring_budget.hpp"
#include "protocol/os/system.hpp"
#include "protocol/rules/pattern.hpp"
#include "protocol/session/edits.hpp"
#include "shm/drain/buffer.hpp"

namespace ringtail::actors {
namespace {

Uuid random_uuid() {
  auto uuid = std::bit_cast<Uuid>(std::array{random_id(), random_id()});
  uuid[6] = (uuid[6] & 0x0f) | 0x40;
  uuid[8] = (uuid[8] & 0x3f) | 0x80;
  return uuid;
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  ::gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

/// A program's name as part of a file name. Readers pass over names that start with a dot.
std::string as_file_name(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return c <= ' ' || c == '/' || c >= 0x7f; }, '_');
  return name.empty() || name.front() == '.' ? "_" + name : name;
}

RecordHeader choose_header(HeaderChoice choice, std::size_t event_types) {
  return choice == HeaderChoice::compact ||
                 (choice == HeaderChoice::automatic && event_types <= kCompactExtendedId)
             ? RecordHeader::compact
             : RecordHeader::large;
}

}  // namespace

store::Owner owner_of(const Program& program, Ownership kind) {
  return kind == Ownership::user
             ? store::Owner{kind, program.peer.uid}
             : store::Owner{kind, program.peer.uid, program.peer.pid, program.instance};
}

store::Registration registration_of(const Program& program) {
  return {{.vpid = program.identity.vpid,
           .instance = program.instance,
           .pid = program.peer.pid,
           .name = program.name},
          program.pid_namespace};
}

Planner::Planner(const store::SessionRecord& record, store::Catalog& catalog,
                 const std::set<app::BufferId>& unavailable)
    : record_(record), catalog_(catalog), unavailable_(unavailable) {
  for (const ChannelConfig& config : record.config.channels) {
    Channel& channel = channels_.emplace_back(Channel{&config});
    for (const auto& [rule, enabled] : config.rules) {
      if (!enabled || !config.enabled || !record.config.active) {
        continue;
      }
      if (rule.filter.empty()) {
        channel.rules.push_back({&rule});
      } else if (Result<FilterExpression> filter = parse_filter(rule.filter)) {
        channel.rules.push_back({&rule, std::move(*filter)});
      }
    }
    for (const ContextConfig& added : config.contexts) {
      if (std::ranges::count(channel.contexts, added.context) == 0) {
        channel.contexts.push_back(added.context);
      }
    }
  }
}

std::optional<Planner::Selection> Planner::select(const Channel& channel, const EventType& type) {
  if (type.domain() != channel.config->domain || (type.logging && !type.logging->has_records())) {
    return std::nullopt;
  }
  Selection selection;
  bool always = false;
  for (const auto& [rule, filter] : channel.rules) {
    if (always || type.verdict_of(*rule) != RuleVerdict::selected) {
      continue;
    }
    if (Result<std::string> code = type.filter_code(*rule, filter); code && code->empty()) {
      always = true;
      selection.filters.clear();
    } else if (code) {
      selection.filters.push_back(std::move(*code));
    }
  }
  if (!always && selection.filters.empty()) {
    return std::nullopt;
  }
  for (std::size_t bit = 0; bit < channel.contexts.size(); ++bit) {
    if (std::ranges::any_of(channel.config->contexts, [&](const ContextConfig& added) {
          return added.context == channel.contexts[bit] &&
                 glob_match(added.event_pattern, type.listed_name());
        })) {
      selection.context_bits |= 1U << bit;
      const ContextKind kind = selection.contexts.emplace_back(channel.contexts[bit]).kind;
      selection.has_ids |= kind == ContextKind::vpid || kind == ContextKind::vtid;
    }
  }
  return selection;
}

std::vector<app::ChannelPlan> Planner::plan(const Program& program) {
  std::vector<app::ChannelPlan> plans;
  for (std::uint32_t index = 0; index < channels_.size(); ++index) {
    if (std::optional<app::ChannelPlan> plan = plan_channel(index, program)) {
      plans.push_back(std::move(*plan));
    }
  }
  return plans;
}

std::optional<app::ChannelPlan> Planner::plan_channel(std::uint32_t index, const Program& program) {
  Channel& channel = channels_[index];
  std::vector<std::tuple<app::TypeIndex, const EventType*, Selection*>> selected;
  for (const auto& [type_index, type] : program.types) {
    if (channel.rules.empty()) {
      break;
    }
    const auto [entry, is_new] = channel.selections.try_emplace(type);
    if (is_new) {
      entry->second = select(channel, *type);
    }
    if (entry->second) {
      selected.emplace_back(type_index, type.get(), &*entry->second);
    }
  }
  const store::Owner owner = owner_of(program, channel.config->settings.ownership);
  if (selected.empty() && catalog_.stream_class(owner, index) == nullptr) {
    return std::nullopt;
  }
  const Geometry geometry = geometry_for(record_.config, index, program);
  // A program keeps a buffer that it has no use for just now, in case the daemon needs it back.
  const std::optional<app::BufferId> existing = usable_buffer(owner, index, geometry);
  if (!existing && selected.empty()) {
    return std::nullopt;
  }
  const SessionConfig& config = record_.config;
  app::ChannelPlan plan{
      .buffer = existing ? *existing : add_buffer(program, index, selected.size(), geometry),
      .header = catalog_.stream_class(owner, index)->header,
      .inheritable = owner.kind == Ownership::user &&
                     config.trackers.at(static_cast<std::size_t>(TrackerKind::vpid)).all,
      .contexts = channel.contexts,
      .state_dump = selected.empty() ? 0 : record_.state_dumps};
  plan.bindings.reserve(selected.size());
  std::optional<std::uint32_t> space;
  for (const auto& [type_index, type, selection] : selected) {
    const bool is_identified = selection->has_ids || owner.kind == Ownership::process;
    if (is_identified && !space) {
      space = catalog_.space_of(owner, registration_of(program), monotonic_ns());
    }
    plan.bindings.push_back({type_index,
                             event_id(owner, index, *type, *selection, is_identified ? *space : 0),
                             selection->context_bits, selection->filters});
  }
  return plan;
}

std::uint32_t Planner::event_id(const store::Owner& owner, std::uint32_t channel,
                                const EventType& type, Selection& selection, std::uint32_t space) {
  if (const std::pair key(owner.uid, space);
      std::exchange(selection.user_and_space, key) != key || owner.kind != Ownership::user) {
    selection.id = catalog_.event_id(owner, channel, type.encoded, selection.contexts, space);
  }
  return selection.id;
}

std::optional<app::BufferId> Planner::usable_buffer(const store::Owner& owner,
                                                    std::uint32_t channel,
                                                    const std::optional<Geometry>& wanted) const {
  if (const auto* stream_class = catalog_.stream_class(owner, channel)) {
    for (const app::BufferId buffer : stream_class->buffers) {
      if (!unavailable_.contains(buffer) &&
          (!wanted || suits(catalog_.buffers().at(buffer).geometry, *wanted,
                            channels_[channel].config->settings))) {
        return buffer;
      }
    }
  }
  return std::nullopt;
}

app::BufferId Planner::kernel_buffer(std::uint32_t channel, std::size_t event_types) {
  if (const std::optional<app::BufferId> existing = usable_buffer(kKernelOwner, channel)) {
    return *existing;
  }
  if (!catalog_.has_trace(kKernelOwner)) {
    utsname system{};
    ::uname(&system);
    // Trace Compass chooses the names that it looks for by the tracer's name and version.
    catalog_.record(store::fact::TraceAdded{kKernelOwner,
                                            "kernel",
                                            {random_uuid(),
                                             {{"hostname", host_name()},
                                              {"domain", "kernel"},
                                              {"sysname", system.sysname},
                                              {"kernel_release", system.release},
                                              {"kernel_version", system.version},
                                              {"tracer_name", "lttng-modules"},
                                              {"tracer_major", 2},
                                              {"tracer_minor", 13},
                                              {"real_tracer_name", "ringtail"},
                                              {"trace_name", record_.config.settings.name}}}});
  }
  Geometry geometry = drain::geometry_of(channels_[channel].config->settings);
  geometry.cpu_rings = drain::cpu_id_limit();
  geometry.thread_rings = 1;
  return add_buffer(kKernelOwner, channel, event_types, geometry);
}

app::BufferId Planner::add_buffer(const Program& program, std::uint32_t channel,
                                  std::size_t event_types, const Geometry& geometry) {
  const ChannelSettings& settings = channels_[channel].config->settings;
  const store::Owner owner = owner_of(program, settings.ownership);
  if (!catalog_.has_trace(owner)) {
    add_trace(program, owner);
  }
  return add_buffer(owner, channel, event_types, geometry);
}

app::BufferId Planner::add_buffer(const store::Owner& owner, std::uint32_t channel,
                                  std::size_t event_types, const Geometry& geometry) {
  // Earlier than any event, whatever small error the scaled clock has.
  constexpr std::uint64_t kMarginNs = 100'000;
  if (catalog_.stream_class(owner, channel) == nullptr) {
    catalog_.record(store::fact::StreamClassAdded{
        owner, channel, choose_header(channels_[channel].config->settings.header, event_types)});
  }
  const app::BufferId id = random_id();
  catalog_.record(store::fact::BufferAdded{id, owner, channel,
                                           catalog_.stream_class(owner, channel)->generations,
                                           geometry, monotonic_ns() - kMarginNs});
  return id;
}

void Planner::add_trace(const Program& program, const store::Owner& owner) {
  const bool per_user = owner.kind == Ownership::user;
  TraceDescription description{
      random_uuid(),
      {{"hostname", host_name()},
       {"domain", "ust"},
       {"tracer_name", "ringtail"},
       {"tracer_major", RINGTAIL_MAJOR},
       {"tracer_minor", RINGTAIL_MINOR},
       {"trace_name", record_.config.settings.name},
       {"tracer_buffering_scheme", per_user ? "uid" : "pid"},
       {"tracer_buffering_id", per_user ? std::int64_t{owner.uid} : owner.pid},
       {"architecture_bit_width", 64}}};
  std::string path = "ust/uid/" + std::to_string(owner.uid) + "/64-bit";
  if (!per_user) {
    description.environment.push_back({"vpid", program.identity.vpid});
    description.environment.push_back({"procname", program.name});
    // A process that calls exec may come back under the same name within the second.
    const std::string stem = "ust/pid/" + as_file_name(program.name) + "-" +
                             std::to_string(owner.pid) + "-" + date_time_stamp(std::time(nullptr));
    path = stem;
    for (int copy = 2; catalog_.has_path(path); ++copy) {
      path = stem + "-" + std::to_string(copy);
    }
  }
  catalog_.record(store::fact::TraceAdded{owner, path, std::move(description)});
}

}  // namespace ringtail::actors
