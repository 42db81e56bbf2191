#include "apps/cli/arguments/kernel_flags.hpp"

#include <filesystem>

#include "apps/cli/replies/setting_names.hpp"
#include "apps/flags/quantities.hpp"
#include "apps/lib/client/launch.hpp"
#include "protocol/session/kernel_rules.hpp"
#include "protocol/session/probe_spec.hpp"

namespace ringtail::cli {

FlagTable event_kind_flags(bool with_locations) {
  const std::string location = with_locations ? "LOCATION" : "";
  const FlagTable specs = with_locations
                              ? probe_spec_flags(Occurs::once)
                              : FlagTable{{"--usdt", "", "With -k: USDT probes, by PROVIDER:PROBE"},
                                          {"--call", "", "With -k: calls, by FUNCTION"}};
  return FlagTable{
             {"--tracepoint", "", "Instrumentation in the source (the default)"},
             {"--syscall", "",
              "With -k: the entry and exit of system calls. A whole name, such as "
              "syscall_exit_read, "
              "is only that one"},
             {"--probe", location, "With -k: SYMBOL, SYMBOL+OFFSET or 0xADDRESS in the kernel"},
             {"--function", location,
              "With -k: the entry and return of a kernel function, as NAME_entry and NAME_return"},
             {"--function-entry", location, "With -k: only its entry"},
             {"--userspace-probe", location,
              "With -k: PATH:FUNCTION or sdt:PATH:PROVIDER:NAME in a 64-bit program or library. "
              "Give "
              "a C++ name mangled"}} +
         specs;
}

Result<std::optional<EventKind>> read_event_kind(const Flags& flags) {
  Words names;
  std::optional<EventKind> kind;
  for (const std::string& name : names_of(EventKind{})) {
    if (flags.has(names.emplace_back("--" + name))) {
      kind = static_cast<EventKind>(names.size() - 1);
    }
  }
  RINGTAIL_TRY(flags.at_most_one_of(names));
  return kind;
}

Result<std::string> resolve_location(EventKind kind, const std::string& text) {
  if (kind != EventKind::userspace_probe) {
    return text;
  }
  RINGTAIL_LET(place, parse_binary_location(text));
  std::error_code error;
  const std::filesystem::path path =
      std::filesystem::canonical(find_command_file(place.path).value_or(place.path), error);
  if (error) {
    return fail_errno("cannot probe " + quote(place.path), error.value());
  }
  place.path = path;
  return place.text();
}

FlagTable probe_spec_flags(Occurs occurs) {
  return {{"--usdt", "PROBE",
           "The USDT probes [PATH:]PROVIDER:PROBE, in which * matches any text. They have all "
           "their arguments, or the fields of a list such as (sql=str(arg0), rows=arg1). str() "
           "takes a length too, and hex(), int8() to int64() and uint8() to uint64() give a type",
           occurs},
          {"--call", "FUNCTION",
           "The calls of PATH:FUNCTION, in which * matches any text, as spans with the field ret. "
           "A list as for --usdt may follow, and may read ret too",
           occurs}};
}

Result<Rule> with_probe_spec(Rule rule, EventKind kind, const std::string& text) {
  const Result<ProbeSpec> spec = parse_probe_spec(kind, text);
  if (!spec) {
    return fail(ErrorCode::usage, "--" + name_of(kind) + ": " + spec.error().message);
  }
  rule.kind = kind;
  rule.pattern = spec->name;
  rule.location = text.substr(text.find_first_not_of(' '));
  std::error_code ignored;
  // Its links are left to the daemon, since it may be a path in a container.
  const auto absolute = [&](const std::string& path) {
    return std::filesystem::absolute(path.substr(path.starts_with("./") ? 2 : 0), ignored).string();
  };
  if (spec->path.find('/') != std::string::npos) {
    rule.location.replace(0, spec->path.size(), absolute(spec->path));
  } else if (const std::string file = find_command_file(spec->path).value_or(spec->path);
             std::filesystem::is_regular_file(file, ignored)) {
    rule.files.push_back(absolute(file));
  }
  return rule;
}

Result<std::uint32_t> read_sample_rate(const Flags& flags) {
  std::uint32_t hz = 0;
  RINGTAIL_TRY(flags.read("--sample", hz, parse_count));
  if (flags.has("--sample") && (hz == 0 || hz > kMaxSampleHz)) {
    return fail(ErrorCode::usage,
                "--sample: give 1 to " + std::to_string(kMaxSampleHz) + " samples a second");
  }
  return hz;
}

}  // namespace ringtail::cli
