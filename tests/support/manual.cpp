#include "tests/support/manual.hpp"

#include <algorithm>
#include <stdexcept>

#include "protocol/os/file.hpp"

namespace ringtail::test {

std::vector<CodeBlock> code_blocks(const std::string& page) {
  std::vector<CodeBlock> blocks;
  bool inside = false;
  int number = 0;
  for (const std::string& line : split_lines(read_file(RINGTAIL_SOURCE_DIR "/" + page).value())) {
    ++number;
    if (line.find("```") != std::string::npos) {
      inside = !inside;
      if (inside) {
        blocks.push_back({number, ""});
      }
    } else if (inside) {
      blocks.back().text += line + "\n";
    }
  }
  return blocks;
}

std::string code_block(const std::string& page, const std::string& phrase) {
  std::vector<CodeBlock> blocks = code_blocks(page);
  std::erase_if(
      blocks, [&](const CodeBlock& block) { return block.text.find(phrase) == std::string::npos; });
  if (blocks.size() != 1) {
    throw std::runtime_error(page + " has " + std::to_string(blocks.size()) + " blocks with '" +
                             phrase + "'");
  }
  return blocks.front().text;
}

std::string commands_of(const std::string& console) {
  std::string commands;
  for (const std::string& line : split_lines(console)) {
    commands += line.starts_with("$ ") ? line.substr(2) + "\n" : "";
  }
  return commands;
}

std::string printed_by(const std::string& console) {
  std::string printed;
  for (const std::string& line : split_lines(console)) {
    printed += line.starts_with("$ ") ? "" : line + "\n";
  }
  return printed;
}

std::string substituted(std::string text, const std::string& word, const std::string& replacement) {
  std::size_t at = text.find(word);
  if (at == std::string::npos) {
    throw std::runtime_error("no '" + word + "' in " + text);
  }
  for (; at != std::string::npos; at = text.find(word, at + replacement.size())) {
    text.replace(at, word.size(), replacement);
  }
  return text;
}

std::string run_script(const Tracing& tracing, const std::string& script, const Environment& more,
                       Arguments wrapper) {
  Environment environment{"HOME=" + tracing.path(""),
                          "PATH=" + product_program("") + ":/usr/bin:/bin"};
  environment.insert(environment.end(), more.begin(), more.end());
  wrapper.insert(wrapper.end(), {"bash", "-e", "-o", "pipefail", "-c", "cd\n" + script});
  const Finished finished = tracing.run_program(wrapper, environment);
  EXPECT_EQ(finished.status, 0) << script << finished.out << finished.err;
  return finished.out;
}

}  // namespace ringtail::test
