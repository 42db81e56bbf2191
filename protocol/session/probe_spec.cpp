#include "protocol/session/probe_spec.hpp"

#include <algorithm>
#include <charconv>

#include "protocol/ctf/spans.hpp"
#include "protocol/rules/nearest.hpp"
#include "protocol/session/checks.hpp"
#include "protocol/session/limits.hpp"

namespace ringtail {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

Failure refuse_spec(std::string reason) {
  return fail(ErrorCode::invalid_argument, std::move(reason));
}

std::string_view without_spaces(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::optional<std::uint32_t> decimal_in(std::string_view text) {
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

/// Splits at the commas that are in no parentheses.
std::vector<std::string_view> items_of(std::string_view list) {
  std::vector<std::string_view> items;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at <= list.size(); ++at) {
    if (at == list.size() || (list[at] == ',' && depth == 0)) {
      items.push_back(without_spaces(list.substr(start, at - start)));
      start = at + 1;
    } else {
      depth += int{list[at] == '('} - int{list[at] == ')'};
    }
  }
  return items;
}

Result<std::uint32_t> parse_probe_argument(EventKind kind, std::string_view text) {
  if (text == kReturnField && kind == EventKind::call) {
    return ProbeField::kReturned;
  }
  if (const auto index = text.starts_with("arg") ? decimal_in(text.substr(3)) : std::nullopt;
      index && *index < kMaxProbeFields) {
    return *index;
  }
  return refuse_spec(quote_start(text) + " is not one of arg0 to arg31" +
                     (kind == EventKind::call ? ", nor ret" : "") +
                     nearest_hint(text, {"arg0", "arg1", "arg2", "arg3", "arg4", "arg5"}));
}

Result<> read_text_length(std::string_view text, ProbeField& field) {
  if (const auto most = decimal_in(text)) {
    field.size = *most;
    return *most > 0 && *most <= kMaxProbeText
               ? Result<>()
               : refuse_spec("str() reads 1 to " + std::to_string(kMaxProbeText) + " bytes");
  }
  RINGTAIL_LET(argument, parse_probe_argument(EventKind::usdt, text));
  field.length_argument = argument;
  return field.argument != ProbeField::kReturned
             ? Result<>()
             : refuse_spec("a function's arguments are gone when it returns, so " + quote(text) +
                           " cannot be the length of ret");
}

Result<> read_conversion(std::string_view name, ProbeField& field) {
  using enum ProbeField::Form;
  const std::vector<std::string> known{"str",   "hex",   "int8",   "int16",  "int32",
                                       "int64", "uint8", "uint16", "uint32", "uint64"};
  if (std::ranges::count(known, name) == 0) {
    return refuse_spec(quote_start(name) + " is not str, hex, int8 to int64 or uint8 to uint64" +
                       nearest_hint(name, known));
  }
  if (name == "str" || name == "hex") {
    field.form = name == "str" ? text : hex;
    field.size = name == "str" ? kMaxProbeText : 0;
  } else {
    field.form = name.starts_with('u') ? unsigned_integer : signed_integer;
    field.size = decimal_in(name.substr(name.find('t') + 1)).value_or(0) / 8;
  }
  return {};
}

Result<> check_field_name(const ProbeField& field) {
  const std::string& name = field.name;
  if (name.empty() || name.size() > kMaxFieldNameLength || (name[0] >= '0' && name[0] <= '9') ||
      std::ranges::any_of(
          name, [](unsigned char c) { return c != '_' && (c >= 0x80 || std::isalnum(c) == 0); })) {
    return refuse_spec(quote_start(name) +
                       " cannot name a field: use letters, _ and, after the first, digits");
  }
  return name != kDurationField ? Result<>()
                                : refuse_spec(quote(name) + " is kept for the length of a span");
}

/// [NAME=]VALUE, [NAME=]CONVERSION(VALUE) or [NAME=]str(VALUE, LENGTH).
Result<ProbeField> parse_probe_field(EventKind kind, std::string_view item) {
  const std::size_t equals = item.find('=');
  const std::string_view value = without_spaces(item.substr(equals + 1));
  ProbeField field;
  std::vector<std::string_view> operands{value};
  if (const std::size_t open = value.find('('); open != kNowhere && value.ends_with(')')) {
    RINGTAIL_TRY(read_conversion(without_spaces(value.substr(0, open)), field));
    operands = items_of(value.substr(open + 1, value.size() - open - 2));
  }
  if (operands.size() > (field.form == ProbeField::Form::text ? 2U : 1U)) {
    return refuse_spec(quote_start(value) + " has too many operands");
  }
  RINGTAIL_LET(argument, parse_probe_argument(kind, operands[0]));
  field.argument = argument;
  field.name = equals == kNowhere ? operands[0] : without_spaces(item.substr(0, equals));
  if (operands.size() == 2) {
    RINGTAIL_TRY(read_text_length(operands[1], field));
  }
  RINGTAIL_TRY(check_field_name(field));
  return field;
}

/// Where the list that ends `text` opens. The parentheses of `operator()` are none.
std::size_t start_of_list(std::string_view text) {
  if (!text.ends_with(')') || text.ends_with(":operator()")) {
    return kNowhere;
  }
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    depth += int{text[at] == ')'} - int{text[at] == '('};
    if (depth == 0) {
      return at;
    }
  }
  return kNowhere;
}

/// The colon that ends the path. It is sought from the right, since a path may have colons.
std::size_t end_of_path(EventKind kind, std::string_view text) {
  std::size_t colon = text.rfind(':');
  if (kind == EventKind::call) {
    while (colon != kNowhere && colon > 1 && text[colon - 1] == ':') {
      colon = text.rfind(':', colon - 2);
    }
    return colon;
  }
  const std::size_t before = text.substr(0, colon).rfind(':');
  const bool has_provider = text.substr(before + 1).find('/') == kNowhere;
  return has_provider ? before : colon;
}

}  // namespace

