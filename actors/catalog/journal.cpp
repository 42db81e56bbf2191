#include "actors/catalog/journal.hpp"

namespace ringtail::actors {

Result<> SessionStorage::handle(const Open& open) {
  store_ = open.store;
  return {};
}

Result<> SessionStorage::handle(const Remove& /*remove*/) {
  store_->remove();
  return {};
}

void Journal::open(const Home& home, const store::SessionRecord& record, store::Catalog& catalog) {
  storage_.post(SessionStorage::Open{
      store::SessionStore(store::directories_of(home, record), record.owner, catalog.compact())});
}

Task<> Journal::save(store::SessionRecord record) {
  return finish(actor_.run(storage_, SessionStorage::SaveRecord{std::move(record)}));
}

Task<> Journal::sync(store::Catalog& catalog) {
  if (catalog.wants_compacting()) {
    return finish(actor_.run(storage_, SessionStorage::ReplaceJournal{catalog.compact()}));
  }
  std::string facts = catalog.take_journal();
  if (facts.empty() && unfinished_writes_ == 0) {
    return Result<>();
  }
  return finish(actor_.run(storage_, SessionStorage::AppendFacts{std::move(facts)}));
}

Task<> Journal::remove() { return finish(actor_.run(storage_, SessionStorage::Remove{})); }

Task<> Journal::finish(Task<> write) {
  ++unfinished_writes_;
  const Result<> written = RINGTAIL_AWAIT(write);
  --unfinished_writes_;
  if (!written) {
    tell(session_.lock(),
         Warn{"the session would not survive a crash of the daemon: " + written.error().message});
  }
  co_return {};
}

}  // namespace ringtail::actors
