#include "apps/analysis/model/stored_names.hpp"

#include <sys/stat.h>

#include <unordered_map>

#include "protocol/os/file.hpp"
#include "protocol/wire/encoding.hpp"
#include "protocol/wire/fields.hpp"

namespace ringtail::analysis {
namespace names_file {

/// In a directory of its own, since readers of CTF take any file beside the metadata for a stream.
constexpr const char* kDirectory = "/names";
constexpr const char* kPath = "/names/addresses";
constexpr std::string_view kMagic = "ringtail names 1\n";
constexpr std::size_t kMostBytes = std::size_t{256} << 20;
/// A short file can refer to a long text many times.
constexpr std::size_t kMostTextBytes = std::size_t{1} << 30;

/// `function` and `file` are indexes of `Content::texts`.
struct Place {
  std::uint32_t function = 0;
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  RINGTAIL_WIRE(function, file, line)
};

struct Address {
  bool is_from_start_of_file = false;
  std::uint64_t offset = 0;
  std::uint64_t offset_in_function = 0;
  std::vector<Place> places;
  RINGTAIL_WIRE(is_from_start_of_file, offset, offset_in_function, places)
};

struct Object {
  std::string path;
  std::string build_id;
  std::vector<Address> addresses;
  RINGTAIL_WIRE(path, build_id, addresses)
};

struct Content {
  std::vector<std::string> texts;
  std::vector<Object> objects;
  RINGTAIL_WIRE(texts, objects)
};

}  // namespace names_file

Result<> read_stored_names(const std::string& directory, StoredNames& names) {
  const std::string path = directory + names_file::kPath;
  if (struct stat status{}; ::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return {};
  }
  RINGTAIL_LET(untrusted, read_file(path, names_file::kMostBytes));
  const auto damaged = [&] { return fail(ErrorCode::malformed, quote(path) + " is damaged"); };
  const auto content = untrusted.starts_with(names_file::kMagic)
                           ? wire::decode<names_file::Content>(
                                 std::string_view(untrusted).substr(names_file::kMagic.size()))
                           : damaged();
  if (!content) {
    return damaged();
  }
  const std::vector<std::string>& texts = content->texts;
  std::size_t text_bytes = 0;
  for (const names_file::Object& object : content->objects) {
    auto& known = names[{object.path, object.build_id}];
    for (const names_file::Address& address : object.addresses) {
      Instruction instruction{.offset = address.offset_in_function};
      for (const auto& [function, file, line] : address.places) {
        if (function >= texts.size() || file >= texts.size() ||
            text_bytes > names_file::kMostTextBytes) {
          return damaged();
        }
        text_bytes += texts[function].size() + texts[file].size();
        instruction.places.push_back({texts[function], texts[file], line});
      }
      known.try_emplace({address.is_from_start_of_file ? FilePlace::Base::start_of_file
                                                       : FilePlace::Base::first_loaded_byte,
                         address.offset},
                        std::move(instruction));
    }
  }
  return {};
}

Result<> write_stored_names(const std::string& directory, const StoredNames& names) {
  names_file::Content content;
  std::unordered_map<std::string_view, std::uint32_t> indexes;
  const auto index_of = [&](const std::string& text) {
    const auto [entry, is_new] = indexes.try_emplace(text, content.texts.size());
    if (is_new) {
      content.texts.push_back(text);
    }
    return entry->second;
  };
  for (const auto& [file, instructions] : names) {
    content.objects.push_back({file.path, file.build_id});
    for (const auto& [place, instruction] : instructions) {
      names_file::Address address{place.base == FilePlace::Base::start_of_file, place.offset,
                                  instruction.offset};
      for (const SourcePlace& each : instruction.places) {
        address.places.push_back({index_of(each.function), index_of(each.file), each.line});
      }
      content.objects.back().addresses.push_back(std::move(address));
    }
  }
  // Whoever may read the trace may read its names.
  struct stat metadata{};
  if (::stat((directory + "/metadata").c_str(), &metadata) != 0) {
    return fail_errno("cannot read the metadata in " + quote(directory));
  }
  const mode_t mode = metadata.st_mode & 0666;
  RINGTAIL_TRY(
      make_directories(directory + names_file::kDirectory, mode | 0700 | (mode & 0444) >> 2));
  return replace_file(directory + names_file::kPath,
                      std::string(names_file::kMagic) + wire::encode(content), mode);
}

}  // namespace ringtail::analysis
