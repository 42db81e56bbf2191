#include "shm/symbols/function_names.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>

namespace ringtail {
namespace {

/// How much of `rest`, which begins with a bracket, reaches to the one that closes it.
std::size_t bracketed_size(std::string_view rest) {
  int angles = 0;
  int others = 0;
  for (std::size_t at = 0; at < rest.size(); ++at) {
    const char next = rest[at];
    others += next == '(' || next == '[' ? 1 : next == ')' || next == ']' ? -1 : 0;
    // Between other brackets, these may be comparisons.
    angles += others > 0 ? 0 : next == '<' ? 1 : next == '>' ? -1 : 0;
    if (angles <= 0 && others <= 0) {
      return at + 1;
    }
  }
  return rest.size();
}

bool is_name_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

/// How much of `rest` is the name of an operator, which may hold brackets and spaces; else 0.
std::size_t operator_size(std::string_view rest) {
  constexpr std::string_view kWord = "operator";
  if (!rest.starts_with(kWord) || rest.size() == kWord.size() ||
      is_name_character(rest[kWord.size()])) {
    return 0;
  }
  if (rest.substr(kWord.size()).starts_with("()")) {
    return kWord.size() + 2;
  }
  // Any '<' of the operator's own comes first; a later one opens the arguments of a template.
  const std::size_t end = rest.find_first_of(rest[kWord.size()] == ' ' ? "(<" : "( <",
                                             rest.find_first_not_of('<', kWord.size()));
  return std::min(end, rest.size());
}

}  // namespace

std::string demangled(const char* name) {
  // After '@' comes the version of the symbol.
  std::string plain(name,
                    std::string_view(name).substr(0, std::string_view(name).find('@')).size());
  if (!plain.starts_with("_Z")) {
    return plain;
  }
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(plain.c_str(), nullptr, nullptr, nullptr), &std::free);
  return text ? text.get() : plain;
}

std::string short_name(std::string_view function) {
  std::string_view rest = function;
  for (const std::string_view copy : {".cold", ".part.", ".isra.", ".constprop.", ".lto_priv."}) {
    rest = rest.find('(') == std::string_view::npos ? rest.substr(0, rest.find(copy)) : rest;
  }
  std::string name;
  while (!rest.empty()) {
    std::size_t size = 1;
    if (constexpr std::string_view kUnnamed = "(anonymous namespace)::";
        rest.starts_with(kUnnamed)) {
      size = kUnnamed.size();
    } else if (const std::size_t whole = operator_size(rest);
               whole > 0 && (name.empty() || name.back() == ':')) {
      name += rest.substr(0, size = whole);
      size += rest.substr(size).starts_with(" <") ? 1 : 0;
    } else if (rest[0] == '(') {
      size = bracketed_size(rest);
      const std::size_t next = rest.find_first_of(":#(<", size);
      if (name != "decltype" &&
          (next == std::string_view::npos || rest[next] == '(' || rest[next] == '<')) {
        break;
      }
      // What follows is local to this function, or is the number of a lambda.
      size = name == "decltype" ? size : next;
    } else if (rest[0] == '<' || rest[0] == '[') {
      size = bracketed_size(rest);
    } else if (rest.starts_with(" (") && name == "decltype") {
      size = 1;
    } else if (rest[0] == ' ' && std::ranges::count(name, '{') == std::ranges::count(name, '}')) {
      name.clear();  // It was the type of the result.
    } else {
      name += rest[0];
    }
    rest.remove_prefix(size);
  }
  return name.empty() ? std::string(function) : name;
}

}  // namespace ringtail
