#include "protocol/ctf/reader/shortcoming.hpp"

#include "protocol/ctf/writer_lock.hpp"

namespace ringtail::reader {

std::optional<Shortcoming> check_seal(const std::string& directory, const MarkedMetadata& metadata,
                                      std::uint64_t stream_bytes) {
  if (!metadata.is_marked) {
    return std::nullopt;
  }
  const std::optional<Seal> seal = Seal::parse(metadata.after_mark);
  if (seal && !seal->flaw.empty()) {
    return Shortcoming{directory, seal->flaw};
  }
  if (seal && seal->bytes == stream_bytes) {
    return std::nullopt;
  }
  if (has_a_writer(directory)) {
    return Shortcoming{directory, "its session has not finished it yet", true};
  }
  if (seal && seal->bytes > stream_bytes) {
    return Shortcoming{directory, "some of its files are missing or have been cut short"};
  }
  return Shortcoming{directory,
                     "it was never finished; its writer was killed or cut off, or this is a copy "
                     "made during the recording",
                     false, true};
}

}  // namespace ringtail::reader
