#include <cstdio>

#include "apps/cli/front_end/completion.hpp"
#include "apps/cli/front_end/dispatch.hpp"

int main(int argc, char** argv) {
  using namespace ringtail::cli;
  const ringtail::Words words(argv + 1, argv + argc);
  if (words.size() > 1 && words.front() == "--complete") {
    std::fputs(completions(ringtail_front_end(), {words.begin() + 1, words.end()}).c_str(), stdout);
    return 0;
  }
  return run(ringtail_front_end(), words);
}
