#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "shm/tracer/site_table.hpp"

namespace ringtail::tracer {

struct Attachment {
  std::string name;
  std::optional<std::string> format;
  AttachedProbe call;

  bool is_for(const Site& site) const { return name == site.shape->schema.name; }
  bool expects(const Site& site) const {
    return !format || *format == format_of(*site.event, site.shape->schema);
  }
};

/// The probes that the program has attached, whether or not their call sites are loaded.
class ProbeTable {
 public:
  Result<> attach(Attachment attachment, SiteTable& sites);

  /// Fails if `chosen` accepts no probe.
  Result<> detach(const std::function<bool(const Attachment&)>& chosen);

  std::vector<AttachedProbe> probes_for(const Site& site) const;
  int mismatches_at(const Site& site) const;
  const std::vector<Attachment>& attachments() const { return attachments_; }

 private:
  std::vector<Attachment> attachments_;
};

}  // namespace ringtail::tracer
