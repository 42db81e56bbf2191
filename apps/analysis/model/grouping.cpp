#include "apps/analysis/model/grouping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "apps/analysis/text/value_text.hpp"
#include "protocol/rules/nearest.hpp"

namespace ringtail::analysis {
namespace {

Group::Kind append_group_value(TextBuffer& out, const reader::Value& value) {
  const reader::Type& type = *value.type;
  if (type.labels) {
    append_labels(out, value);
    if (out.size() > 0) {
      return Group::Kind::text;
    }
  }
  if (type.kind == reader::Kind::integer) {
    out.integer(value.integer(), type.is_signed);
    return type.base == 16 && !type.is_signed ? Group::Kind::hexadecimal : Group::Kind::number;
  }
  if (type.kind == reader::Kind::real && std::isfinite(value.real())) {
    type.bits == 32 ? out.number(static_cast<float>(value.real())) : out.number(value.real());
    return Group::Kind::number;
  }
  if (type.is_string()) {
    out << value.text();
  } else {
    append_value_text(out, value, false);
  }
  return Group::Kind::text;
}

}  // namespace

const reader::Field* find_field(const reader::EventClass& type, std::string_view name) {
  const reader::Field* field = type.find_payload(name);
  return field != nullptr ? field
                          : type.find_context(name.substr(name.starts_with("$ctx.") ? 5 : 0));
}

Result<> Grouping::check_field(Source& source, const std::string& field) {
  std::vector<std::string> known;
  for (const reader::EventClass* type : source.traces->event_classes()) {
    if (!source.selection.matches_span(*type)) {
      continue;
    }
    if (find_field(*type, field) != nullptr) {
      return {};
    }
    for (const reader::Field& other : type->fields) {
      known.emplace_back(other.name());
    }
  }
  return fail(ErrorCode::not_found,
              "no span has a field " + quote(field) + nearest_hint(field, known));
}

void Grouping::read_key(const reader::Event& event, std::string& key) {
  key.clear();
  const reader::Field* field =
      fields_.get(*event.type, [this](const auto& type) { return find_field(type, field_); });
  if (field == nullptr) {
    return;
  }
  text_.clear();
  key += static_cast<char>(append_group_value(text_, event[*field].chosen()));
  key += text_.view().substr(0, kLongestValue);
  if (text_.size() > kLongestValue) {
    key += fmt::format("...#{:016x}", std::hash<std::string_view>()(text_.view()));
  }
}

void Grouping::began(const Span& span, const reader::Event& event) {
  key_by_slot_.resize(std::max<std::size_t>(key_by_slot_.size(), span.slot + 1));
  read_key(event, key_by_slot_[span.slot]);
}

void Grouping::ended(const Span& span, const reader::Event* event) {
  if (!span.is_measured()) {
    return;
  }
  const bool began_with_it = span.has_beginning() && !key_by_slot_[span.slot].empty();
  if (!began_with_it) {
    read_key(*event, key_of_end_);
  }
  by_name_.resize(std::max<std::size_t>(by_name_.size(), span.name + 1));
  add(by_name_[span.name], began_with_it ? key_by_slot_[span.slot] : key_of_end_, span.duration());
}

void Grouping::add(OfName& spans, const std::string& key, std::uint64_t duration) const {
  if (key.empty()) {
    spans.missing.add(duration);
  } else if (is_second_pass_) {
    const auto found = spans.values.find(key);
    (found != spans.values.end() ? found->second : spans.merged).add(duration);
  } else if (spans.candidates) {
    spans.candidates->by_time.add(key, duration);
    spans.candidates->by_count.add(key, 1);
  } else {
    spans.values[key].add(duration);
    if (spans.values.size() > kMostValues) {
      Candidates& candidates = spans.candidates.emplace();
      for (const auto& [earlier, durations] : std::exchange(spans.values, {})) {
        candidates.by_time.add(earlier, durations.total());
        candidates.by_count.add(earlier, durations.count());
      }
    }
  }
}

bool Grouping::prepare_second_pass() {
  if (std::ranges::none_of(by_name_,
                           [](const OfName& each) { return each.candidates.has_value(); })) {
    return false;
  }
  for (OfName& spans : by_name_) {
    OfName next;
    const auto keep_keys = [&](const auto& table) {
      for (const auto& entry : table) {
        next.values.try_emplace(entry.first);
      }
    };
    keep_keys(spans.values);
    if (spans.candidates) {
      keep_keys(spans.candidates->by_time.candidates());
      keep_keys(spans.candidates->by_count.candidates());
    }
    spans = std::move(next);
  }
  return is_second_pass_ = true;
}

std::vector<Group> Grouping::take_groups(std::uint32_t name) {
  std::vector<Group> groups;
  if (name >= by_name_.size()) {
    return groups;
  }
  OfName& spans = by_name_[name];
  for (auto& [key, durations] : spans.values) {
    groups.push_back({static_cast<Group::Kind>(key[0]), key.substr(1), std::move(durations)});
  }
  std::ranges::sort(groups, {}, [](const Group& group) {
    return std::tuple(~group.durations.total(), std::string_view(group.value), group.kind);
  });
  if (spans.merged.count() > 0) {
    groups.push_back({Group::Kind::merged, "", std::move(spans.merged)});
  }
  if (spans.missing.count() > 0 && !groups.empty()) {
    groups.push_back({Group::Kind::missing, "", std::move(spans.missing)});
  }
  return groups;
}

}  // namespace ringtail::analysis
