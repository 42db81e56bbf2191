#include "apps/analysis/source/edge_names.hpp"

#include "protocol/ctf/probe_spans.hpp"
#include "protocol/ctf/spans.hpp"

namespace ringtail::analysis {

std::string_view span_kind_name(SpanKind kind) {
  if (kind == SpanKind::span) {
    return "span";
  }
  return kind == SpanKind::function ? "function" : "system call";
}

std::optional<EdgeName> EdgeName::of(std::string_view event_name) {
  const std::string start(event_name.substr(0, event_name.rfind('_')));
  if (event_name.starts_with("lttng_ust_cyg_profile") &&
      (event_name.ends_with(":func_entry") || event_name.ends_with(":func_exit"))) {
    const bool begins = event_name.ends_with("entry");
    return EdgeName{
        SpanKind::function, begins, "unknown function", {start + (begins ? "_exit" : "_entry")}};
  }
  const std::string family = event_name.starts_with("compat_") ? "compat_syscall_" : "syscall_";
  for (const bool begins : {true, false}) {
    if (const std::string prefix = family + (begins ? "entry_" : "exit_");
        event_name.starts_with(prefix)) {
      const std::string call(event_name.substr(prefix.size()));
      return EdgeName{SpanKind::system_call,
                      begins,
                      call,
                      {(family + (begins ? "exit_" : "entry_")).append(call)}};
    }
  }
  const bool begins = event_name.ends_with(kBeginSuffix);
  if (begins || event_name.ends_with(kEndSuffix)) {
    return EdgeName{
        SpanKind::span, begins, start, {start + std::string(begins ? kEndSuffix : kBeginSuffix)}};
  }
  return std::nullopt;
}

std::optional<EdgeName> EdgeName::of(const ctf::EventDeclaration& type) {
  if (type.model_uri != kUsdtModel) {
    return of(type.name);
  }
  std::optional<ProbeEdge> edge = ProbeEdge::of(type.name);
  if (!edge) {
    return std::nullopt;
  }
  return EdgeName{SpanKind::span, edge->begins, std::move(edge->stem), std::move(edge->partners)};
}

}  // namespace ringtail::analysis
