#include "shm/tracer/site_table.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace ringtail::tracer {

bool SiteTable::add_again(const void* key) {
  const auto found = modules_.find(key);
  if (found != modules_.end()) {
    ++found->second.registrations;
  }
  return found != modules_.end();
}

Module& SiteTable::add(const void* key, std::vector<const ringtail_event*> events) {
  Module& module = modules_[key];
  module.unread = std::move(events);
  return module;
}

bool SiteTable::add_fault(const std::string& fault) {
  // A daemon keeps no more.
  constexpr std::size_t kMostFaults = 16;
  if (faults_.size() == kMostFaults || std::ranges::find(faults_, fault) != faults_.end()) {
    return false;
  }
  faults_.push_back(fault);
  return true;
}

void SiteTable::read(Module& module) {
  std::vector<const ringtail_event*> events = std::exchange(module.unread, {});
  std::ranges::sort(events);
  events.erase(std::unique(events.begin(), events.end()), events.end());
  module.sites.reserve(events.size());
  if (types_.size() + events.size() > types_.capacity()) {
    types_.reserve(std::bit_ceil(types_.size() + events.size()));
    indexes_.reserve(types_.capacity());
  }
  for (const ringtail_event* event : events) {
    Result<SiteShape> shape = shape_of(*event);
    if (!shape) {
      add_fault(shape.error().message);
      continue;
    }
    const auto [entry, is_new] = indexes_.try_emplace(app::encode_schema(shape->schema),
                                                      static_cast<app::TypeIndex>(types_.size()));
    if (is_new) {
      types_.push_back({&entry->first});
    }
    module.sites.push_back(
        {event, std::make_shared<SiteShape>(std::move(*shape)), entry->second, module.listener});
    ++types_[entry->second].sites;
  }
}

std::map<const void*, Module>& SiteTable::modules() {
  for (auto& [key, module] : modules_) {
    read(module);
  }
  return modules_;
}

std::vector<Site> SiteTable::remove(const void* key) {
  const auto found = modules_.find(key);
  if (found == modules_.end() || --found->second.registrations > 0) {
    return {};
  }
  std::vector<Site> sites = std::move(found->second.sites);
  modules_.erase(found);
  for (const Site& site : sites) {
    --types_[site.type].sites;
  }
  return sites;
}

app::Declare SiteTable::changes_since(DeclaredSoFar& told) {
  modules();
  app::Declare changes;
  changes.added.reserve(types_.size() - told.types.size());
  told.types.resize(types_.size());
  for (app::TypeIndex index = 0; index < types_.size(); ++index) {
    const bool loaded = types_[index].sites > 0;
    if (loaded && !told.types[index]) {
      changes.added.push_back({index, *types_[index].schema});
    } else if (!loaded && told.types[index]) {
      changes.removed.push_back(index);
    }
    told.types[index] = loaded;
  }
  changes.faults.assign(faults_.begin() + static_cast<std::ptrdiff_t>(told.faults), faults_.end());
  told.faults = faults_.size();
  return changes;
}

}  // namespace ringtail::tracer
