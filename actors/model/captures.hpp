#pragma once

#include <memory>
#include <string>
#include <vector>

#include "protocol/control/trigger_checks.hpp"
#include "protocol/ctf/packet.hpp"
#include "protocol/ctf/reader/event.hpp"

namespace ringtail::actors {

/// The records of one packet, copied out of their ring, since a program can change them there.
class PacketRecords {
 public:
  struct Record {
    /// Nanoseconds since the epoch.
    std::int64_t time = 0;
    const reader::EventClass* type = nullptr;
    /// In bits, of what follows its header.
    std::uint64_t position = 0;
  };

  PacketRecords(std::shared_ptr<const reader::Metadata> metadata, const PacketHeader& header,
                std::string_view untrusted);

  /// Those before the first that makes no sense.
  const std::vector<Record>& records() const { return records_; }

  std::vector<CapturedValue> capture(const Record& record, const std::vector<FieldCapture>& wanted);

 private:
  reader::Bits bits();

  std::shared_ptr<const reader::Metadata> metadata_;
  std::string bytes_;
  std::vector<std::uint64_t> slots_;
  std::vector<std::uint64_t> anchors_;
  std::vector<Record> records_;
};

/// Null if events of this type lack it.
const reader::Field* find_field(const reader::EventClass& type, const FieldCapture& capture);

}  // namespace ringtail::actors
