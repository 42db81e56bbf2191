#include "actors/program_directory.hpp"

namespace ringtail::actors {

void ProgramDirectory::add(Result<Accepted> connection) {
  if (!connection) {
    return complain(
        {.problem = "programs were turned away unrecorded: " + connection.error().message});
  }
  const std::uint64_t id = ++last_id_;
  apps_[id].actor = spawn_app(actor_.system(), environment_, Weak(actor_.handle_to_self()), id,
                              std::move(*connection));
  hooks_.changed();
  actor_.monitor(apps_[id].actor, [this, id] {
    apps_.erase(id);
    hooks_.changed();
    tell_sessions(Withdraw{id});
  });
}

bool ProgramDirectory::announce(const Announce& announce, const Answer<Nothing>& answer) {
  const auto found = apps_.find(announce.program->id);
  if (found == apps_.end()) {
    answer(Nothing{});
    return false;
  }
  const bool is_new = std::exchange(found->second.program, announce.program) == nullptr;
  Gather<Nothing> planned;
  for (const SessionDirectory::Entry& session : hooks_.sessions()) {
    if (session.may_record(*announce.program)) {
      actor_.ask(session.actor, announce, planned.next());
    }
  }
  planned.then([answer](const Gather<Nothing>::All&) { answer(Nothing{}); });
  return is_new;
}

void ProgramDirectory::introduce_to(const SessionDirectory::Entry& session) const {
  for (const auto& [id, app] : apps_) {
    if (app.program && session.may_record(*app.program)) {
      tell(session.actor, Announce{app.program, app.actor});
    }
  }
}

ProgramList ProgramDirectory::list(Domain domain) const {
  ProgramList found;
  for (const auto& [id, app] : apps_) {
    if (!app.program) {
      continue;
    }
    if (ProgramEvents listed = describe(*app.program, domain);
        domain == Domain::user || !listed.events.empty()) {
      found.programs.push_back(std::move(listed));
    }
  }
  return found;
}

void ProgramDirectory::disconnect_all() const {
  for (const auto& [id, app] : apps_) {
    stop(app.actor);
  }
}

}  // namespace ringtail::actors
