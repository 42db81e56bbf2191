#include "apps/cli/record/command_files.hpp"

#include <dlfcn.h>
#include <sys/auxv.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "apps/lib/client/launch.hpp"
#include "apps/lib/client/subprocess.hpp"
#include "protocol/session/probe_spec.hpp"
#include "protocol/wire/lines.hpp"
#include "shm/probes/file_finder.hpp"

namespace ringtail::cli {
namespace {

void append_words_of(const std::string& text, Words& words) {
  std::istringstream parts(text);
  for (std::string word; parts >> word;) {
    words.push_back(word);
  }
}

/// What follows the "#!" of a script.
std::string interpreter_line_of(const std::string& path) {
  std::array<char, 256> line{};
  std::ifstream(path).getline(line.data(), line.size());
  return std::string_view(line.data()).starts_with("#!") ? line.data() + 2 : "";
}

/// Only the dynamic linker knows where it will look. Asked like this, it runs nothing of them.
Words libraries_linked_by(const std::string& program) {
  Dl_info linker{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives its address as a number.
  if (::dladdr(reinterpret_cast<void*>(::getauxval(AT_BASE)), &linker) == 0) {
    return {};
  }
  const Result<std::string> listing =
      output_of({linker.dli_fname, "--list", program}, {}, std::chrono::seconds(10));
  Words libraries;
  for (const std::string& line : lines_of(listing.value_or(""))) {
    const std::size_t arrow = line.find(" => ");
    const std::size_t start = arrow != std::string::npos ? arrow + 4 : 1;
    if (const std::size_t end = line.rfind(" (0x");
        end != std::string::npos && end > start && line.find('/', start) < end) {
      std::error_code ignored;
      libraries.push_back(std::filesystem::absolute(line.substr(start, end - start), ignored));
    }
  }
  return libraries;
}

}  // namespace

Words files_of_command(const Words& command) {
  constexpr std::size_t kMostWords = 64;
  Words words = command;
  // As in the text after `sh -c`.
  for (const std::string& word : command) {
    append_words_of(word.find(' ') != std::string::npos ? word : "", words);
  }
  probes::FileFinder finder(probes::open_in_root, {});
  Words files;
  const auto add = [&](const std::string& path) {
    const bool is_new = std::ranges::count(files, path) == 0 && files.size() < kMaxProbedFiles;
    if (is_new) {
      files.push_back(path);
    }
    return is_new;
  };
  for (std::size_t index = 0; index < std::min(words.size(), kMostWords); ++index) {
    const Result<std::string> found = find_command_file(words[index]);
    std::error_code error;
    const std::string path = std::filesystem::absolute(found.value_or(""), error);
    if (!found || !std::filesystem::is_regular_file(path, error)) {
      continue;
    }
    const Result<probes::ProbedFiles> program = finder.named(path, {});
    if (!program) {
      Words interpreter;
      append_words_of(interpreter_line_of(path), interpreter);
      words.insert(words.begin() + std::ptrdiff_t(index + 1), interpreter.begin(),
                   interpreter.end());
    } else if (add(path) && program->front()->is_dynamic()) {
      std::ranges::for_each(libraries_linked_by(program->front()->path()), add);
    }
  }
  return files;
}

}  // namespace ringtail::cli
