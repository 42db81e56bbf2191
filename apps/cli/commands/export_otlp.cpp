#include "apps/cli/commands/export_otlp.hpp"

#include <nlohmann/json.hpp>

#include "apps/analysis/otlp/otlp.hpp"
#include "apps/cli/arguments/reading_flags.hpp"
#include "apps/flags/quantities.hpp"

namespace ringtail::cli {
namespace {

Result<> send_otlp(Invocation& call, const std::string& url) {
  const Flags& flags = call.flags;
  analysis::otlp::EndpointOptions options{url, flags.values("--header"),
                                          flags.value("--tls-ca").value_or("")};
  std::uint32_t batch = analysis::otlp::kSpansPerBatch;
  RINGTAIL_TRY(flags.read("--retry-for", options.retry_for_ns, parse_time_with_unit));
  RINGTAIL_TRY(flags.read("--batch-size", batch, parse_count));
  if (batch == 0) {
    return fail(ErrorCode::usage, "--batch-size: a batch has at least one span");
  }
  RINGTAIL_LET(endpoint, analysis::otlp::Endpoint::open(options));
  return with_source(call, [&](analysis::Source& source) -> Result<> {
    RINGTAIL_LET(sent, analysis::otlp::send(source, endpoint, batch));
    const std::string accepted = analysis::counted(sent.spans, "span");
    if (sent.rejected > 0) {
      return fail(ErrorCode::invalid_argument, endpoint.url() + " has accepted " + accepted +
                                                   " and rejected " +
                                                   analysis::grouped(sent.rejected));
    }
    call.console.say("Sent " + accepted + " to " + endpoint.url());
    describe_output(call, source, endpoint.url(), sent.spans);
    return {};
  });
}

}  // namespace

FlagTable endpoint_flags() {
  return {
      {"--endpoint", "URL",
       "Send the spans to this receiver of OTLP/HTTP. A URL without a path gets /v1/traces"},
      {"--header", "NAME=VALUE",
       "Add to each request (default: those in OTEL_EXPORTER_OTLP_HEADERS). May be repeated",
       Occurs::repeatedly},
      {"--tls-ca", "FILE", "Who may vouch for the endpoint (default: the system's authorities)"},
      {"--batch-size", "N", "The most spans in a request (default: 512)"},
      {"--retry-for", "TIME", "How long to try each request (default: 30s)"}};
}

Result<bool> wants_otlp(const Flags& flags, const std::optional<std::string>& file) {
  for (const Flag& flag : endpoint_flags()) {
    if (flags.has(flag.long_name()) && !flags.has("--endpoint")) {
      return fail(ErrorCode::usage, flag.long_name() + " needs --endpoint");
    }
  }
  RINGTAIL_TRY(flags.at_most_one_of({"--output", "--endpoint"}));
  if (file && (file->starts_with("http://") || file->starts_with("https://"))) {
    return fail(ErrorCode::usage, "--output takes a file; give a URL with --endpoint");
  }
  const std::optional<std::string> format = flags.value("--format");
  if (flags.has("--endpoint") && format.value_or("otlp") != "otlp") {
    return fail(ErrorCode::usage, "--endpoint takes only the format otlp");
  }
  return format ? format == "otlp" : flags.has("--endpoint") || (file && file->ends_with(".otlp"));
}

Result<> export_otlp(Invocation& call, const std::optional<std::string>& file) {
  if (const std::optional<std::string> url = call.flags.value("--endpoint")) {
    return send_otlp(call, *url);
  }
  if (!file && call.console.wants_json()) {
    return fail(ErrorCode::usage, "--json with this format needs --output");
  }
  return with_source(call, [&](analysis::Source& source) -> Result<> {
    RINGTAIL_LET(written, analysis::otlp::write_file(source, file));
    if (file) {
      announce_file(call, source, *file, written.spans, "span");
    }
    return {};
  });
}

}  // namespace ringtail::cli
