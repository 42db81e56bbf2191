#include "apps/compat/ust/linker.hpp"

#include <algorithm>
#include <span>

#include "apps/compat/ust/signatures.hpp"

namespace ringtail::ust {
namespace {

void number_automatic_labels(const ringtail_ust_class& event_class) {
  for (const ringtail_field& field : std::span(event_class.fields, event_class.field_count)) {
    std::uint64_t next = 0;
    for (auto* label = const_cast<ringtail_label*>(field.labels);
         label != nullptr && label->name != nullptr; ++label) {
      if (label->first == 1 && label->last == 0) {
        label->first = label->last = next;
      }
      next = label->last + 1;
    }
  }
}

}  // namespace

void Linker::add(ringtail_ust_module* module) {
  if (std::ranges::find(modules_, module) == modules_.end()) {
    modules_.push_back(module);
  }
}

void Linker::add(Provider provider) {
  for (Provider statement = provider; statement->kind != RINGTAIL_UST_STATEMENT_END; ++statement) {
    if (statement->kind == RINGTAIL_UST_STATEMENT_EVENT) {
      number_automatic_labels(*statement->event_class);
      offers_.emplace(statement->name, Offer{provider, statement, statement->level, nullptr});
    }
  }
  for (Provider statement = provider; statement->kind != RINGTAIL_UST_STATEMENT_END; ++statement) {
    for (auto [it, end] = offers_.equal_range(statement->name); it != end; ++it) {
      Offer& offer = it->second;
      if (offer.provider == provider && statement->kind == RINGTAIL_UST_STATEMENT_LEVEL) {
        offer.level = statement->level;
      } else if (offer.provider == provider &&
                 statement->kind == RINGTAIL_UST_STATEMENT_MODEL_URI) {
        offer.model_uri = statement->text;
      }
    }
  }
}

const Linker::Offer* Linker::offer_for(const ringtail_ust_tracepoint& tracepoint) const {
  for (auto [it, end] = offers_.equal_range(tracepoint.name); it != end; ++it) {
    if (are_same_signature(tracepoint.signature, it->second.event->text)) {
      return &it->second;
    }
  }
  return nullptr;
}

void Linker::link() {
  for (ringtail_ust_module* module : modules_) {
    link(module);
  }
}

void Linker::link(ringtail_ust_module* module) {
  std::list<Batch> added;
  for (ringtail_ust_tracepoint* tracepoint : std::span(module->begin, module->end)) {
    // Two modules list the same variable when one's definition takes the place of the other's.
    const bool waiting = tracepoint != nullptr && !linked_.contains(tracepoint);
    const Offer* offer = waiting ? offer_for(*tracepoint) : nullptr;
    if (offer == nullptr) {
      continue;
    }
    auto batch = std::ranges::find(added, offer->provider, &Batch::provider);
    if (batch == added.end()) {
      batch = added.insert(added.end(), Batch{module, offer->provider});
    }
    const ringtail_ust_class& event_class = *offer->event->event_class;
    __atomic_store_n(&tracepoint->probe, event_class.probe, __ATOMIC_RELEASE);
    linked_.insert(tracepoint);
    batch->tracepoints.push_back(tracepoint);
    batch->events.push_back({
        .struct_size = sizeof(ringtail_event),
        .level = static_cast<std::uint8_t>(offer->level),
        // Too many fields must stay too many, so that the event is refused by name.
        .field_count =
            static_cast<std::uint8_t>(std::min<std::size_t>(event_class.field_count, UINT8_MAX)),
        .site = &tracepoint->site,
        .name = tracepoint->name,
        .fields = event_class.fields,
        .model_uri = offer->model_uri,
    });
  }
  for (Batch& batch : added) {
    for (const ringtail_event& event : batch.events) {
      batch.listed.push_back(&event);
    }
    ringtail_add_events(batch.listed.data(), batch.listed.size());
  }
  batches_.splice(batches_.end(), added);
}

void Linker::unlink(const void* module_or_provider) {
  batches_.remove_if([&](const Batch& batch) {
    if (batch.module != module_or_provider && batch.provider != module_or_provider) {
      return false;
    }
    ringtail_remove_events(batch.listed.data());
    for (const ringtail_ust_tracepoint* tracepoint : batch.tracepoints) {
      linked_.erase(tracepoint);
    }
    return true;
  });
}

void Linker::remove(ringtail_ust_module* module) {
  std::erase(modules_, module);
  unlink(module);
}

void Linker::remove(Provider provider) {
  std::erase_if(offers_, [&](const auto& entry) { return entry.second.provider == provider; });
  unlink(provider);
}

}  // namespace ringtail::ust
