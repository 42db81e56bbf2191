#include "apps/analysis/otlp/otlp.hpp"

#include <fmt/format.h>

#include "apps/analysis/otlp/span_encoder.hpp"
#include "apps/analysis/text/buffered_writer.hpp"

namespace ringtail::analysis::otlp {

Result<Exported> write_file(Source& source, const std::optional<std::string>& path) {
  RINGTAIL_LET(output, BufferedWriter::open(path, source.progress));
  if (output.is_terminal()) {
    return fail(ErrorCode::usage, "OTLP is binary; give --output or --endpoint");
  }
  Exported exported;
  // Protobuf reads messages that follow each other as one.
  encode_spans(source, kSpansPerBatch, [&](const std::string& request, std::uint64_t spans) {
    output.text << request;
    exported.spans += spans;
    return output.keep_going();
  });
  RINGTAIL_TRY(output.finish());
  return exported;
}

Result<Exported> send(Source& source, Endpoint& endpoint, std::uint32_t spans_per_batch) {
  Exported exported;
  Result<std::uint64_t> rejected = 0;
  encode_spans(source, spans_per_batch, [&](const std::string& request, std::uint64_t spans) {
    rejected = endpoint.send(request, source);
    if (rejected) {
      exported.rejected += std::min(*rejected, spans);
      exported.spans += spans - std::min(*rejected, spans);
    }
    return rejected.has_value();
  });
  source.progress.erase();
  if (!rejected) {
    return fail(rejected.error().code,
                fmt::format("cannot send to {}, which has accepted {}: {}", endpoint.url(),
                            counted(exported.spans, "span"), rejected.error().message));
  }
  return exported;
}

}  // namespace ringtail::analysis::otlp
