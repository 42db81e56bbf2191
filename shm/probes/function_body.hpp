#pragma once

#include <vector>

#include "shm/probes/probed_file.hpp"
#include "shm/probes/processor.hpp"

namespace ringtail::probes {

/// The ways into and out of one stretch of code: a function, or a part that a compiler has split
/// off.
struct FunctionBody {
  /// Fails unless it is certain where the instructions begin, and they can be probed.
  static Result<FunctionBody> read(ProbedFile& file, const FunctionSymbol& function);

  /// Where to probe for its entry; nothing for a part that is only jumped into.
  std::optional<std::uint64_t> entry;
  std::vector<std::uint64_t> returns;
  /// Those that leave it, may do so, or lead to its start.
  std::vector<processor::Instruction> jumps;
};

/// Whether the name is that of a function's seldom-run part.
bool is_cold_part(std::string_view symbol);

}  // namespace ringtail::probes
