#include "protocol/ctf/context.hpp"

#include <linux/perf_event.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace ringtail {
namespace {

constexpr std::array<std::pair<std::string_view, ContextKind>, 2> kCounterPrefixes{
    {{"perf:thread:", ContextKind::perf_counter}, {"perf:cpu:", ContextKind::cpu_counter}}};
constexpr std::string_view kApplicationPrefix = "$app.";

/// In the order of ContextKind.
constexpr std::array<std::string_view, 20> kPlainContexts{
    "vpid",   "vtid",   "pthread_id", "procname", "ip",      "cpu_id",    "vuid",
    "veuid",  "vsuid",  "vgid",       "vegid",    "vsgid",   "cgroup_ns", "ipc_ns",
    "mnt_ns", "net_ns", "pid_ns",     "time_ns",  "user_ns", "uts_ns"};

/// From ContextKind::pid on.
constexpr std::array<std::string_view, 6> kKernelContexts{"pid",   "tid",  "ppid",
                                                          "vppid", "prio", "nice"};

struct Counter {
  std::string_view name;
  std::uint32_t type;
  std::uint64_t config;
};

constexpr auto kCounters = std::to_array<Counter>({
    {"cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"bus-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES},
    {"stalled-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
    {"stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
    {"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"page-fault", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
    {"migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
    {"alignment-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS},
    {"emulation-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS},
});

/// Every named context. A cache counter's config is its cache, operation and result, a byte each.
std::vector<Context> named_contexts() {
  std::vector<Context> contexts;
  contexts.reserve(kPlainContexts.size() + kCounters.size());
  for (std::size_t i = 0; i < kPlainContexts.size(); ++i) {
    contexts.push_back({static_cast<ContextKind>(i), std::string(kPlainContexts[i])});
  }
  for (std::size_t i = 0; i < kKernelContexts.size(); ++i) {
    contexts.push_back({static_cast<ContextKind>(static_cast<std::size_t>(ContextKind::pid) + i),
                        std::string(kKernelContexts[i])});
  }
  contexts.push_back({ContextKind::callstack_user, kStackContext});
  const auto add_counter = [&](const std::string& name, std::uint32_t type, std::uint64_t config) {
    for (const auto& [prefix, kind] : kCounterPrefixes) {
      contexts.push_back({kind, std::string(prefix) + name, type, config});
    }
  };
  for (const Counter& counter : kCounters) {
    add_counter(std::string(counter.name), counter.type, counter.config);
  }
  constexpr std::array caches{"L1-dcache-", "L1-icache-", "LLC-", "dTLB-", "iTLB-", "branch-"};
  constexpr std::array accesses{"loads", "stores", "prefetches"};
  constexpr std::array misses{"load-misses", "store-misses", "prefetch-misses"};
  for (std::uint64_t cache = 0; cache < caches.size(); ++cache) {
    for (std::uint64_t operation = 0; operation < accesses.size(); ++operation) {
      const std::string prefix = caches[cache];
      const std::uint64_t config = cache | operation << 8;
      add_counter(prefix + accesses[operation], PERF_TYPE_HW_CACHE, config);
      add_counter(prefix + misses[operation], PERF_TYPE_HW_CACHE, config | 1 << 16);
    }
  }
  return contexts;
}

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/// Whether `text` is two runs of word characters and dots around one colon.
bool is_word_pair(std::string_view text) {
  const std::size_t colon = text.find(':');
  return colon != 0 && colon != std::string_view::npos && colon + 1 < text.size() &&
         colon == text.rfind(':') && std::ranges::all_of(text, [](char c) {
           return is_word_character(c) || c == ':' || c == '.';
         });
}

}  // namespace

Result<Context> parse_context(std::string_view name) {
  if (name.size() > kMaxFieldNameLength) {
    return fail(ErrorCode::limit_exceeded, "a context name is at most 255 bytes long");
  }
  if (name.starts_with(kApplicationPrefix)) {
    if (!is_word_pair(name.substr(kApplicationPrefix.size()))) {
      return fail(ErrorCode::invalid_argument,
                  "application context " + quote(name) + " is not of the form $app.PROVIDER:NAME");
    }
    return Context{ContextKind::application, std::string(name)};
  }
  for (const auto& [prefix, kind] : kCounterPrefixes) {
    const std::string raw = std::string(prefix) + "raw:r";
    if (!name.starts_with(raw)) {
      continue;
    }
    const std::string_view rest = name.substr(raw.size());
    std::uint64_t config = 0;
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), config, 16);
    if (!is_word_pair(rest) || error != std::errc() || *end != ':') {
      return fail(ErrorCode::invalid_argument,
                  "raw counter " + quote(name) + " is not of the form " + raw + "HEX:NAME");
    }
    return Context{kind, std::string(name), PERF_TYPE_RAW, config};
  }
  for (Context& context : named_contexts()) {
    if (context.name == name) {
      return std::move(context);
    }
  }
  return fail(ErrorCode::invalid_argument, "unknown context " + quote(name));
}

std::vector<std::string> context_names() {
  std::vector<std::string> names;
  for (Context& context : named_contexts()) {
    names.push_back(std::move(context.name));
  }
  return names;
}

bool is_in_payload(ContextKind kind) {
  return kind == ContextKind::application || kind == ContextKind::callstack_user;
}

FieldSchema context_field(const Context& context) {
  FieldSchema field{.name = context.name, .size = 8};
  std::ranges::replace_if(field.name, [](char c) { return !is_word_character(c); }, '_');
  switch (context.kind) {
    case ContextKind::vpid:
    case ContextKind::vtid:
    case ContextKind::cpu_id:
    case ContextKind::pid:
    case ContextKind::tid:
    case ContextKind::ppid:
    case ContextKind::vppid:
    case ContextKind::prio:
    case ContextKind::nice:
      field.type = ValueType::signed_integer;
      field.size = 4;
      break;
    case ContextKind::procname:
      field.shape = Shape::array;
      field.size = 1;
      field.display = Display::text;
      field.length = kProcnameLength;
      break;
    case ContextKind::ip:
      field.display = Display::hex;
      break;
    case ContextKind::callstack_user:
      field.shape = Shape::sequence;
      field.display = Display::hex;
      break;
    default:
      if (context.kind >= ContextKind::vuid && context.kind <= ContextKind::vsgid) {
        field.size = 4;
      }
  }
  return field;
}

}  // namespace ringtail
