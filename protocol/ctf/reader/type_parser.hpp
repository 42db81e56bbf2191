#pragma once

#include <map>
#include <string>
#include <vector>

#include "protocol/ctf/reader/lexer.hpp"
#include "protocol/ctf/reader/type.hpp"

namespace ringtail::reader {

/// Parses types and remembers those that are given names. Errors are left in the lexer.
class TypeParser {
 public:
  explicit TypeParser(Lexer& lexer) : lexer_(lexer), names_(1) {}

  Type parse_type();
  /// Parses a `typealias` or `typedef` with its semicolon, if one is next.
  bool accept_alias();

  /// Names declared between these two calls are forgotten at the second.
  void enter_block() { names_.emplace_back(); }
  void leave_block() { names_.pop_back(); }

 private:
  Type parse_number(Kind kind);
  void apply_attribute(Type& type, const std::string& key, const Token& value);
  Type parse_string();
  Type parse_enum();
  std::vector<EnumLabel> parse_labels(bool is_signed);
  Type parse_compound(Kind kind);
  void parse_members(Type& parent);
  Type parse_declarator(Type type);
  Type parse_alias_use();
  std::uint32_t checked_alignment(std::uint64_t bits);

  Type copy_of(const Type& type);
  Type named(const std::string& name);
  bool begins_a_name(const std::string& words) const;
  void charge(std::size_t types, std::size_t depth);

  Lexer& lexer_;
  std::vector<std::map<std::string, Type>> names_;
  std::size_t depth_ = 0;
  std::size_t type_count_ = 0;
};

bool is_true(std::string_view text);

/// Takes the spellings of CTF: le, be, network and native.
ByteOrder parse_byte_order(Lexer& lexer, const std::string& text);

}  // namespace ringtail::reader
