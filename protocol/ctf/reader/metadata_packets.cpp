#include "protocol/ctf/reader/metadata_packets.hpp"

#include "protocol/ctf/metadata_packet.hpp"

namespace ringtail::reader {

std::optional<UnpackedMetadata> unpack_metadata(std::string_view file) {
  ctf::MetadataPacketHeader header{.magic = 0};
  file.copy(reinterpret_cast<char*>(&header), sizeof header);
  const bool is_swapped = __builtin_bswap32(header.magic) == ctf::kMetadataMagic;
  const auto word = [&](std::uint32_t stored) {
    return is_swapped ? __builtin_bswap32(stored) : stored;
  };
  if (word(header.magic) != ctf::kMetadataMagic) {
    return std::nullopt;
  }
  UnpackedMetadata result;
  for (std::size_t offset = 0; offset < file.size();) {
    const auto stop = [&](const char* reason) {
      result.fault = Fault{offset, {ErrorCode::malformed, reason}};
      return std::move(result);
    };
    const std::string_view packet = file.substr(offset);
    if (packet.copy(reinterpret_cast<char*>(&header), sizeof header) < sizeof header) {
      return stop("a metadata packet is cut short");
    }
    const std::size_t content = word(header.content_bits) / 8;
    const std::size_t size = word(header.packet_bits) / 8;
    if (word(header.magic) != ctf::kMetadataMagic || content < sizeof header || content > size) {
      return stop("a metadata packet has a bad header");
    }
    if (header.compression_scheme != 0 || header.encryption_scheme != 0) {
      return stop("compressed or encrypted metadata is not supported");
    }
    result.text += packet.substr(sizeof header, content - sizeof header);
    if (content > packet.size()) {
      return stop("a metadata packet is cut short");
    }
    offset += size;
  }
  return result;
}

}  // namespace ringtail::reader
