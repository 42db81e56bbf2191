#include "shm/kernel/kernel_filter.hpp"

#include <sys/stat.h>

namespace ringtail::kernel {
namespace {

/// The kernel takes less than a page, and two of these may be joined.
constexpr std::size_t kLongestKernelFilter = 2000;

std::string equality_filter(const FilterExpression& name, const FilterExpression& constant,
                            const EventType& type) {
  if (constant.kind != FilterExpression::Kind::number ||
      constant.number.kind != FilterValue::Kind::natural || name.index) {
    return "";
  }
  // Beyond what a signed field can hold, the two languages differ.
  const auto test = [&](const std::string& field, std::uint32_t size) {
    const std::uint64_t value = constant.number.bits;
    return value >> (8 * size - 1) == 0 ? field + " == " + std::to_string(value) : "";
  };
  if (name.kind == FilterExpression::Kind::context) {
    return name.text == "tid" && in_initial_pid_namespace() ? test("common_pid", 4) : "";
  }
  for (std::size_t i = 0; name.kind == FilterExpression::Kind::field && i < type.sources.size();
       ++i) {
    if (type.schema.fields[i].name == name.text) {
      const FieldSource& source = type.sources[i];
      return source.kernel_name.empty() ? "" : test(source.kernel_name, source.size);
    }
  }
  return "";
}

}  // namespace

std::string kernel_filter(const FilterExpression& filter, const EventType& type) {
  if (filter.kind != FilterExpression::Kind::operation) {
    return "";
  }
  const std::vector<FilterExpression>& operands = filter.operands;
  if (filter.op == FilterOperator::equal) {
    return equality_filter(operands[0], operands[1], type) +
           equality_filter(operands[1], operands[0], type);
  }
  std::set<std::string> parts;
  for (const FilterExpression& operand : operands) {
    parts.insert(kernel_filter(operand, type));
  }
  if (filter.op == FilterOperator::logical_or) {
    return any_of_filters(parts);
  }
  std::string all;
  for (const std::string& part : parts) {
    if (filter.op == FilterOperator::logical_and &&
        all.size() + part.size() < kLongestKernelFilter) {
      all = both_filters(all, part);
    }
  }
  return all;
}

std::string any_of_filters(const std::set<std::string>& filters) {
  std::string any;
  for (const std::string& filter : filters) {
    any += (any.empty() ? "(" : " || (") + filter + ")";
  }
  return filters.contains("") || any.size() > kLongestKernelFilter ? "" : any;
}

std::string both_filters(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : "(" + first + ") && (" + second + ")";
}

bool in_initial_pid_namespace() {
  constexpr ino_t kInitialInode = 0xEFFFFFFC;
  struct stat facts{};
  return ::stat("/proc/self/ns/pid", &facts) != 0 || facts.st_ino == kInitialInode;
}

}  // namespace ringtail::kernel
