#include "actors/catalog/catalog_actor.hpp"

#include <algorithm>

#include "actors/catalog/departures.hpp"
#include "actors/catalog/planner.hpp"
#include "protocol/ctf/seal.hpp"

namespace ringtail::actors {
namespace {

class CatalogOwner : public ActorState<CatalogActor> {
 public:
  CatalogOwner(Self self, CatalogSetup setup)
      : ActorState(self),
        home_(std::move(setup.home)),
        session_(setup.session),
        drain_(std::move(setup.drain)),
        journal_(*this, std::move(setup.store_thread), setup.session) {}

  Result<CatalogHistory> handle(OpenCatalog open) {
    record_ = std::move(open.stored.record);
    catalog_.set_clock(record_.clock);
    RINGTAIL_TRY(catalog_.replay(open.stored.journal, config()));
    if (config().active || catalog_.is_stopping()) {
      // Even if all rings come back, a program that began meanwhile had none.
      catalog_.record(store::fact::Flawed{
          "the daemon was killed during the recording, and the next one got only what running "
          "programs still had in their rings"});
      catalog_.record(store::fact::Stopping{false});
    }
    journal_.open(home_, record_, catalog_);
    CatalogHistory history{.has_had_traces = catalog_.has_ever_had_a_trace()};
    for (std::uint32_t channel = 0; channel < config().channels.size(); ++channel) {
      history.retired_counts.push_back(catalog_.retired_counts(channel));
    }
    return history;
  }

  Task<> handle(ConfigureCatalog configure) {
    // Only `regenerate metadata` changes it.
    if (configure.record.clock.epoch_offset_ns != record_.clock.epoch_offset_ns) {
      catalog_.set_clock(configure.record.clock);
    }
    record_ = std::move(configure.record);
    channels_ = std::move(configure.channels);
    Task<> saved = journal_.save(record_);
    const bool is_first = !planner_;
    planner_.emplace(record_, catalog_, missing_);
    if (is_first) {
      take_buffers_over();
    }
    watch_departures();
    return saved;
  }

  Result<> handle(const ProgramArrived& arrived) {
    const Program& program = *arrived.program;
    departures_.remove(owner_of(program, Ownership::process));
    for (const auto& [buffer, fd] : arrived.returned) {
      const auto known = catalog_.buffers().find(buffer);
      if (known == catalog_.buffers().end()) {
        continue;
      }
      catalog_.namesakes().welcome_back(registration_of(program));
      const store::Owner& owner = known->second.owner;
      if (takes_buffers_back_ && owner == owner_of(program, owner.kind) &&
          missing_.erase(buffer) > 0) {
        open_stream(buffer, ObtainBuffer::Source::returned, fd);
      }
    }
    return {};
  }

  Result<> handle(const ProgramLeft& left) {
    const store::Owner process = owner_of(*left.program, Ownership::process);
    if (!left.has_reconnected) {
      catalog_.namesakes().release(process.instance);
    }
    if (catalog_.has_trace(process)) {
      departures_.add(process);
      watch_departures();
    }
    return {};
  }

  Task<std::vector<PlannedChannel>> handle(PlanProgram wanted) {
    std::vector<app::ChannelPlan> plans;
    for (std::uint32_t index = 0; index < wanted.selections.size() && !is_closing_; ++index) {
      if (auto plan = planner_->plan(*wanted.program, index, wanted.selections[index])) {
        plans.push_back(std::move(*plan));
      }
    }
    if (!plans.empty()) {
      RINGTAIL_AWAIT(journal_.sync(catalog_));
    }
    std::vector<Task<StreamGrant>> opening;
    opening.reserve(plans.size());
    for (const app::ChannelPlan& plan : plans) {
      opening.push_back(open_stream(plan.buffer));
    }
    RINGTAIL_CO_LET(grants, results_of(std::move(opening)));
    std::vector<PlannedChannel> planned;
    for (std::size_t index = 0; index < plans.size(); ++index) {
      if (grants[index]) {
        planned.push_back({std::move(plans[index]), std::move(*grants[index])});
      }
    }
    co_return planned;
  }

