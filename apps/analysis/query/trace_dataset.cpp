#include "apps/analysis/query/trace_dataset.hpp"

#include <fmt/format.h>

#include "apps/analysis/query/sql_text.hpp"
#include "apps/analysis/query/statement.hpp"
#include "apps/analysis/tables/event_tables.hpp"
#include "apps/analysis/tables/model_tables.hpp"

namespace ringtail::analysis {

Result<std::unique_ptr<TraceDataset>> TraceDataset::open(Source& source,
                                                         const Database::Options& options) {
  auto dataset = std::make_unique<TraceDataset>(source);
  RINGTAIL_LET(database, Database::open(options));
  dataset->database_ = std::move(database);
  return dataset;
}

TraceDataset::TraceDataset(Source& source)
    : shared_(source), parts_(std::make_shared<const Slices>(shared_.parts())) {
  unused_["events"] = [this] {
    return event_table(shared_, "events", shared_.source.traces->event_classes(), parts_,
                       EventColumns::untyped_with_name);
  };
  unused_["spans"] = [this] { return spans_table(shared_); };
  unused_["threads"] = [this] { return threads_table(shared_, parts_); };
  unused_["thread_states"] = [this] { return thread_states_table(shared_); };
  unused_["samples"] = [this] { return samples_table(shared_); };
  unused_["gaps"] = [this] {
    return gaps_table(shared_, [this] {
      // Damage inside a packet shows only when its events are decoded.
      std::call_once(damage_sought_, [this] {
        for_each_event(shared_, *parts_, [](const reader::Event& /*event*/) {});
        shared_.tell_findings();
      });
      return gap_rows(shared_);
    });
  };
  UniqueNames names = UniqueNames::of_tables();
  for (auto& [event, classes] : classes_by_name(*source.traces)) {
    const std::string name = names.take(event, "event_");
    unused_[name] = [this, name, all = std::move(classes)] {
      return event_table(shared_, name, all, parts_, EventColumns::typed);
    };
  }
  for (const auto& [name, make] : unused_) {
    names_.push_back(name);
  }
}

Result<> TraceDataset::answer(const std::string& statement, ResultPrinter& printer) {
  for (const std::string& name : tables_in(statement, names_)) {
    if (const auto make = unused_.extract(name)) {
      RINGTAIL_TRY(database_->run(fmt::format("CREATE VIEW {} AS FROM {}", sql_name(name),
                                              database_->add(make.mapped()()))));
    }
  }
  const Result<> outcome = run_statement(*database_, statement, printer);
  return outcome ? outcome : fail(with_advice(outcome.error(), statement, names_));
}

Missing TraceDataset::missing() {
  shared_.tell_findings();
  const Source& source = shared_.source;
  return {source.loss, source.why_incomplete(), source.damage_count > 0};
}

Result<std::uint64_t> TraceDataset::export_parquet(const std::string& path) {
  EventClasses chosen;
  std::ranges::copy_if(shared_.source.traces->event_classes(), std::back_inserter(chosen),
                       [&](const auto* type) { return shared_.source.selection.may_admit(*type); });
  const Table table = event_table(shared_, "events", chosen, parts_, EventColumns::typed_with_name);
  Result<std::uint64_t> count =
      database_->write_parquet("FROM " + database_->add(table), table.columns, path);
  shared_.tell_findings();
  return count;
}

}  // namespace ringtail::analysis
