#include "apps/analysis/tables/model_rows.hpp"

#include <algorithm>

namespace ringtail::analysis {

std::vector<Column> after_thread_columns(std::initializer_list<Column> own) {
  std::vector<Column> columns{{"host", kTextColumn},
                              {"vpid", kIntegerColumn},
                              {"vtid", kIntegerColumn},
                              {"procname", kTextColumn},
                              {"instance", kTextColumn}};
  columns.insert(columns.end(), own);
  return columns;
}

Row& put_thread(Row& row, std::string_view host, const ProcessKey& process, std::int64_t tid,
                std::string_view name) {
  row.text(host).integer(number_if(process.pid != kUnknownId, process.pid));
  row.integer(number_if(tid != kUnknownId, tid)).text(name);
  return row.cell([&](Cells& cells, std::size_t place) {
    if (process.instance != 0) {
      cells.put_text(place, instance_text(process.instance));
    }
  });
}

Row& put_thread(Row& row, const Thread& thread) {
  // Without an id, the model names a thread after its stream's file.
  return put_thread(row, thread.process->host,
                    {.pid = thread.process->pid, .instance = thread.process->key.instance},
                    thread.tid, thread.tid != kUnknownId ? thread.name : thread.process->name);
}

bool contains(const Portion::Ranges& ranges, const reader::Stream& stream, Time time) {
  return std::ranges::any_of(ranges[stream.index], [&](const reader::TimeRange& range) {
    return time >= range.begin && time <= range.end;
  });
}

std::function<Scan()> model_scan(SharedSource& shared,
                                 std::function<void(Model&, RowThread&)> read) {
  return [&shared, read = std::move(read)] {
    return RowThread::scan([&shared, read](RowThread& rows) {
      const std::unique_ptr<Source> source = shared.for_thread();
      Model model(*source);
      read(model, rows);
      std::ranges::for_each(source->damage, [&](const auto& damage) { shared.note(damage); });
    });
  };
}

}  // namespace ringtail::analysis
