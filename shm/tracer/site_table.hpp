#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "protocol/messages/program.hpp"
#include "shm/tracer/armed.hpp"
#include "shm/tracer/hosted_events.hpp"

namespace ringtail::tracer {

struct Site {
  const ringtail_event* event = nullptr;
  std::shared_ptr<const SiteShape> shape;
  app::TypeIndex type = 0;
  UseListener listener = nullptr;
  std::unique_ptr<const Armed> armed;
};

/// The call sites of one executable or library.
struct Module {
  std::size_t registrations = 1;
  UseListener listener = nullptr;
  /// The events that have yet to become `sites`.
  std::vector<const ringtail_event*> unread;
  std::vector<Site> sites;
};

/// What one daemon has been told.
struct DeclaredSoFar {
  std::vector<bool> types;
  std::size_t faults = 0;
};

/// The loaded call sites, and the event types that they make up. Their descriptions are read only
/// when something asks for them, which in a program that has no daemon nothing may ever do.
class SiteTable {
 public:
  /// Counts one more registration of a module that is already there.
  bool add_again(const void* key);

  /// `events` may hold duplicates.
  Module& add(const void* key, std::vector<const ringtail_event*> events);

  /// The module's sites if this was its last registration, for the caller to disarm.
  std::vector<Site> remove(const void* key);

  /// Keeps, for every session to warn of, why an event cannot be recorded. True if that is news.
  bool add_fault(const std::string& fault);
  /// Turns the module's unread events into sites.
  void read(Module& module);

  /// Every site.
  std::map<const void*, Module>& modules();
  /// Only the sites whose descriptions have been read, which include all that are armed.
  const std::map<const void*, Module>& modules_as_read() const { return modules_; }

  /// What has changed since `told`, which is brought up to date.
  app::Declare changes_since(DeclaredSoFar& told);

 private:
  struct Type {
    const std::string* schema = nullptr;
    std::size_t sites = 0;
  };

  std::map<const void*, Module> modules_;
  /// By encoded schema. A type outlives its sites, so that it keeps its index if they come back.
  std::unordered_map<std::string, app::TypeIndex> indexes_;
  std::vector<Type> types_;
  std::vector<std::string> faults_;
};

}  // namespace ringtail::tracer
