#pragma once

// What the tables of the model share.

#include "apps/analysis/model/model.hpp"
#include "apps/analysis/tables/model_tables.hpp"
#include "apps/analysis/tables/row_thread.hpp"

namespace ringtail::analysis {

using Number = std::optional<std::uint64_t>;

Number number_if(bool is_known, auto value) {
  return is_known ? Number(static_cast<std::uint64_t>(value)) : std::nullopt;
}

/// `own`, after the columns that say whose row it is.
std::vector<Column> after_thread_columns(std::initializer_list<Column> own);

Row& put_thread(Row& row, std::string_view host, const ProcessKey& process, std::int64_t tid,
                std::string_view name);
Row& put_thread(Row& row, const Thread& thread);

bool contains(const Portion::Ranges& ranges, const reader::Stream& stream, Time time);

/// A scan that gives `read` a model of its own.
std::function<Scan()> model_scan(SharedSource& shared,
                                 std::function<void(Model&, RowThread&)> read);

}  // namespace ringtail::analysis