  Task<KernelPlan> handle(PlanKernel wanted) {
    const app::BufferId buffer = planner_->kernel_buffer(wanted.channel, wanted.events.size());
    KernelPlan plan;
    plan.header = catalog_.stream_class(kKernelOwner, wanted.channel)->header;
    for (const PlanKernel::Event& event : wanted.events) {
      plan.event_ids.push_back(
          catalog_.event_id(kKernelOwner, wanted.channel, event.schema, event.contexts));
    }
    RINGTAIL_AWAIT(journal_.sync(catalog_));
    const Result<StreamGrant> grant = RINGTAIL_AWAIT(open_stream(buffer));
    plan.stream = grant.value_or({});
    plan.stream.grant.buffer = buffer;
    co_return plan;
  }

  static Result<> handle(CatchUp /*catch_up*/) { return {}; }

  Result<> handle(const NoteFlaw& note) {
    // Before it is open there is no journal, and opening flaws a session that was left recording.
    if (planner_ && catalog_.flaw().empty()) {
      record(store::fact::Flawed{note.flaw.substr(0, Seal::kLongestFlaw)});
    }
    return {};
  }

  Task<> handle(NoteStopping note) { return record(store::fact::Stopping{note.is_under_way}); }

  Task<> handle(NoteArchived note) {
    catalog_.archive_finished();
    return note.has_stated_flaw ? record(store::fact::Flawed{}) : journal_.sync(catalog_);
  }

  Result<CatalogReport> handle(DescribeCatalog /*describe*/) const {
    return CatalogReport{.ending = {catalog_.flaw(), catalog_.traces()},
                         .has_finished_traces = catalog_.has_finished_paths(),
                         .forgotten_paths = catalog_.forgotten_paths(),
                         .missing_buffers = missing_.size(),
                         .awaits_buffers = takes_buffers_back_ && !missing_.empty()};
  }

  Task<> handle(ClearCatalog clear) {
    // The counts of a stream that is closing would arrive after the others had been cleared.
    is_waiting_to_clear_ = true;
    while (streams_closing_ != 0) {
      RINGTAIL_AWAIT(stream_closed_.next());
    }
    is_waiting_to_clear_ = false;
    std::vector<std::string> finished = std::move(clear.listed);
    std::erase_if(finished, [this](const std::string& path) { return catalog_.has_path(path); });
    std::ranges::copy(catalog_.finished_paths(), std::back_inserter(finished));
    catalog_.record(store::fact::Cleared{});
    drain_.post(drain::BeginClearing{});
    RINGTAIL_CO_TRY(all_of(ask_each(*this, channels_, ClearRings{})));
    RINGTAIL_AWAIT(journal_.sync(catalog_));
    co_return RINGTAIL_AWAIT(run(drain_, drain::EndClearing{finished, give_up_missing()}));
  }

  Task<std::vector<std::string>> handle(CloseStreams /*close*/) {
    is_closing_ = true;
    std::vector<std::string> paths = catalog_.finished_paths();
    for (const auto& trace : catalog_.traces()) {
      paths.push_back(trace->path());
    }
    std::vector<Task<>> closing;
    for (const auto& entry : catalog_.buffers()) {
      closing.push_back(close_stream(entry.first));
    }
    RINGTAIL_AWAIT(all_of(std::move(closing)));
    co_return paths;
  }

  Task<> handle(RemoveStore /*remove*/) { return journal_.remove(); }

 private:
  const SessionConfig& config() const { return record_.config; }
  void warn(const std::string& warning) const { tell(session_.lock(), Warn{warning}); }

  Task<> record(const store::Fact& fact) {
    catalog_.record(fact);
    return journal_.sync(catalog_);
  }

  /// Those in files can be had at once. The others come back with their programs, if at all.
  void take_buffers_over() {
    for (const auto& [buffer, added] : catalog_.buffers()) {
      if (config().settings.shm_path.empty()) {
        missing_.insert(buffer);
      } else {
        open_stream(buffer, ObtainBuffer::Source::ring_file);
      }
      if (added.owner.kind == Ownership::process) {
        departures_.add(added.owner);
      }
      if (added.owner == kKernelOwner && config().active) {
        warn(
            "kernel events were neither recorded nor counted while no daemon ran, and until this "
            "one had attached");
      }
    }
  }

