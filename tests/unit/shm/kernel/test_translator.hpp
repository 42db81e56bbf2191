#pragma once

#include <string>

#include "protocol/rules/filter_compiler.hpp"
#include "shm/drain/buffer.hpp"
#include "shm/kernel/event_types.hpp"
#include "shm/kernel/translator.hpp"
#include "shm/ring/reader.hpp"

namespace ringtail::test {

/// A tracepoint with a field of each kind.
inline constexpr const char* kSampleFormat =
    "name: sched_switch\nID: 7\nformat:\n"
    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
    "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
    "\tfield:pid_t next_pid;\toffset:8;\tsize:4;\tsigned:1;\n"
    "\tfield:int next_prio;\toffset:12;\tsize:4;\tsigned:1;\n"
    "\tfield:__data_loc char[] path;\toffset:16;\tsize:4;\tsigned:0;\n"
    "\tfield:__rel_loc u16[] ports;\toffset:20;\tsize:4;\tsigned:0;\n"
    "\tfield:__u8 mac[4];\toffset:24;\tsize:4;\tsigned:0;\n\n"
    "print fmt: \"%s\", __unheard_of(REC->path)\n";

template <class... Values>
std::string packed(const Values&... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  return bytes;
}

/// A translator of kSampleFormat under perf ids 1 and 2, and of system calls under 3.
struct TestTranslator {
  explicit TestTranslator(const std::string& filter = "")
      : buffer(drain::Buffer::create({4096, 4, 1, 1}, "", false).value()),
        writer(buffer->view(), RecordHeader::compact, nullptr),
        translator(plan(filter), {.event_ids = {0}, .follows = true}, writer, tasks) {
    buffer->set_recording(true);
    translator.route(2, 0, false);
    translator.route(1, 0, false);
    translator.route(3, 1, true);
    tasks.reset({kernel::Task{.tid = 5, .pid = 5, .ppid = 4}}, 0);
  }

  static kernel::Plan plan(const std::string& filter) {
    const kernel::EventTypePtr type =
        kernel::tracepoint_type("sched_switch", kernel::parse_format(kSampleFormat).value());
    kernel::Plan made{.outputs = {{type, {parse_context("ppid").value()}}}, .sched_switch = 0};
    if (!filter.empty()) {
      made.outputs[0].filters = {
          compile_filter(parse_filter(filter).value(), type->schema).value()};
    }
    made.feeds = {{.name = "sched_switch", .output = 0},
                  {.kind = kernel::Feed::Kind::syscall_exit,
                   .output = 0,
                   .number_offset = 8,
                   .by_number = {0, kernel::kNoOutput}}};
    return made;
  }

  /// Of thread 5, with path "ab" and ports 1 and 2.
  static std::string sample(std::uint64_t id, std::uint64_t time, std::int32_t next = 9) {
    const std::string raw = packed(7, 5, next, 120, 3U << 16 | 28, 4U << 16 | 8, 0x04030201) +
                            std::string("ab\0\0\1\0\2\0", 8);
    return packed(perf_event_header{PERF_RECORD_SAMPLE}, id, kernel::Stamp{5, 5, time}, id,
                  std::uint64_t{1}, static_cast<std::uint32_t>(raw.size())) +
           raw;
  }

  void translate(std::string_view record) {
    translator.translate(0, std::as_bytes(std::span(record)));
  }

  ring::Cursor head() const { return ring::Reader(buffer->view(), 0).head().value(); }
  std::string written() const {
    return {reinterpret_cast<const char*>(buffer->view().data(0)), head().offset};
  }

  std::shared_ptr<drain::Buffer> buffer;
  kernel::RecordWriter writer;
  kernel::Tasks tasks{[](std::int32_t) { return std::optional<kernel::Task>(); }};
  kernel::Translator translator;
};

}  // namespace ringtail::test
