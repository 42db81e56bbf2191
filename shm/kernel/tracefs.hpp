#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/wire/result.hpp"

namespace ringtail::kernel {

/// One field of a tracepoint's record, as the kernel declares it.
struct RawField {
  std::string name;
  /// In C.
  std::string type;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  std::uint32_t element_size = 0;
  bool is_signed = false;
  bool is_array = false;
  bool is_text = false;
  /// The field holds the place and size of its data.
  bool is_dynamic = false;
  /// That place counts from the end of the field, not from the start of the record.
  bool is_relative = false;
};

struct Format {
  /// The tracepoint's number for perf_event_open.
  std::uint32_t id = 0;
  /// Without those that all records have.
  std::vector<RawField> fields;

  const RawField* find(std::string_view name) const;
};

/// Reads the text of a `format` file.
Result<Format> parse_format(std::string_view text);

/// Fails if whoever started the daemon has forbidden it to trace the kernel.
Result<> check_kernel_is_allowed();

/// The kernel's tracing file system. Errors say how to get access to it.
class Tracefs {
 public:
  static Result<Tracefs> find();

  /// As "SYSTEM:EVENT".
  Result<std::vector<std::string>> tracepoints() const;

  Result<Format> format(const std::string& system, const std::string& event) const;

  std::string path_of(const std::string& file) const { return root_ + "/" + file; }

 private:
  explicit Tracefs(std::string root) : root_(std::move(root)) {}

  std::string root_;
};

}  // namespace ringtail::kernel
