#include "shm/probes/function_body.hpp"

#include <algorithm>
#include <map>

namespace ringtail::probes {
namespace {

using processor::Instruction;
using Flow = Instruction::Flow;
/// By address.
using Instructions = std::map<std::uint64_t, Instruction>;

/// glibc jumps over the prefix that locks an instruction while a program has one thread.
bool is_same_without_prefix(const Instruction& whole, const Instruction& rest) {
  return rest.address == whole.address + 1 && rest.end() == whole.end() &&
         whole.flow == Flow::onward && rest.flow == Flow::onward;
}

class BodyReader {
 public:
  BodyReader(ProbedFile& file, const unwind::CodeRange& range)
      : file_(file), range_(range), code_(file.code(range)) {}

  /// What runs by direct jumps alone. Nothing if some of that is no instruction, or if one
  /// instruction is within another.
  std::optional<Instructions> reached() const {
    Instructions found;
    for (std::vector<std::uint64_t> pending{range_.start}; !pending.empty();) {
      const std::uint64_t address = pending.back();
      pending.pop_back();
      if (!range_.contains(address) || found.contains(address)) {
        continue;
      }
      const std::optional<Instruction> next = decode_at(address);
      if (!next) {
        return std::nullopt;
      }
      if (next->flow == Flow::jump) {
        pending.push_back(next->target);
      }
      if (next->flow == Flow::onward || next->flow == Flow::call || next->is_conditional) {
        pending.push_back(next->end());
      }
      found.emplace(address, *next);
    }
    const auto overlap = [](const auto& one, const auto& next) {
      return one.second.end() > next.first && !is_same_without_prefix(one.second, next.second);
    };
    return std::ranges::adjacent_find(found, overlap) == found.end() ? std::optional(found)
                                                                     : std::nullopt;
  }

  /// All of it, which includes the cases of a `switch` and the handlers of exceptions. Nothing if
  /// there is any sign that it holds data, as code that is written by hand may.
  std::optional<Instructions> all() const {
    Instructions found;
    for (std::uint64_t address = range_.start; range_.contains(address);) {
      const std::optional<Instruction> next = decode_at(address);
      if (!next || points_inside(*next)) {
        return std::nullopt;
      }
      address = found.emplace(address, *next).first->second.end();
    }
    const bool misses = std::ranges::any_of(found, [&](const auto& entry) {
      const Instruction& one = entry.second;
      if (one.flow != Flow::jump || !range_.contains(one.target) || found.contains(one.target)) {
        return false;
      }
      const std::optional<Instruction> target = decode_at(one.target);
      return !target ||
             !is_same_without_prefix(std::prev(found.upper_bound(one.target))->second, *target);
    });
    return misses ? std::nullopt : std::optional(found);
  }

 private:
  std::optional<Instruction> decode_at(std::uint64_t address) const {
    const std::size_t at = std::min<std::uint64_t>(address - range_.start, code_.size());
    return processor::decode(std::string_view(code_).substr(at), address);
  }

  bool points_inside(const Instruction& one) const {
    const auto is_inside = [&](std::uint64_t address) {
      return address != range_.start && range_.contains(address);
    };
    return is_inside(one.relative_reference) ||
           (!file_.is_relocatable() && is_inside(one.absolute_reference)) ||
           (one.flow == Flow::call && is_inside(one.target));
  }

  ProbedFile& file_;
  unwind::CodeRange range_;
  std::string code_;
};

/// Only then can anything run that no direct jump leads to.
bool has_hidden_ways(const Instructions& reached) {
  return std::ranges::any_of(reached, [](const auto& entry) {
    return entry.second.flow == Flow::call || entry.second.flow == Flow::indirect_jump;
  });
}

/// The first instruction that can be probed, if it runs once for each call and sees the arguments.
std::optional<std::uint64_t> entry_among(const Instructions& instructions) {
  const std::uint64_t start = instructions.begin()->first;
  for (const auto& [address, one] : instructions) {
    if (one.can_be_probed) {
      const bool is_repeated = std::ranges::any_of(instructions, [&](const auto& entry) {
        return entry.second.flow == Flow::jump && entry.second.target > start &&
               entry.second.target <= one.address;
      });
      return is_repeated ? std::nullopt : std::optional(address);
    }
    if (!one.keeps_arguments) {
      break;
    }
  }
  return std::nullopt;
}

Failure refuse_body(std::string reason) {
  return fail(ErrorCode::invalid_argument, std::move(reason));
}

}  // namespace

bool is_cold_part(std::string_view symbol) {
  return symbol.find(".cold") != std::string_view::npos;
}

Result<FunctionBody> FunctionBody::read(ProbedFile& file, const FunctionSymbol& function) {
  constexpr std::uint64_t kLargest = 4 << 20;
  const unwind::CodeRange& range = function.code;
  if (range.size == 0 || range.size > kLargest) {
    return refuse_body("the file does not say where it ends");
  }
  const bool has_entry = !is_cold_part(function.name) && file.has_no_frame_at(range.start);
  const BodyReader reader(file, range);
  std::optional<Instructions> instructions = reader.reached();
  if (instructions && (!has_entry || has_hidden_ways(*instructions))) {
    instructions = reader.all();
  }
  if (!instructions) {
    return refuse_body("it may hold data, so it is not certain where its instructions begin");
  }
  FunctionBody body{has_entry ? entry_among(*instructions) : std::nullopt};
  if (has_entry && !body.entry) {
    return refuse_body("the kernel cannot probe the instruction that it begins with");
  }
  bool follows_table = false;
  for (const auto& [address, one] : *instructions) {
    const bool is_switch = std::exchange(follows_table, one.suggests_switch) || one.suggests_switch;
    if (one.flow == Flow::returns && !one.can_be_probed) {
      return refuse_body("the kernel cannot probe an instruction by which it returns");
    }
    if (one.flow == Flow::returns) {
      body.returns.push_back(address);
    } else if (one.flow == Flow::jump
                   ? !range.contains(one.target) || (has_entry && one.target == range.start)
                   : one.flow == Flow::indirect_jump && (one.target != 0 || !is_switch) &&
                         file.has_no_frame_at(address)) {
      body.jumps.push_back(one);
    }
  }
  return body;
}

}  // namespace ringtail::probes
