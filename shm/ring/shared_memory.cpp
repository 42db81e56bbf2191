#include "shm/ring/shared_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <boost/interprocess/mapped_region.hpp>

namespace ringtail::ring {
namespace {

namespace ipc = boost::interprocess;

constexpr int kSeals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL;

struct MappableDescriptor {
  int fd;
  ipc::mapping_handle_t get_mapping_handle() const { return {fd, false}; }
};

}  // namespace

Result<UniqueFd> create_sealed_memory(const char* name, std::uint64_t size) {
  UniqueFd fd(::memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!fd || ::ftruncate(fd.get(), static_cast<off_t>(size)) != 0 ||
      ::fcntl(fd.get(), F_ADD_SEALS, kSeals) != 0) {
    return fail_errno("cannot create shared memory");
  }
  // It is born with mode 0777, and a thread that acts for a user reaches it through /proc/self/fd.
  ::fchmod(fd.get(), 0600);
  return fd;
}

bool is_sealed(int fd) {
  const int seals = ::fcntl(fd, F_GET_SEALS);
  return seals >= 0 && (seals & kSeals) == kSeals;
}

Result<Mapping> Mapping::of(int fd, std::uint64_t size, Pages pages) {
  struct stat facts{};
  if (::fstat(fd, &facts) != 0 || static_cast<std::uint64_t>(facts.st_size) < size) {
    return fail(ErrorCode::malformed, "the shared memory is smaller than it should be");
  }
  try {
    auto region = std::make_unique<ipc::mapped_region>(
        MappableDescriptor{fd}, ipc::read_write, 0, size, nullptr,
        pages == Pages::now ? MAP_POPULATE : ipc::default_map_options);
    // Writing a core file would back every page, and the rings are not the program's own state.
    ::madvise(region->get_address(), size, MADV_DONTDUMP);
    return Mapping(std::move(region));
  } catch (const ipc::interprocess_exception& error) {
    return fail_errno("cannot map " + std::to_string(size) + " bytes of shared memory",
                      error.get_native_error());
  }
}

Mapping::Mapping(std::unique_ptr<ipc::mapped_region> region) : region_(std::move(region)) {}
Mapping::Mapping(Mapping&&) noexcept = default;
Mapping::~Mapping() = default;

std::byte* Mapping::data() const { return static_cast<std::byte*>(region_->get_address()); }
std::size_t Mapping::size() const { return region_->get_size(); }

}  // namespace ringtail::ring
