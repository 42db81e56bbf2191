#include "apps/analysis/query/table_function.hpp"

#include "apps/analysis/query/database.hpp"

namespace ringtail::analysis {
namespace {

LogicalType logical_type(ColumnType type) {
  if (type.depth > 0) {
    --type.depth;
    return LogicalType(duckdb_create_list_type(logical_type(type).handle));
  }
  switch (type.storage()) {
    case Storage::int64:
      return LogicalType(duckdb_create_logical_type(DUCKDB_TYPE_BIGINT));
    case Storage::uint64:
      return LogicalType(duckdb_create_logical_type(DUCKDB_TYPE_UBIGINT));
    case Storage::decimal:
      return LogicalType(duckdb_create_decimal_type(20, 0));
    case Storage::float32:
      return LogicalType(duckdb_create_logical_type(DUCKDB_TYPE_FLOAT));
    case Storage::float64:
      return LogicalType(duckdb_create_logical_type(DUCKDB_TYPE_DOUBLE));
    case Storage::text_map:
      return LogicalType(duckdb_create_map_type(logical_type(kTextColumn).handle,
                                                logical_type(kTextColumn).handle));
    default:
      return LogicalType(duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR));
  }
}

struct RunningScan {
  const Table* table = nullptr;
  Scan scan;
  /// The table's column for each of the output's. One beyond the last stands for none.
  std::vector<idx_t> wanted;
};

/// What one thread keeps between batches.
struct ScanThread {
  std::unique_ptr<RowReader> reader;
  Batch batch;
};

template <class T>
void delete_as(void* object) {
  delete static_cast<T*>(object);
}

void bind_table(duckdb_bind_info info) {
  auto& tables = *static_cast<std::deque<Table>*>(duckdb_bind_get_extra_info(info));
  const Owned<duckdb_value, duckdb_destroy_value> argument(duckdb_bind_get_parameter(info, 0));
  const auto index = static_cast<std::size_t>(duckdb_get_int64(argument.handle));
  if (index >= tables.size()) {
    return duckdb_bind_set_error(info, "there is no such table");
  }
  for (const Column& column : tables[index].columns) {
    duckdb_bind_add_result_column(info, column.name.c_str(), logical_type(column.type).handle);
  }
  duckdb_bind_set_cardinality(info, tables[index].estimated_rows, false);
  duckdb_bind_set_bind_data(info, &tables[index], nullptr);
}

void begin_scan(duckdb_init_info info) {
  const auto* table = static_cast<const Table*>(duckdb_init_get_bind_data(info));
  auto running = std::make_unique<RunningScan>(RunningScan{table, table->scan()});
  for (idx_t place = 0; place < duckdb_init_get_column_count(info); ++place) {
    running->wanted.push_back(duckdb_init_get_column_index(info, place));
  }
  duckdb_init_set_max_threads(info, running->scan.most_threads);
  duckdb_init_set_init_data(info, running.release(), delete_as<RunningScan>);
}

void begin_thread(duckdb_init_info info) {
  duckdb_init_set_init_data(info, new ScanThread, delete_as<ScanThread>);
}

void fill_chunk(duckdb_function_info info, duckdb_data_chunk chunk) try {
  const auto& running = *static_cast<const RunningScan*>(duckdb_function_get_init_data(info));
  auto& thread = *static_cast<ScanThread*>(duckdb_function_get_local_init_data(info));
  const std::vector<Column>& columns = running.table->columns;
  if (!thread.reader) {
    thread.reader = running.scan.new_reader();
    thread.batch.resize(columns.size());
  }
  for (idx_t place = 0; place < running.wanted.size(); ++place) {
    if (const idx_t column = running.wanted[place]; column < columns.size()) {
      thread.batch[column] =
          Cells(duckdb_data_chunk_get_vector(chunk, place), columns[column].type);
    }
  }
  duckdb_data_chunk_set_size(chunk, thread.reader->fill(thread.batch));
} catch (const std::bad_alloc&) {
  duckdb_function_set_error(info, "there is not enough memory");
}

}  // namespace

bool register_table_function(duckdb_connection connection, std::deque<Table>& tables) {
  const Owned<duckdb_table_function, duckdb_destroy_table_function> function(
      duckdb_create_table_function());
  duckdb_table_function_set_name(function.handle, kTableFunction);
  duckdb_table_function_add_parameter(function.handle, logical_type(kIntegerColumn).handle);
  duckdb_table_function_set_extra_info(function.handle, &tables, nullptr);
  duckdb_table_function_supports_projection_pushdown(function.handle, true);
  duckdb_table_function_set_bind(function.handle, bind_table);
  duckdb_table_function_set_init(function.handle, begin_scan);
  duckdb_table_function_set_local_init(function.handle, begin_thread);
  duckdb_table_function_set_function(function.handle, fill_chunk);
  return duckdb_register_table_function(connection, function.handle) == DuckDBSuccess;
}

}  // namespace ringtail::analysis
