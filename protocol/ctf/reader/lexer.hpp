#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/wire/result.hpp"

namespace ringtail::reader {

enum class TokenKind : std::uint8_t { end, word, number, string, symbol };

struct Token {
  TokenKind kind = TokenKind::end;
  /// A string's is without quotes and escapes.
  std::string text;
  /// Negative numbers are in two's complement.
  std::uint64_t number = 0;
};

/// Splits metadata into tokens. The first error is kept and only `end` follows it, so a parser
/// need not check after every token: its loops stop by themselves.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) { advance(); }

  const Token& peek() const { return next_; }
  bool at_end() const { return next_.kind == TokenKind::end; }
  /// Whether the next token is this word or symbol.
  bool at(std::string_view text) const {
    return next_.kind != TokenKind::string && next_.text == text;
  }

  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string expect_word();
  std::uint64_t expect_number();
  /// Words joined by dots.
  std::string expect_path();
  /// A number, a string or a path: whatever may follow `=`.
  Token expect_value();
  /// False, having taken the closing brace, at the end of a block.
  bool continues_block();

  void reject(std::string_view reason, ErrorCode code = ErrorCode::malformed);
  void reject_token(std::string_view expected);
  const std::optional<Error>& error() const { return error_; }
  /// The byte at which the next token, or the one in error, begins.
  std::size_t offset() const { return token_start_; }

 private:
  void advance();
  void skip_blanks();
  void scan_number();
  void scan_string();
  char scan_escape();
  unsigned scan_digits(unsigned base, unsigned most, std::uint64_t& value);

  std::string_view text_;
  std::size_t position_ = 0;
  std::size_t token_start_ = 0;
  Token next_;
  std::optional<Error> error_;
};

}  // namespace ringtail::reader
