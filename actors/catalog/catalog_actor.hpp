#pragma once

#include <map>
#include <string>
#include <vector>

#include "actors/catalog/journal.hpp"
#include "actors/channel/channel_actor.hpp"

namespace ringtail::actors {

/// What a killed daemon's journal has told.
struct CatalogHistory {
  /// By channel.
  std::vector<Counts> retired_counts;
  bool has_had_traces = false;
};

/// The first message.
struct OpenCatalog {
  using Reply = CatalogHistory;
  store::StoredSession stored;
};

/// Answers when the record is stored. The first also takes the ring files of a killed daemon back.
struct ConfigureCatalog {
  using Reply = void;
  store::SessionRecord record;
  std::vector<ChannelActor> channels;
};

/// Comes before the plans for a registration.
struct ProgramArrived {
  using Reply = void;
  ProgramPtr program;
  std::map<app::BufferId, SharedFd> returned;
};

struct ProgramLeft {
  using Reply = void;
  ProgramPtr program;
  bool has_reconnected = false;
};

/// Answers when the ids are in the journal, so that no program is told one that a later daemon
/// would not know, and the streams are open. It leaves out channels whose streams are not.
struct PlanProgram {
  using Reply = std::vector<PlannedChannel>;
  ProgramPtr program;
  /// By channel.
  std::vector<ProgramSelection> selections;
};

struct KernelPlan {
  RecordHeader header = RecordHeader::compact;
  std::vector<std::uint32_t> event_ids;
  /// Has no buffer if the stream could not be opened.
  StreamGrant stream;
};

/// As PlanProgram, for one channel of the kernel's.
struct PlanKernel {
  using Reply = KernelPlan;
  struct Event {
    std::string schema;
    std::vector<Context> contexts;
  };
  std::uint32_t channel = 0;
  std::vector<Event> events;
};

/// Has the present chunk say that it lacks events that nobody has counted. The first reason stays.
struct NoteFlaw {
  using Reply = void;
  std::string flaw;
};

/// Around a stop, during which the rings may hold what is not yet written.
struct NoteStopping {
  using Reply = void;
  bool is_under_way = false;
};

struct NoteArchived {
  using Reply = void;
  /// Otherwise the flaw is left to the next chunk.
  bool has_stated_flaw = false;
};

struct CatalogReport {
  drain::Ending ending;
  /// The present chunk has traces that no longer have a buffer.
  bool has_finished_traces = false;
  /// How many of those it has forgotten the paths of.
  std::uint64_t forgotten_paths = 0;
  /// Buffers of an earlier daemon that no program has returned.
  std::size_t missing_buffers = 0;
  /// Whether what those hold still belongs in a snapshot.
  bool awaits_buffers = false;
};

struct DescribeCatalog {
  using Reply = CatalogReport;
};

/// Clears the streams, at a moment when none is closing, and deletes what was written.
struct ClearCatalog {
  using Reply = void;
  /// Traces that the sink has, among which may be finished ones that the catalog has forgotten.
  std::vector<std::string> listed;
};

/// For good. Answers with the paths of the present chunk's traces.
struct CloseStreams {
  using Reply = std::vector<std::string>;
};

/// Removes the session's record and journal.
struct RemoveStore {
  using Reply = void;
};

/// Owns a session's catalog: which traces, event ids and buffers it has. It opens and closes the
/// streams of those buffers, and keeps all that a later daemon needs on disk.
using CatalogActor = Actor<OpenCatalog, ConfigureCatalog, ProgramArrived, ProgramLeft, PlanProgram,
                           PlanKernel, NoteFlaw, NoteStopping, NoteArchived, DescribeCatalog,
                           CatchUp, ClearCatalog, CloseStreams, RemoveStore>;

struct CatalogSetup {
  Home home;
  Weak<WarningReceiver> session;
  std::shared_ptr<worker::JobQueue> store_thread;
  worker::Worker<drain::Drain> drain;
};

CatalogActor spawn_catalog(caf::actor_system& system, CatalogSetup setup);

/// How those who write to a session's rings report trouble.
struct TroubleReporter {
  void warn(const std::string& warning) const { tell(session.lock(), Warn{warning}); }
  /// For events that are missing and not counted, which also marks the trace as incomplete.
  void warn_of_flaw(const std::string& flaw) const {
    warn(flaw);
    tell(catalog, NoteFlaw{flaw});
  }

  Weak<WarningReceiver> session;
  CatalogActor catalog;
};

}  // namespace ringtail::actors