  /// From now on they are not taken back.
  std::vector<drain::StreamSpec> give_up_missing() {
    takes_buffers_back_ = false;
    std::vector<drain::StreamSpec> specs;
    for (const app::BufferId buffer : missing_) {
      if (catalog_.buffers().contains(buffer)) {
        specs.push_back(catalog_.spec_of(buffer, config()));
      }
    }
    return specs;
  }

  Task<StreamGrant> open_stream(app::BufferId buffer,
                                ObtainBuffer::Source source = ObtainBuffer::Source::new_buffer,
                                SharedFd returned = nullptr) {
    if (is_closing_ || !catalog_.buffers().contains(buffer)) {
      co_return fail(ErrorCode::not_found, "the stream has been closed");
    }
    const drain::StreamSpec spec = catalog_.spec_of(buffer, config());
    const Result<StreamGrant> grant =
        RINGTAIL_AWAIT(ask(channel_of(buffer), OpenStream{{spec, source, std::move(returned)}}));
    if (!grant) {
      const NoteFlaw lack{
          "channel " + quote(spec.channel) + " of " + spec.trace->path() +
          " has no rings, so events are neither recorded nor counted: " + grant.error().message};
      warn(lack.flaw);
      handle(lack);
      // The next plan tries again with a new buffer.
      close_stream(buffer);
    }
    co_return grant;
  }

  Task<> close_stream(app::BufferId buffer) {
    if (!catalog_.buffers().contains(buffer)) {
      co_return {};
    }
    ++streams_closing_;
    const Result<drain::StreamReport> last =
        RINGTAIL_AWAIT(ask(channel_of(buffer), CloseStream{buffer}));
    const Task<> stored = record(store::fact::BufferRetired{buffer, last.value_or({}).counts});
    --streams_closing_;
    stream_closed_.notify_all();
    co_return RINGTAIL_AWAIT(stored);
  }

  const ChannelActor& channel_of(app::BufferId buffer) const {
    return channels_.at(catalog_.buffers().at(buffer).channel);
  }

  /// A process that lives on must not keep the daemon awake, so in a stopped session it looks once.
  Task<> watch_departures() {
    if (departures_.empty() || std::exchange(is_watching_, true)) {
      co_return {};
    }
    do {
      RINGTAIL_AWAIT(sleep(std::chrono::milliseconds(50)));
      if (!is_waiting_to_clear_ && !is_closing_) {
        for (const store::Owner& process : departures_.take_ended(config().settings.mode)) {
          close_streams_of(process);
        }
      }
    } while (!is_closing_ && !departures_.empty() && (config().active || is_waiting_to_clear_));
    is_watching_ = false;
    co_return {};
  }

  void close_streams_of(const store::Owner& owner) {
    for (std::uint32_t channel = 0; channel < channels_.size(); ++channel) {
      if (const auto* stream_class = catalog_.stream_class(owner, channel)) {
        for (const app::BufferId buffer : stream_class->buffers) {
          if (!missing_.contains(buffer)) {
            close_stream(buffer);
          }
        }
      }
    }
  }

  Home home_;
  Weak<WarningReceiver> session_;
  worker::Worker<drain::Drain> drain_;
  Journal journal_;
  store::SessionRecord record_;
  std::vector<ChannelActor> channels_;
  store::Catalog catalog_{{}};
  std::optional<Planner> planner_;

  /// Buffers of an earlier daemon that no program has returned.
  std::set<app::BufferId> missing_;
  bool takes_buffers_back_ = true;
  Departures departures_;
  bool is_watching_ = false;

  std::size_t streams_closing_ = 0;
  Signal stream_closed_;
  bool is_waiting_to_clear_ = false;
  bool is_closing_ = false;
};

}  // namespace

CatalogActor spawn_catalog(caf::actor_system& system, CatalogSetup setup) {
  return spawn<CatalogOwner>(system, std::move(setup));
}

}  // namespace ringtail::actors
