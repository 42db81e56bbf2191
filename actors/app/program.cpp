#include "actors/app/program.hpp"

#include <sys/stat.h>
#include <algorithm>
#include <set>

#include "protocol/rules/filter_compiler.hpp"

namespace ringtail::actors {
namespace {

constexpr std::size_t kMostTypes = 250'000;
constexpr std::size_t kMostTypeBytes = 32 << 20;
constexpr std::size_t kMostFaults = 16;
constexpr std::size_t kLongestLineage = 1024;
constexpr std::size_t kLongestPath = 4096;

std::uint64_t pid_namespace_of(std::int32_t pid) {
  struct stat facts{};
  return ::stat(("/proc/" + std::to_string(pid) + "/ns/pid").c_str(), &facts) == 0 ? facts.st_ino
                                                                                   : 0;
}

}  // namespace

Result<std::string> EventType::filter_code(const Rule& rule,
                                           const std::optional<FilterExpression>& filter) const {
  if (logging && !logging->logger) {
    return compile_filter(filter_for_any_logger(rule, logging->domain, filter), schema);
  }
  return filter ? compile_filter(*filter, schema) : "";
}

Result<EventTypePtr> TypePool::intern(const std::string& untrusted) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = types_.find(untrusted); known != types_.end()) {
    if (EventTypePtr type = known->second.lock()) {
      return type;
    }
  }
  RINGTAIL_LET(schema, app::decode_schema(untrusted));
  if (types_.size() >= sweep_at_) {
    std::erase_if(types_, [](const auto& entry) { return entry.second.expired(); });
    sweep_at_ = 2 * types_.size() + 1024;
  }
  std::optional<LoggerType> logging = logger_type_of(schema);
  if (logging) {
    schema.model_uri.clear();
  }
  auto type = std::make_shared<const EventType>(EventType{
      logging ? app::encode_schema(schema) : untrusted, std::move(schema), std::move(logging)});
  types_[untrusted] = type;
  return type;
}

std::string Program::label() const {
  return "program " + quote(name) + " (pid " + std::to_string(peer.pid) + ")";
}

ProgramEvents describe(const Program& program, Domain domain) {
  ProgramEvents listed{program.peer.pid, program.peer.uid, program.name,
                       program.identity.executable};
  listed.events.reserve(program.types.size());
  std::set<std::string> loggers;
  for (const auto& [index, type] : program.types) {
    if (type->domain() == domain &&
        (!type->logging || loggers.insert(type->listed_name()).second)) {
      listed.events.emplace_back(type->schema).name = type->listed_name();
    }
  }
  std::ranges::sort(listed.events, {}, &EventSchema::name);
  return listed;
}

std::string one_line(std::string_view untrusted) {
  constexpr std::size_t kLongestLine = 1024;
  std::string line(untrusted.substr(0, kLongestLine));
  std::ranges::replace_if(
      line, [](unsigned char byte) { return byte < 0x20 || byte == 0x7f; }, '?');
  return line;
}

Program introduce(std::uint64_t id, const Peer& peer, const app::Hello& untrusted,
                  std::vector<std::int32_t> ancestors) {
  // A false claim only offers the program's own events to more sessions.
  for (const std::int32_t claimed : untrusted.lineage) {
    if (ancestors.size() < kLongestLineage && claimed != peer.pid &&
        std::ranges::count(ancestors, claimed) == 0) {
      ancestors.push_back(claimed);
    }
  }
  return {.id = id,
          .peer = peer,
          .instance = untrusted.instance,
          .identity = {.pid = peer.pid,
                       .vpid = untrusted.vpid,
                       .vuid = untrusted.vuid,
                       .vgid = untrusted.vgid,
                       .executable = untrusted.executable.substr(0, kLongestPath),
                       .ancestors = std::move(ancestors)},
          .pid_namespace = untrusted.vpid != peer.pid ? pid_namespace_of(peer.pid) : 0,
          .name = untrusted.name.substr(0, kProcnameLength),
          .allows_blocking = untrusted.allows_blocking,
          .room = room_of(peer.pid, untrusted.address_space_limit, untrusted.lacks_rseq)};
}

Result<> apply(Program& program, const app::Declare& untrusted, TypePool& pool) {
  const auto too_many = [] {
    return fail(ErrorCode::limit_exceeded,
                "it declares more than 250,000 event types, or more than 32 MiB of them");
  };
  const std::set removed(untrusted.removed.begin(), untrusted.removed.end());
  std::erase_if(program.types, [&](const auto& entry) { return removed.contains(entry.first); });
  if (program.types.size() + untrusted.added.size() > kMostTypes) {
    return too_many();
  }
  for (const app::DeclaredType& declared : untrusted.added) {
    RINGTAIL_LET(type, pool.intern(declared.schema));
    program.types.emplace_back(declared.index, std::move(type));
  }
  std::size_t bytes = 0;
  for (const auto& [index, type] : program.types) {
    bytes += type->encoded.size();
  }
  if (bytes > kMostTypeBytes) {
    return too_many();
  }
  for (const std::string& fault : untrusted.faults) {
    if (program.faults.size() < kMostFaults) {
      program.faults.push_back(one_line(fault));
    }
  }
  return {};
}

}  // namespace ringtail::actors
