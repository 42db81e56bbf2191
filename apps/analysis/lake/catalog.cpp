#include "apps/analysis/lake/catalog.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "apps/analysis/text/escape.hpp"

namespace ringtail::analysis {
namespace {

constexpr int kCatalogVersion = 1;

bool is_plain_in_folder(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// "shop.order" for "shop:order". Any other name gets the table's number, which makes it unique.
std::string folder_for(const std::string& table, std::size_t number) {
  constexpr std::size_t kLongest = 100;
  std::string folder = table.substr(0, kLongest);
  for (char& letter : folder) {
    letter = letter == ':' ? '.' : is_plain_in_folder(letter) ? letter : '-';
  }
  // Spark passes over what begins with an underscore or a dot.
  if (std::isalnum(static_cast<unsigned char>(folder[0])) == 0) {
    folder.insert(0, "event-");
  }
  return folder.find('-') == folder.npos && table.size() <= kLongest
             ? folder
             : folder + "-" + std::to_string(number);
}

const std::string& origin_of(const Column& column) {
  return column.origin.empty() ? column.name : column.origin;
}

void declare_column(LakeTable& table, const Column& wanted) {
  UniqueNames names{"host", "date"};
  std::string name_in_view;
  for (StoredColumn& stored : table.columns) {
    if (stored.origin == origin_of(wanted) && stored.column.type.is_stored_as(wanted.type)) {
      return stored.column.type.merge(wanted.type);
    }
    name_in_view = stored.origin == origin_of(wanted) ? stored.name_in_view : name_in_view;
    names.take(stored.column.name, "field_");
  }
  const std::string name = names.take(wanted.name, name_in_view.empty() ? "field_" : "retyped_");
  table.columns.push_back({{name, wanted.type, wanted.field},
                           origin_of(wanted),
                           name_in_view.empty() ? name : name_in_view});
}

}  // namespace

std::vector<Column> LakeTable::file_columns() const {
  std::vector<Column> all;
  std::ranges::transform(columns, std::back_inserter(all), &StoredColumn::column);
  return all;
}

const StoredColumn* LakeTable::place_for(const Column& of_trace) const {
  const auto found = std::ranges::find_if(columns, [&](const StoredColumn& stored) {
    return stored.origin == origin_of(of_trace) && stored.column.type.is_stored_as(of_trace.type);
  });
  return found != columns.end() ? &*found : nullptr;
}

Result<Catalog> Catalog::parse(const std::string& text) try {
  const auto json = nlohmann::ordered_json::parse(text);
  if (json.at("version") != kCatalogVersion) {
    return fail(ErrorCode::unsupported, "a later release has written its catalog");
  }
  Catalog catalog{.first_day = json.at("first_day")};
  for (const auto& entry : json.at("tables")) {
    LakeTable& table = catalog.tables.emplace_back(
        LakeTable{.name = entry.at("name"), .folder = entry.at("folder")});
    if (entry.contains("event")) {
      table.event = entry["event"].get<std::string>();
    }
    // Expiry deletes below it.
    if (table.folder.empty() || table.folder[0] == '.' || table.folder.find('/') != text.npos) {
      return fail(ErrorCode::malformed, "its catalog has the folder " + quote(table.folder));
    }
    for (const auto& column : entry.at("columns")) {
      table.columns.push_back(
          {{column.at("name"), {column.at("holds"), column.at("depth")}, column.at("field")},
           column.at("origin"),
           column.at("name_in_view")});
    }
  }
  return catalog;
} catch (const nlohmann::json::exception& error) {
  return fail(ErrorCode::malformed, std::string("its catalog is damaged: ") + error.what());
}

std::string Catalog::text() const {
  nlohmann::ordered_json json{{"version", kCatalogVersion}, {"first_day", first_day}};
  for (const LakeTable& table : tables) {
    auto& entry = json["tables"].emplace_back();
    entry = {{"name", table.name}, {"folder", table.folder}};
    if (table.event) {
      entry["event"] = *table.event;
    }
    for (const StoredColumn& stored : table.columns) {
      entry["columns"].push_back({{"name", stored.column.name},
                                  {"holds", stored.column.type.holds},
                                  {"depth", stored.column.type.depth},
                                  {"field", stored.column.field},
                                  {"origin", stored.origin},
                                  {"name_in_view", stored.name_in_view}});
    }
  }
  return json.dump() + "\n";
}

void Catalog::declare(const Table& table, bool is_of_event) {
  if (find(table.name, is_of_event) == nullptr) {
    UniqueNames names = UniqueNames::of_tables();
    for (const LakeTable& known : tables) {
      if (known.event) {
        names.take(known.name, "event_");
      }
    }
    const std::string name = is_of_event ? names.take(table.name, "event_") : table.name;
    tables.push_back({name, is_of_event ? std::optional(printable_text(table.name)) : std::nullopt,
                      folder_for(name, tables.size())});
  }
  LakeTable& declared = tables[find(table.name, is_of_event) - tables.data()];
  for (const Column& column : table.columns) {
    if (column.name != "host") {
      declare_column(declared, column);
    }
  }
}

const LakeTable* Catalog::find(const std::string& name, bool is_of_event) const {
  const std::string wanted = printable_text(name);
  const auto found = std::ranges::find_if(tables, [&](const LakeTable& table) {
    return is_of_event ? table.event == wanted : !table.event && table.name == wanted;
  });
  return found != tables.end() ? &*found : nullptr;
}

}  // namespace ringtail::analysis
