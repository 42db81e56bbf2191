#include "apps/analysis/model/span_roles.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apps/analysis/text/value_text.hpp"
#include "protocol/ctf/probe_spans.hpp"
#include "protocol/ctf/spans.hpp"

namespace ringtail::analysis {
namespace {

const reader::Field* if_integer(const reader::Field* field) {
  return field != nullptr && field->type->kind == reader::Kind::integer ? field : nullptr;
}

/// Beside other fields, a `duration_ns` is the program's own measurement and finds no beginning.
const reader::Field* duration_field(const reader::EventClass& type) {
  return if_integer(type.model_uri == kCallModel ? type.find_payload(kDurationField)
                                                 : sole_field(type, kDurationField));
}

const reader::Field* id_field(const reader::EventClass& type) {
  const reader::Field* field = type.model_uri != kCallModel ? type.find_payload(kIdField) : nullptr;
  return field != nullptr && field->type->is_string() ? field : if_integer(field);
}

/// Whether the id is as RINGTAIL_BEGIN and RINGTAIL_END write it.
bool is_request_id(const reader::Field* id) {
  return if_integer(id) != nullptr && id->type->bits == 64 && id->type->base == 16;
}

}  // namespace

const reader::Field* sole_field(const reader::EventClass& type, std::string_view name) {
  return std::ranges::count_if(type.fields, is_own_field) == 1 ? type.find_payload(name) : nullptr;
}

SpanRole SpanRoles::of(const reader::EventClass& type) {
  const std::optional<EdgeName> edge = EdgeName::of(type);
  if (!edge) {
    return {.ends_thread = type.name == "sched_process_exit"};
  }
  SpanRole role{.edge = edge->begins ? SpanRole::Edge::begin : SpanRole::Edge::end,
                .kind = edge->kind,
                .pairs_by_name = true,
                .is_named = source_.selection.matches_span(type),
                .is_of_probes = type.model_uri == kUsdtModel || type.model_uri == kCallModel};
  if (edge->kind == SpanKind::function) {
    role.address = if_integer(type.find_payload("addr"));
  } else if (edge->kind == SpanKind::system_call) {
    role.ends_thread = edge->stem == "exit" || edge->stem == "exit_group";
  } else {
    const std::optional<Variants> partners = variants_of(edge->partners);
    role.id = id_field(type);
    role.duration = edge->begins ? nullptr : duration_field(type);
    // Without its partner, a program's own "job_end" is just an event with that name.
    if (!partners && role.duration == nullptr && (role.is_of_probes || !is_request_id(role.id))) {
      return {};
    }
    const Variants other = partners.value_or(Variants{.with_id = true});
    role.is_piece = edge->stem == kWorkForSpan && role.id != nullptr;
    role.pairs_by_time = edge->begins ? other.with_duration : role.duration != nullptr;
    role.pairs_by_id = role.id != nullptr && other.with_id && !role.is_piece;
    role.pairs_by_name = edge->begins
                             ? other.with_neither || (other.with_id && role.id == nullptr)
                             : !role.pairs_by_time && (role.id == nullptr || other.without_id);
  }
  role.name = intern(edge->kind, edge->stem);
  return role;
}

bool SpanRoles::has_named_span() {
  return std::ranges::any_of(source_.traces->event_classes(),
                             [&](const reader::EventClass* type) { return of(*type).is_named; });
}

std::optional<SpanRoles::Variants> SpanRoles::variants_of(const std::vector<std::string>& names) {
  const auto& classes = source_.traces->event_classes();
  for (; classes_seen_ < classes.size(); ++classes_seen_) {
    const reader::EventClass& type = *classes[classes_seen_];
    Variants& variants = variants_[type.name];
    if (id_field(type) != nullptr) {
      variants.with_id = true;
    } else {
      variants.without_id = true;
      (duration_field(type) != nullptr ? variants.with_duration : variants.with_neither) = true;
    }
  }
  std::optional<Variants> all;
  for (const std::string& name : names) {
    if (const auto found = variants_.find(name); found != variants_.end()) {
      const Variants& one = found->second;
      const Variants rest = all.value_or(Variants{});
      all = {one.with_duration || rest.with_duration, one.with_id || rest.with_id,
             one.without_id || rest.without_id, one.with_neither || rest.with_neither};
    }
  }
  return all;
}

std::uint32_t SpanRoles::function_name(const Process& process, std::uint64_t address, Time time) {
  if (process.index >= functions_.size()) {
    functions_.resize(process.index + 1);
  }
  KnownFunction& known = functions_[process.index][address];
  if (time < known.holds.begin || time > known.holds.end) {
    const Symbols::Answer answer = symbols_.find(process, address, time, false);
    // With its file and line, which tell static functions of one name apart.
    known = {intern(SpanKind::function, answer.symbol != nullptr ? answer.symbol->description
                                                                 : fmt::format("{:#x}", address)),
             answer.holds};
  }
  return known.name;
}

std::uint32_t SpanRoles::intern(SpanKind kind, std::string_view text) {
  const auto [entry, is_new] = name_indexes_.emplace(SpanName{kind, std::string(text)},
                                                     static_cast<std::uint32_t>(names_.size()));
  if (is_new) {
    names_.push_back(entry->first);
  }
  return entry->second;
}

}  // namespace ringtail::analysis
