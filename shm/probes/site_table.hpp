#pragma once

#include <map>

#include "shm/probes/call_path.hpp"
#include "shm/probes/site.hpp"

namespace ringtail::probes {

/// An event with the source of each of its fields.
struct CapturedEvent {
  std::size_t event = 0;
  std::vector<Capture> captures;
};

/// Gathers all that is wanted of each instruction, so that it is probed once.
class SiteTable {
 public:
  void add_probe(const std::shared_ptr<ProbedFile>& file, const UsdtNote& note,
                 const CapturedEvent& event);
  void add_call(const CallPath& path, const CapturedEvent& beginning, const CapturedEvent& end);

  /// In the order in which they were first added.
  std::vector<Site> take();

 private:
  Site& site_at(const CodePlace& place);
  Site& call_site_at(const CodePlace& place);

  std::vector<Site> sites_;
  std::map<std::uint64_t, std::size_t> places_;
};

}  // namespace ringtail::probes
