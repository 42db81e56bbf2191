#include "apps/analysis/source/selection.hpp"

#include <algorithm>

#include "protocol/ctf/context.hpp"
#include "protocol/rules/filter_evaluator.hpp"
#include "protocol/rules/filter_types.hpp"
#include "protocol/rules/nearest.hpp"
#include "protocol/rules/pattern.hpp"

namespace ringtail::analysis {
namespace {

const reader::Field* find_filtered_context(const reader::EventClass& type,
                                           const std::string& name) {
  if (const reader::Field* field = type.find_context(name)) {
    return field;
  }
  const auto context = parse_context(name);
  return context ? type.find_context(context_field(*context).name) : nullptr;
}

FilterType filter_type_of(const reader::Type& type) {
  if (type.is_number()) {
    return type.kind == reader::Kind::integer ? FilterType::integer : FilterType::floating;
  }
  return type.is_string() ? FilterType::text : FilterType::unknown;
}

FilterValue filter_value_of(const reader::Value& value) {
  const reader::Type& type = *value.type;
  if (type.kind == reader::Kind::integer) {
    return type.is_signed ? FilterValue::of_signed(static_cast<std::int64_t>(value.integer()))
                          : FilterValue::of_unsigned(value.integer());
  }
  if (type.kind == reader::Kind::real) {
    return FilterValue::of_floating(value.real());
  }
  return type.is_string() ? FilterValue::of_text(value.text()) : FilterValue{};
}

}  // namespace

Result<Selection> Selection::create(std::vector<std::string> patterns, const std::string& filter) {
  Selection selection;
  selection.admits_all_ = patterns.empty() && filter.empty();
  selection.patterns_ = std::move(patterns);
  if (!filter.empty()) {
    RINGTAIL_LET(parsed, parse_filter(filter));
    selection.filter_ = std::make_unique<FilterExpression>(std::move(parsed));
  }
  return selection;
}

bool Selection::matches_a_pattern(const std::string& name) const {
  return patterns_.empty() || std::ranges::any_of(patterns_, [&](const std::string& pattern) {
           return glob_match(pattern, name);
         });
}

Selection::ClassRule Selection::make_rule(const reader::EventClass& type) const {
  ClassRule rule{.is_admitted = matches_a_pattern(type.name)};
  if (!rule.is_admitted || !filter_) {
    return rule;
  }
  for (const FilterExpression* name : names_in(*filter_)) {
    Operand operand{name};
    std::string path = name->text;
    if (name->kind == FilterExpression::Kind::context) {
      operand.field = find_filtered_context(type, path);
    }
    while (name->kind == FilterExpression::Kind::field) {
      operand.field = type.find_payload(path);
      const std::size_t dot = path.rfind('.');
      if (operand.field != nullptr || dot == std::string::npos) {
        break;
      }
      operand.members.insert(operand.members.begin(), path.substr(dot + 1));
      path.resize(dot);
    }
    if (operand.field == nullptr) {
      return {.missing = name};
    }
    rule.operands.push_back(std::move(operand));
  }
  const auto fault = find_type_fault(*filter_, [&](const FilterExpression& name) {
    const Operand& operand = *std::ranges::find(rule.operands, &name, &Operand::name);
    const reader::Type& field = *operand.field->type;
    if (!operand.members.empty() || (name.index && !field.is_list())) {
      return FilterType::unknown;
    }
    return filter_type_of(name.index ? field.element() : field);
  });
  return fault ? ClassRule{.type_fault = fault->reason} : rule;
}

bool Selection::test(const reader::Event& event) {
  const ClassRule& rule = rule_for(*event.type);
  if (!rule.is_admitted || !filter_) {
    return rule.is_admitted;
  }
  return passes_filter(*filter_, [&rule, &event](const FilterExpression& name) {
    const Operand& operand = *std::ranges::find(rule.operands, &name, &Operand::name);
    std::optional<reader::Value> value = event[*operand.field].chosen();
    for (const std::string& member : operand.members) {
      value = value ? value->chosen().member(member) : value;
    }
    if (value && name.index) {
      value = value->chosen().element(*name.index);
    }
    return value ? filter_value_of(value->chosen()) : FilterValue{};
  });
}

std::vector<std::string> Selection::misses(const std::vector<const reader::EventClass*>& classes) {
  std::vector<std::string> messages;
  std::vector<std::string> names;
  std::ranges::transform(classes, std::back_inserter(names), &reader::EventClass::name);
  for (const std::string& pattern : patterns_) {
    if (std::ranges::none_of(names, [&](const auto& name) { return glob_match(pattern, name); })) {
      messages.push_back("no event matches " + quote(pattern) + nearest_hint(pattern, names));
    }
  }
  const ClassRule* unsuited = nullptr;
  std::vector<std::string> fields;
  for (const reader::EventClass* type : classes) {
    const ClassRule& rule = rule_for(*type);
    if (rule.is_admitted) {
      return messages;
    }
    if (!rule.type_fault.empty() || (rule.missing != nullptr && unsuited == nullptr)) {
      unsuited = &rule;
    }
    // The name furthest into the filter is missing from the class that came nearest to suiting.
    if (rule.missing != nullptr && unsuited->missing != nullptr &&
        rule.missing->position > unsuited->missing->position) {
      unsuited = &rule;
    }
    for (std::size_t index = 0; rule.missing != nullptr && index < type->fields.size(); ++index) {
      fields.emplace_back(type->fields[index].name());
    }
  }
  if (unsuited != nullptr && unsuited->missing != nullptr) {
    std::erase(fields, unsuited->missing->text);
    messages.push_back("the filter suits no event: none has " + quote_name(*unsuited->missing) +
                       nearest_hint(unsuited->missing->text, fields));
  } else if (unsuited != nullptr) {
    messages.push_back("the filter suits no event: " + unsuited->type_fault);
  }
  return messages;
}

}  // namespace ringtail::analysis