Result<> add_probe_field(std::vector<ProbeField>& fields, const ProbeField& field) {
  if (const auto same = std::ranges::find(fields, field.name, &ProbeField::name);
      same != fields.end()) {
    return *same == field ? Result<>()
                          : refuse_spec("two different fields are called " + quote(field.name));
  }
  fields.push_back(field);
  RINGTAIL_TRY(check_count(fields.size(), kMaxProbeFields, "a probe", "fields"));
  return check_count(std::ranges::count(fields, ProbeField::Form::text, &ProbeField::form),
                     kMaxProbeTexts, "a probe", "texts");
}

Result<ProbeSpec> parse_probe_spec(EventKind kind, std::string_view untrusted) {
  RINGTAIL_TRY(check_count(untrusted.size(), 2 * kMaxPathLength, "a probe", "bytes"));
  ProbeSpec spec;
  std::string_view place = without_spaces(untrusted);
  if (const std::size_t open = start_of_list(place); open != kNowhere) {
    const std::string_view list = without_spaces(place.substr(open + 1, place.size() - open - 2));
    place = without_spaces(place.substr(0, open));
    spec.fields.emplace();
    for (const std::string_view item : list.empty() ? decltype(items_of(list)){} : items_of(list)) {
      RINGTAIL_LET(field, parse_probe_field(kind, item));
      RINGTAIL_TRY(add_probe_field(*spec.fields, field));
    }
  }
  const std::size_t colon = end_of_path(kind, place);
  spec.path = colon == kNowhere ? "" : place.substr(0, colon);
  spec.name = place.substr(colon + 1);
  if (spec.name.empty() || (spec.path.empty() && (colon != kNowhere || kind == EventKind::call)) ||
      (spec.name.find_first_of("()") != kNowhere && !spec.name.ends_with("operator()"))) {
    return refuse_spec(quote_start(untrusted) + " is not " +
                       (kind == EventKind::call ? "PATH:FUNCTION" : "[PATH:]PROVIDER:PROBE") +
                       ", with an optional list such as (name=str(arg0), size=arg1)");
  }
  RINGTAIL_TRY(validate_pattern(spec.name, "event pattern"));
  return spec;
}

}  // namespace ringtail
