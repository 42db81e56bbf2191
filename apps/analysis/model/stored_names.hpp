#pragma once

// The names of a trace's addresses, in a file beside it. With those it needs no binaries.

#include <map>
#include <string>

#include "apps/analysis/model/mappings.hpp"
#include "apps/analysis/model/object_file.hpp"

namespace ringtail::analysis {

using StoredNames = std::map<MappedFile, std::map<FilePlace, Instruction>>;

/// Adds those of the trace in `directory`, if it has any.
Result<> read_stored_names(const std::string& directory, StoredNames& names);

/// Replaces those of the trace in `directory`.
Result<> write_stored_names(const std::string& directory, const StoredNames& names);

}  // namespace ringtail::analysis
