#include <sys/auxv.h>

#include <stdexcept>

#include "shm/unwind/binary.hpp"
#include "shm/unwind/unwinder.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace ringtail::test {
namespace {

/// Unwinds from many places of a binary, with its own bytes for a stack.
void fuzz_binary(std::string_view input) {
  constexpr std::uint64_t kCodeSize = 0x2000;
  constexpr std::uint64_t kStack = 0x10000;
  const unwind::ReadBytes file = [&](std::uint64_t offset, std::size_t size) {
    return std::string(input.substr(std::min<std::uint64_t>(offset, input.size()), size));
  };
  unwind::read_build_id(file);
  const std::optional<unwind::Binary> binary = unwind::Binary::read(file);
  static unwind::Unwinder unwinder;
  for (std::uint64_t start = input.size() % 97; binary && start < kCodeSize; start += 97) {
    unwind::Registers registers;
    registers.fill(kStack);
    registers[unwind::processor::kInstructionPointer] = start;
    const auto addresses = unwinder.walk(registers, input, [&](std::uint64_t address) {
      return address < kCodeSize ? unwind::Code{unwind::Code::Kind::known, &binary->frames,
                                                binary->address_of(address).value_or(address)}
                                 : unwind::Code{};
    });
    if (addresses.size() > unwind::Unwinder::kMaxFrames ||
        std::ranges::max(addresses) > kCodeSize) {
      throw std::logic_error("a stack has more than addresses of code");
    }
  }
}

/// The vdso, with and without its sections.
std::vector<std::string> binary_seeds() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives its address as a number.
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(::getauxval(AT_SYSINFO_EHDR));
  const std::string whole(reinterpret_cast<const char*>(header),
                          header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr));
  return {whole, whole.substr(0, header->e_shoff)};
}

RINGTAIL_FUZZ(Binary, fuzz_binary, binary_seeds(), 10'000)

}  // namespace
}  // namespace ringtail::test
