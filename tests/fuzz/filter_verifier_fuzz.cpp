#include "protocol/rules/filter_code.hpp"
#include "protocol/wire/encoding.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/unit/protocol/rules/staged_event.hpp"

namespace ringtail {
namespace {

/// Four bytes to an instruction. Few mutations of the wire encoding get past its decoder, and all
/// mutations of this form reach the verifier.
std::string code_from_plain_bytes(std::string_view bytes) {
  FilterCode code{kFilterCodeVersion, {}, {"g*", "\\"}, {"vtid", "$app.shop:user", "$app.no:no"}};
  for (; bytes.size() >= 4; bytes.remove_prefix(4)) {
    const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(bytes[at]); };
    code.instructions.push_back(
        {static_cast<FilterOpcode>(byte(0) % (static_cast<int>(wire_last(FilterOpcode{})) + 1)),
         static_cast<FilterOperator>(byte(1) % (static_cast<int>(wire_last(FilterOperator{})) + 1)),
         byte(2) % 32U, static_cast<std::uint64_t>(static_cast<std::int8_t>(byte(3)) / 8)});
  }
  return wire::encode(code);
}

void fuzz_filter_verifier(std::string_view input) {
  static const test::StagedEvent event = test::sample_event();
  for (const std::string& code : {std::string(input), code_from_plain_bytes(input)}) {
    if (const auto filter = event.load(code)) {
      static_cast<void>(event.passes(*filter));
    }
  }
}

std::vector<std::string> filter_verifier_seeds() {
  std::vector<std::string> seeds;
  for (const char* filter : {"i > 1", "i & 2 == 2 && (minus < 0 || !big) == paid", "weights[1]",
                             "item == 'g*' || code < note || -sizes[2] << _weights_length",
                             "$ctx.vtid > price && $app.shop:user != nothing"}) {
    seeds.push_back(test::sample_event().compile(filter).value());
    const FilterCode code = wire::decode<FilterCode>(seeds.back()).value();
    std::string& plain = seeds.emplace_back();
    for (const FilterInstruction& each : code.instructions) {
      plain += {static_cast<char>(each.opcode), static_cast<char>(each.op),
                static_cast<char>(each.index), static_cast<char>(each.argument * 8)};
    }
  }
  return seeds;
}

RINGTAIL_FUZZ(FilterVerifier, fuzz_filter_verifier, filter_verifier_seeds(), 40'000)

}  // namespace
}  // namespace ringtail
