#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actors/runtime/caf_actor.hpp"
#include "protocol/os/home.hpp"
#include "shm/store/catalog.hpp"
#include "shm/store/session_store.hpp"

namespace ringtail::actors {

/// Something makes the session's trace less than was asked for. Its status says so from now on.
struct Warn {
  using Reply = void;
  std::string text;
};
using WarningReceiver = Actor<Warn>;

/// A SessionStore on its worker thread.
class SessionStorage {
 public:
  struct Open {
    using Reply = void;
    store::SessionStore store;
  };
  struct SaveRecord {
    using Reply = void;
    store::SessionRecord record;
  };
  struct AppendFacts {
    using Reply = void;
    std::string facts;
  };
  struct ReplaceJournal {
    using Reply = void;
    std::string journal;
  };
  struct Remove {
    using Reply = void;
  };

  Result<> handle(const Open& open);
  Result<> handle(const SaveRecord& save) { return store_->save(save.record); }
  Result<> handle(const AppendFacts& append) { return store_->append(append.facts); }
  Result<> handle(const ReplaceJournal& replace) {
    return store_->replace_journal(replace.journal);
  }
  Result<> handle(const Remove& remove);

 private:
  std::optional<store::SessionStore> store_;
};

/// Keeps a session's record and catalog on disk, for the daemon after a killed one. Tracing does
/// not depend on it, so a failure is only a warning.
class Journal {
 public:
  Journal(ActorContext& actor, std::shared_ptr<worker::JobQueue> thread,
          Weak<WarningReceiver> session)
      : actor_(actor),
        storage_(std::move(thread), std::make_shared<SessionStorage>()),
        session_(std::move(session)) {}

  void open(const Home& home, const store::SessionRecord& record, store::Catalog& catalog);
  Task<> save(store::SessionRecord record);
  /// Until all that the catalog knows is stored.
  Task<> sync(store::Catalog& catalog);
  Task<> remove();

 private:
  Task<> finish(Task<> write);

  ActorContext& actor_;
  worker::Worker<SessionStorage> storage_;
  Weak<WarningReceiver> session_;
  std::size_t unfinished_writes_ = 0;
};

}  // namespace ringtail::actors
