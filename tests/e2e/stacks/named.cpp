// Prints its executable mappings and one stack, as a trace would have them.

#include <execinfo.h>

#include <cstdio>

namespace shop {

struct Store {
  [[gnu::always_inline]] int peek(void** stack) const {
    return ::backtrace(stack, 16) * scale;  // in peek
  }
  [[gnu::noinline]] int get(void** stack) const;

  int scale;
};

namespace {

struct Shelf {
  [[gnu::always_inline]] static int reach(const Store& store, void** stack) {
    return store.peek(stack) + 1;  // in reach
  }
};

}  // namespace

int Store::get(void** stack) const {
  return Shelf::reach(*this, stack) - 1;  // in get
}

}  // namespace shop

int main(int count, char** /*arguments*/) {
  void* stack[16];
  const int depth = shop::Store{count}.get(stack);  // in main
  for (int index = 0; index < depth; ++index) {
    std::printf("%p\n", stack[index]);
  }
  std::FILE* maps = std::fopen("/proc/self/maps", "r");
  for (char line[4096]; std::fgets(line, sizeof line, maps) != nullptr;) {
    std::fputs(line, stdout);
  }
  return std::fclose(maps);
}
