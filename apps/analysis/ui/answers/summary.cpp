#include <filesystem>

#include "apps/analysis/ui/answers/answers.hpp"
#include "apps/analysis/why/why.hpp"

namespace ringtail::analysis::ui {
namespace {

struct LaneGroup {
  /// The program's own threads come first.
  enum class Place : std::uint8_t { process, threads, cpus, aside };

  Place place = Place::process;
  std::string label;
  /// As in `Lane`.
  std::array<std::uint64_t, 3> busy{};
  std::vector<std::uint32_t> lanes;
};

std::array<std::uint64_t, 3> how_busy(const Lane& lane) {
  return {lane.program_events, lane.events, lane.running};
}

bool has_row(const Lane& lane, std::int32_t row) {
  const auto place = static_cast<std::size_t>(row - kSchedulerRow);
  return place < lane.tracks.size() && lane.tracks[place] != kNone;
}

/// Whether it is Ringtail's own, or only what the kernel's events of no known thread are put in.
bool is_aside(const Lane& lane) {
  if (lane.kind != Lane::Kind::thread || lane.program_events > 0) {
    return false;
  }
  if (lane.task != nullptr) {
    // A recording's own process is seen for a moment as it starts the command.
    return lane.task->is_ringtails() || (lane.thread == nullptr && lane.task->name == "ringtail");
  }
  const bool has_spans = lane.tracks.size() > static_cast<std::size_t>(-kSchedulerRow);
  return !has_spans && (lane.thread->tid <= 0 || lane.events == 0);
}

std::vector<LaneGroup> group_lanes(const Index& index) {
  using enum LaneGroup::Place;
  const bool names_hosts =
      index.model.threads.has_several_hosts() || index.model.tasks.hosts().size() > 1;
  std::map<std::pair<LaneGroup::Place, std::size_t>, LaneGroup> by_key;
  for (std::uint32_t place = 0; place < index.lanes.all.size(); ++place) {
    const Lane& lane = index.lanes.all[place];
    const auto group_of = [&](LaneGroup::Place kind, std::size_t key, const std::string& label,
                              std::string_view host) {
      const std::string more = names_hosts && !host.empty() ? " on " + std::string(host) : "";
      return &by_key.try_emplace({kind, key}, LaneGroup{kind, label + more}).first->second;
    };
    LaneGroup* group = nullptr;
    if (lane.kind == Lane::Kind::cpu) {
      group = group_of(cpus, lane.host, "CPUs", index.model.tasks.hosts()[lane.host]);
    } else if (is_aside(lane)) {
      group = group_of(aside, 0, "The kernel and other threads", "");
    } else if (lane.thread == nullptr) {
      group =
          group_of(threads, lane.task->host, "Threads", index.model.tasks.hosts()[lane.task->host]);
    } else {
      const Process& owner = *lane.thread->process;
      group = group_of(process, owner.index, owner.label(), owner.host);
    }
    for (std::size_t measure = 0; measure < group->busy.size(); ++measure) {
      group->busy[measure] += how_busy(lane)[measure];
    }
    // A thread may have events, and yet all its spans be in other lanes.
    if (!lane.tracks.empty()) {
      group->lanes.push_back(place);
    }
  }
  std::vector<LaneGroup> groups;
  for (auto& [key, group] : by_key) {
    std::ranges::sort(group.lanes, [&](std::uint32_t one, std::uint32_t other) {
      const Lane& first = index.lanes.all[one];
      const Lane& second = index.lanes.all[other];
      return std::tuple(first.is_for_loss, first.kind, first.cpu, how_busy(second), one) <
             std::tuple(second.is_for_loss, second.kind, second.cpu, how_busy(first), other);
    });
    if (!group.lanes.empty()) {
      groups.push_back(std::move(group));
    }
  }
  std::ranges::sort(groups, [](const LaneGroup& first, const LaneGroup& second) {
    return std::tie(first.place, second.busy, first.lanes) <
           std::tie(second.place, first.busy, second.lanes);
  });
  return groups;
}

class SummaryJson {
 public:
  SummaryJson(JsonWriter& json, const Index& index) : json_(json), index_(index) {}

  void write() {
    json_.open('{');
    write_source();
    write_facts();
    write_objects("lanes", index_.lanes.all, [&](const Lane& lane) { write_lane(lane); });
    write_objects("groups", group_lanes(index_), [&](const LaneGroup& group) {
      json_.member("label", group.label).member("isAside", group.place == LaneGroup::Place::aside);
      write_list("lanes", group.lanes, [&](std::uint32_t lane) { json_.value(lane); });
    });
    write_objects("names", index_.names, [&](const Name& name) {
      json_.member("text", name.text).member("kind", name.kind);
      if (name.span_name != kNone && index_.spans[name.span_name].count() > 0) {
        write_figures(index_.spans[name.span_name]);
      }
    });
    write_objects("shapes", index_.shapes, [&](const Shape& shape) { write_shape(shape); });
    json_.key("events").open('[');
    for (const auto& [name, tally] : index_.events) {
      if (tally.events > 0) {
        json_.open('{').member("name", name).member("count", tally.events);
        json_.member("bytes", tally.bytes()).close('}');
      }
    }
    json_.close(']').close('}');
  }

 private:
  template <class Items, class Write>
  void write_list(std::string_view key, const Items& items, Write write_item) {
    json_.key(key).open('[');
    for (const auto& item : items) {
      write_item(item);
    }
    json_.close(']');
  }

