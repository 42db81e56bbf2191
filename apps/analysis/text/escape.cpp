#include "apps/analysis/text/escape.hpp"

#include <array>

#include "protocol/wire/utf8.hpp"

namespace ringtail::analysis {
namespace {

constexpr std::string_view kReplacementCharacter = "\xef\xbf\xbd";

/// Which bytes need no second look.
using PlainBytes = std::array<bool, 256>;

consteval PlainBytes printable_ascii_except(std::string_view special) {
  PlainBytes plain{};
  for (char character = ' '; character != '\x7f'; ++character) {
    plain[character] = special.find(character) == std::string_view::npos;
  }
  return plain;
}

/// Copies `text`, but lets `other` write each character that is not plain. A byte that is not UTF-8
/// is a character of its own, with no code.
template <class Other>
void append_with(TextBuffer& out, std::string_view text, const PlainBytes& plain, Other other) {
  while (!text.empty()) {
    char* next = out.room(text.size());
    std::size_t count = 0;
    for (; count < text.size() && plain[static_cast<unsigned char>(text[count])]; ++count) {
      next[count] = text[count];
    }
    out.keep(next + count);
    text.remove_prefix(count);
    if (!text.empty()) {
      const Utf8Character character = first_character(text);
      other(text.substr(0, character.length), character);
      text.remove_prefix(character.length);
    }
  }
}

void append_hex_escapes(TextBuffer& out, std::string_view bytes) {
  for (const char character : bytes) {
    const auto byte = static_cast<unsigned char>(character);
    (out << (byte < 16 ? "\\x0" : "\\x")).number(byte, 16);
  }
}

}  // namespace

void append_quoted(TextBuffer& out, std::string_view text, bool for_terminal) {
  static constexpr PlainBytes on_terminal = printable_ascii_except("\"'?\\");
  static constexpr PlainBytes elsewhere = [] {
    PlainBytes plain = on_terminal;
    std::fill(plain.begin() + 0x80, plain.end(), true);
    return plain;
  }();
  const PlainBytes& plain = for_terminal ? on_terminal : elsewhere;
  static constexpr std::string_view named = "\a\b\t\n\v\f\r\x1b\"'?\\";
  static constexpr std::string_view letters = "abtnvfre\"'?\\";
  out << '"';
  append_with(out, text, plain, [&](std::string_view bytes, Utf8Character character) {
    if (const std::size_t index = named.find(bytes[0]); index != std::string_view::npos) {
      out << '\\' << letters[index];
    } else if (character.is_printable()) {
      out << bytes;
    } else {
      append_hex_escapes(out, bytes);
    }
  });
  out << '"';
}

void append_printable(TextBuffer& out, std::string_view text) {
  static constexpr PlainBytes plain = printable_ascii_except("");
  append_with(out, text, plain, [&](std::string_view bytes, Utf8Character character) {
    if (character.is_printable()) {
      out << bytes;
    } else {
      append_hex_escapes(out, bytes);
    }
  });
}

std::string printable_text(std::string_view text) {
  TextBuffer out;
  append_printable(out, text);
  return std::string(out.view());
}

std::string with_invalid_bytes_replaced(std::string_view text) {
  std::string valid;
  for (auto bad = text.begin(); (bad = utf8::find_invalid(text.begin(), text.end())) != text.end();
       text = {bad + 1, text.end()}) {
    valid.append(text.begin(), bad).append(kReplacementCharacter);
  }
  return valid.append(text);
}

void append_json_string(TextBuffer& out, std::string_view text) {
  static constexpr PlainBytes plain = printable_ascii_except("\"\\<");
  out << '"';
  append_with(out, text, plain, [&](std::string_view bytes, Utf8Character character) {
    if (!character.is_valid) {
      out << kReplacementCharacter;
    } else if (character.code == '"' || character.code == '\\') {
      out << '\\' << bytes;
    } else if (character.code == '\n') {
      out << "\\n";
    } else if (character.code == '<' || !character.is_printable()) {
      (out << (character.code < 16 ? "\\u000" : "\\u00")).number(character.code, 16);
    } else {
      out << bytes;
    }
  });
  out << '"';
}

void append_csv_cell(TextBuffer& out, std::string_view text) {
  static constexpr PlainBytes plain = printable_ascii_except("\"");
  // An empty string is quoted to tell it from a missing value. Some spreadsheets split at ';'.
  const bool is_quoted = text.empty() || std::ranges::any_of(text, [](char character) {
                           return character == '"' || character == ',' || character == ';' ||
                                  (character >= '\t' && character <= '\r');
                         });
  out << (is_quoted ? "\"" : "");
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string_view::npos &&
      std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos) {
    out << '\'';
  }
  append_with(out, text, plain, [&](std::string_view bytes, Utf8Character character) {
    if (bytes == "\"") {
      out << "\"\"";
    } else if (character.is_printable() || bytes == "\t" || bytes == "\n" || bytes == "\r") {
      out << bytes;
    } else {
      append_hex_escapes(out, bytes);
    }
  });
  out << (is_quoted ? "\"" : "");
}

}  // namespace ringtail::analysis
