#include "apps/lib/control/arena.hpp"

#include <cstring>

namespace ringtail::ctl {

void* Arena::allocate(std::size_t size) {
  void* memory = blocks_.emplace_back(2 + size / sizeof(Header)).data() + 1;
  return std::memset(memory, 0, size);
}

const char* Arena::copy(const std::string& text) {
  auto* characters = static_cast<char*>(allocate(text.size() + 1));
  text.copy(characters, text.size());
  return characters;
}

const char* const* Arena::copy(const std::vector<std::string>& texts) {
  std::vector<const char*> items;
  items.reserve(texts.size());
  for (const std::string& text : texts) {
    items.push_back(copy(text));
  }
  return list(items);
}

void Arena::release_with(const void* root) {
  static_cast<Header*>(const_cast<void*>(root))[-1].owner = new Arena(std::move(*this));
}

void Arena::free(const void* root) {
  if (root != nullptr) {
    // In a variable, since the header is gone once the destructor has run.
    const Arena* owner = static_cast<const Header*>(root)[-1].owner;
    delete owner;
  }
}

ringtail_ctl_counts c_counts(const Counts& counts) {
  return {.recorded = counts.recorded,
          .buffered = counts.buffered,
          .bytes = counts.bytes,
          .lost = counts.lost.total(),
          .lost_full = counts.lost.full,
          .lost_too_large = counts.lost.too_large,
          .lost_overwritten = counts.lost.overwritten,
          .lost_output_failed = counts.lost.output_failed,
          .lost_no_ring = counts.lost.no_ring};
}

}  // namespace ringtail::ctl

void ringtail_ctl_free(const void* result) { ringtail::ctl::Arena::free(result); }
