#pragma once

#include <optional>
#include <set>
#include <vector>

#include "actors/model/program.hpp"
#include "protocol/rules/filter_parser.hpp"
#include "shm/store/catalog.hpp"
#include "shm/store/session_store.hpp"

namespace ringtail::actors {

/// No program's: a user's traces have pid 0.
inline constexpr store::Owner kKernelOwner{.pid = -1};

store::Owner owner_of(const Program& program, Ownership kind);
store::Registration registration_of(const Program& program);

/// Decides what each program records for one state of a session's configuration, and enters the
/// traces, event ids and buffers that this takes in the catalog.
class Planner {
 public:
  /// `unavailable` are buffers that no program may be given.
  Planner(const store::SessionRecord& record, store::Catalog& catalog,
          const std::set<app::BufferId>& unavailable);

  /// For a program that the trackers admit.
  std::vector<app::ChannelPlan> plan(const Program& program);

  /// The buffer that the kernel's events in `channel` go to.
  app::BufferId kernel_buffer(std::uint32_t channel, std::size_t event_types);

 private:
  struct ParsedRule {
    const Rule* rule;
    std::optional<FilterExpression> filter;
  };

  /// How one channel records one event type.
  struct Selection {
    std::vector<std::string> filters;
    std::uint32_t context_bits = 0;
    std::vector<Context> contexts;
    /// Whether the contexts have a process or thread id.
    bool has_ids = false;
    /// Its id for the user and the id space that had it last. The catalog's lookup is slow.
    std::optional<std::pair<std::uint32_t, std::uint32_t>> user_and_space;
    std::uint32_t id = 0;
  };

  struct Channel {
    const ChannelConfig* config;
    std::vector<ParsedRule> rules;
    /// Each once, in the order they were first added.
    std::vector<Context> contexts;
    /// Programs mostly have the same types, and a filter is compiled for each only once.
    std::unordered_map<EventTypePtr, std::optional<Selection>> selections;
  };

  static std::optional<Selection> select(const Channel& channel, const EventType& type);
  std::optional<app::ChannelPlan> plan_channel(std::uint32_t index, const Program& program);
  std::uint32_t event_id(const store::Owner& owner, std::uint32_t channel, const EventType& type,
                         Selection& selection, std::uint32_t space);
  std::optional<app::BufferId> usable_buffer(const store::Owner& owner, std::uint32_t channel,
                                             const std::optional<Geometry>& wanted = {}) const;
  app::BufferId add_buffer(const Program& program, std::uint32_t channel, std::size_t event_types,
                           const Geometry& geometry);
  app::BufferId add_buffer(const store::Owner& owner, std::uint32_t channel,
                           std::size_t event_types, const Geometry& geometry);
  void add_trace(const Program& program, const store::Owner& owner);

  const store::SessionRecord& record_;
  store::Catalog& catalog_;
  const std::set<app::BufferId>& unavailable_;
  std::vector<Channel> channels_;
};

}  // namespace ringtail::actors
