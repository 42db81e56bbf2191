#pragma once

// The code blocks of the README and of docs/.

#include <string>
#include <vector>

#include "tests/support/tracing.hpp"

namespace ringtail::test {

struct CodeBlock {
  int line = 0;
  std::string text;
};

/// `page` is a path from the root of the sources.
std::vector<CodeBlock> code_blocks(const std::string& page);

/// The block of `page` that holds `phrase`; throws unless there is exactly one. Give both as plain
/// literals: a test reads the calls from the sources, to find the blocks that nothing runs.
std::string code_block(const std::string& page, const std::string& phrase);

/// Of a console's block, the commands without their prompt, and the lines that they print.
std::string commands_of(const std::string& console);
std::string printed_by(const std::string& console);

/// `text` with each `word` replaced; throws if it has none.
std::string substituted(std::string text, const std::string& word, const std::string& replacement);

/// Runs `script` by bash, in the home and with the build's programs in PATH. Expects every command
/// to succeed, and returns the standard output. `wrapper` goes before bash on the command line.
std::string run_script(const Tracing& tracing, const std::string& script,
                       const Environment& more = {}, Arguments wrapper = {});

}  // namespace ringtail::test
