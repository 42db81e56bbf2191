#include "shm/sinks/files/stream_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "protocol/ctf/packet_index.hpp"
#include "protocol/os/file.hpp"
#include "shm/sinks/files/packet_index.hpp"
#include "shm/sinks/files/packet_writer.hpp"

namespace ringtail::sinks {
namespace {

/// Stands in for the packet before `header` when no file holds that any more.
PacketHeader packet_before(PacketHeader header) {
  header.end_time = header.begin_time;
  header.sequence -= header.sequence > 0 ? 1 : 0;
  return header;
}

}  // namespace

std::string StreamFiles::file_name(std::uint64_t number) const {
  return options_.file_size == 0 ? options_.name : options_.name + "_" + std::to_string(number);
}

std::string StreamFiles::count_path(std::uint64_t number) const {
  return options_.directory + "/index/." + file_name(number) + ".count";
}

std::vector<std::uint64_t> StreamFiles::existing_files() const {
  std::vector<std::uint64_t> numbers;
  if (options_.file_size == 0) {
    const std::string path = options_.directory + "/" + options_.name;
    numbers.resize(::faccessat(AT_FDCWD, path.c_str(), F_OK, AT_EACCESS) == 0 ? 1 : 0);
    return numbers;
  }
  // The numbers can have gaps, since users take finished files away.
  for (const std::string& name :
       list_directory(options_.directory).value_or(std::vector<std::string>{})) {
    const std::uint64_t number = std::strtoull(name.c_str() + (name.rfind('_') + 1), nullptr, 10);
    if (name == file_name(number)) {
      numbers.push_back(number);
    }
  }
  std::ranges::sort(numbers);
  return numbers;
}

Result<> StreamFiles::append(PacketHeader header, std::string_view bytes, std::uint64_t records) {
  cycle_.place(header, previous_, bytes.size());
  const std::string path = options_.directory + "/" + file_name(cycle_.number);
  const std::string index = ctf::index_path(options_.directory, file_name(cycle_.number));
  int flags = O_WRONLY | O_NOFOLLOW;
  if (cycle_.size == 0) {
    flags |= O_CREAT | O_TRUNC;
    ::unlink(index.c_str());
    packets_ = 0;
  }
  RINGTAIL_LET(fd, open_file(path, flags));
  if (cycle_.size == 0 && options_.file_count != 0 &&
      !replace_file(count_path(cycle_.number), std::to_string(appended_))) {
    ::unlink(count_path(cycle_.number).c_str());
  }
  const DiskRoom room = DiskRoom::of(fd.get(), options_.keep_free);
  if (!bytes.empty() && padded_packet_size(cycle_.size, bytes.size()) > room.for_events()) {
    return room.refusal(options_.directory);
  }
  if (Result<> written =
          append_packet(fd.get(), cycle_.size, previous_.value_or(packet_before(header)), header,
                        bytes, options_.method);
      !written) {
    written.error().message = quote(path) + ": " + written.error().message;
    return written;
  }
  // Readers do without an index, but are misled by one with a hole.
  if (!append_to_index(index, packets_, cycle_.size, header)) {
    ::unlink(index.c_str());
  }
  cycle_.add(bytes.size(), records);
  ++packets_;
  is_cramped_ = room.is_exhausted() && header.events_discarded != 0;
  previous_ = header;
  appended_ += records;
  return {};
}

bool StreamFiles::has_no_room_before(std::uint64_t time) const {
  return cycle_.size != 0 && previous_ &&
         (is_cramped_ || (options_.file_size != 0 && previous_->end_time >= time));
}

Result<> StreamFiles::restate_loss(std::uint64_t events_discarded) {
  PacketHeader header = previous_.value_or(PacketHeader{});
  header.events_discarded = events_discarded;
  const std::uint64_t offset = cycle_.size - header.packet_bits / 8;
  RINGTAIL_LET(
      fd, open_file(options_.directory + "/" + file_name(cycle_.number), O_WRONLY | O_NOFOLLOW));
  RINGTAIL_TRY(write_at(fd.get(), {reinterpret_cast<const char*>(&header), sizeof header}, offset));
  previous_ = header;
  const std::string index = ctf::index_path(options_.directory, file_name(cycle_.number));
  if (!append_to_index(index, packets_ - 1, offset, header)) {
    ::unlink(index.c_str());
  }
  return {};
}

Result<std::optional<PacketHeader>> StreamFiles::resume() {
  for (const std::uint64_t number : existing_files()) {
    RINGTAIL_LET(whole, mend_stream_file(options_.directory, file_name(number)));
    if (!whole.last || (previous_ && whole.last->sequence < previous_->sequence)) {
      continue;
    }
    if (previous_ && whole.last->sequence == previous_->sequence) {
      // The later of the two has only the empty packet that an unfinished append began with.
      const bool is_later = whole.first->begin_time > cycle_.begin_time;
      const std::string name = file_name(is_later ? number : cycle_.number);
      ::unlink(ctf::index_path(options_.directory, name).c_str());
      RINGTAIL_TRY(open_file(options_.directory + "/" + name, O_WRONLY | O_TRUNC | O_NOFOLLOW));
      if (is_later) {
        continue;
      }
    }
    cycle_.number = number;
    cycle_.size = whole.size;
    packets_ = whole.count;
    cycle_.begin_time = whole.first->begin_time;
    previous_ = whole.last;
  }
  return previous_;
}

std::optional<std::uint64_t> StreamFiles::recount(std::uint64_t appended) {
  appended_ = appended;
  if (options_.file_count == 0) {
    return std::nullopt;
  }
  std::vector<std::uint64_t> oldest_first = existing_files();
  std::ranges::rotate(oldest_first, std::ranges::upper_bound(oldest_first, cycle_.number));
  std::uint64_t before = appended;
  for (; !oldest_first.empty(); oldest_first.pop_back()) {
    const std::uint64_t number = oldest_first.back();
    struct stat facts{};
    if (::stat((options_.directory + "/" + file_name(number)).c_str(), &facts) != 0 ||
        facts.st_size == 0) {
      continue;
    }
    const Result<std::string> text = read_file(count_path(number));
    if (!text) {
      return std::nullopt;
    }
    cycle_.records[number] =
        before - std::min<std::uint64_t>(std::strtoull(text->c_str(), nullptr, 10), before);
    before -= cycle_.records[number];
  }
  return before;
}

Result<> StreamFiles::remove() {
  for (const std::uint64_t number : existing_files()) {
    const std::string path = options_.directory + "/" + file_name(number);
    ::unlink(ctf::index_path(options_.directory, file_name(number)).c_str());
    ::unlink(count_path(number).c_str());
    if (::unlink(path.c_str()) != 0) {
      return fail_errno("cannot remove " + quote(path));
    }
  }
  return {};
}

}  // namespace ringtail::sinks
