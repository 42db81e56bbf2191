#include "apps/analysis/otlp/batches.hpp"

#include <protozero/pbf_writer.hpp>

#include "apps/analysis/otlp/attributes.hpp"
#include "apps/analysis/otlp/schema.hpp"

namespace ringtail::analysis::otlp {
namespace {

std::string resource_of(const Process& process) {
  Attributes attributes(resource::kAttribute);
  attributes.add_text("service.name", process.name.empty() ? "unknown_service" : process.name);
  if (!process.host.empty()) {
    attributes.add_text("host.name", process.host);
  }
  if (process.pid != kUnknownId) {
    attributes.add_number("process.pid", process.pid);
  }
  return attributes.bytes();
}

}  // namespace

Batches::Batches(const Threads& threads, std::uint64_t most_spans, TakeBatch take)
    : most_spans_(most_spans), take_(std::move(take)) {
  for (const Process& process : threads.processes()) {
    resources_.push_back(resource_of(process));
  }
}

void Batches::add(const Process& process, const std::string& span) {
  resources_.resize(std::max(resources_.size(), process.index + 1));
  if (resources_[process.index].empty()) {
    resources_[process.index] = resource_of(process);
  }
  const auto [entry, is_new] = waiting_.try_emplace(process.index);
  protozero::pbf_writer spans(entry->second);
  if (is_new) {
    protozero::pbf_writer(spans, scope_spans::kScope).add_string(scope::kName, "ringtail");
    bytes_ += resources_[process.index].size();
  }
  spans.add_message(scope_spans::kSpan, span);
  bytes_ += span.size();
  if (++spans_ == most_spans_ || bytes_ >= kFullBytes) {
    flush();
  }
}

void Batches::flush() {
  std::string bytes;
  protozero::pbf_writer request(bytes);
  for (const auto& [process, spans] : waiting_) {
    protozero::pbf_writer of_process(request, request::kResourceSpans);
    of_process.add_message(resource_spans::kResource, resources_[process]);
    of_process.add_message(resource_spans::kScopeSpans, spans);
  }
  has_ended_ = has_ended_ || (spans_ > 0 && !take_(bytes, spans_));
  waiting_.clear();
  spans_ = bytes_ = 0;
}

}  // namespace ringtail::analysis::otlp