  template <class Items, class Write>
  void write_objects(std::string_view key, const Items& items, Write write_members) {
    write_list(key, items, [&](const auto& item) {
      json_.open('{');
      write_members(item);
      json_.close('}');
    });
  }

  void write_texts(std::string_view key, const std::vector<std::string>& texts) {
    write_list(key, texts, [&](const std::string& text) { json_.value(text); });
  }

  void write_source() {
    const Source& source = index_.model.source;
    const SourceOptions& options = source.options;
    write_list("traces", options.paths, [&](const std::string& path) {
      std::error_code ignored;
      json_.value(std::filesystem::weakly_canonical(path, ignored).string());
    });
    json_.key("flags").open('[');
    for (const std::string& pattern : options.patterns) {
      json_.value("-e").value(pattern);
    }
    if (!options.filter.empty()) {
      json_.value("--filter").value(options.filter);
    }
    for (const std::string& host : options.hosts) {
      json_.value("--host").value(host);
    }
    for (const std::string& offset : options.clock_offsets) {
      json_.value("--clock-offset").value(offset);
    }
    json_.close(']').member("lost", source.loss_text());
    json_.member("isLive", std::ranges::any_of(source.traces->shortcomings(),
                                               &reader::Shortcoming::is_being_written));
    write_texts("warnings", source.warnings);
    write_texts("notes", notes_on(index_.recorded));
  }

  void write_facts() {
    // As text, since a script's numbers cannot hold it.
    json_.member("origin", std::to_string(index_.origin)).member("began", date_text(index_.origin));
    json_.member("begin", index_.extent.begin).member("end", index_.extent.end);
    std::uint64_t count = 0;
    for (const auto& [name, tally] : index_.events) {
      count += tally.events;
    }
    std::set<const Process*> processes;
    std::size_t threads = 0;
    for (const Lane& lane : index_.lanes.all) {
      if (lane.has_events) {
        processes.insert(lane.thread->process);
        ++threads;
      }
    }
    json_.member("count", count).member("processes", processes.size()).member("threads", threads);
    json_.member("hasStates", index_.recorded.has_switches);
    json_.member("hasSamples", std::ranges::any_of(index_.store.parts, [&](const Part& part) {
                   return index_.shape_of(part).kind == RowKind::sample;
                 }));
  }

  void write_lane(const Lane& lane) {
    constexpr std::array kKinds{"overlaps", "counter", "thread", "cpu"};
    json_.member("kind", kKinds[static_cast<std::size_t>(lane.kind)]);
    json_.member("label", lane_label(index_, lane)).member("name", or_minus_one(lane.name));
    if (const Thread* thread = lane.thread) {
      json_.member("pid", thread->process->pid).member("tid", thread->tid);
      json_.member("procname", thread->name).member("host", thread->process->host);
    }
    json_.key("rows").open('[');
    const auto end = static_cast<std::int32_t>(lane.tracks.size()) + kSchedulerRow;
    for (std::int32_t row = kSchedulerRow; row < end; ++row) {
      if (has_row(lane, row)) {
        json_.value(row);
      }
    }
    json_.close(']');
  }

  void write_figures(const SpanStatistics& span) {
    const Durations& times = span.durations;
    json_.key("figures").open('{').member("count", times.count()).member("total", times.total());
    json_.member("p50", times.percentile(50)).member("p99", times.percentile(99));
    json_.member("max", times.most()).key("self");
    span.has_self_time() ? json_.value(span.self_time) : json_.value(nullptr);
    write_list("leftOut", span.left_out(), [&](const SpanStatistics::LeftOut& left_out) {
      if (left_out.count > 0) {
        json_.open('[').value(left_out.count).value(left_out.reason).close(']');
      }
    });
    write_list("bars", times.bars(),
               [&](const Durations::Bar& bar) { json_.value(bar.from).value(bar.count); });
    json_.close('}');
  }

  void write_shape(const Shape& shape) {
    json_.member("kind", kRowKindNames[static_cast<std::size_t>(shape.kind)]);
    json_.key("events").open('[');
    for (const reader::EventClass* type : {shape.first, shape.last}) {
      type != nullptr ? json_.value(type->name) : json_.value(nullptr);
    }
    json_.close(']').key("identity").open('{');
    if (const reader::EventClass* type = shape.first != nullptr ? shape.first : shape.last) {
      const IdentityFields identity(*type);
      for (const auto& [field, key] :
           {std::pair{identity.pid, "pid"}, {identity.tid, "tid"}, {identity.name, "procname"}}) {
        if (field != nullptr) {
          json_.member(field->name(), key);
        }
      }
    }
    json_.close('}');
    write_objects("fields", shape.fields, [&](const FieldColumn& column) {
      constexpr std::array kTypes{"integer", "integer", "real", "text", "other"};
      const reader::Type& type = *column.field->type;
      json_.member("name", column.field->name());
      json_.member("type", column.is_stack ? "stack" : kTypes[static_cast<int>(column.kind)]);
      json_.member("isList", column.is_list && !column.is_stack);
      json_.member("isHex", (column.is_list ? type.element() : type).base == 16);
      json_.member("isContext", column.field->scope != reader::Scope::payload);
      json_.member("isOfEnd", column.is_of_end);
    });
  }

  JsonWriter& json_;
  const Index& index_;
};

}  // namespace

void write_summary(JsonWriter& json, const Index& index) { SummaryJson(json, index).write(); }

}  // namespace ringtail::analysis::ui
