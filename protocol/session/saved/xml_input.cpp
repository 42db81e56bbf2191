#include "protocol/session/saved/xml_input.hpp"

#include <cctype>

#include "protocol/rules/nearest.hpp"
#include "protocol/session/checks.hpp"
#include "protocol/wire/utf8.hpp"

namespace ringtail::saved {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

Error malformed(std::string reason) { return {ErrorCode::malformed, std::move(reason)}; }

std::string tag(pugi::xml_node node) {
  return node.type() == pugi::node_document
             ? "the document"
             : "<" + std::string(std::string_view(node.name()).substr(0, 64)) + ">";
}

bool is_utf8(std::string_view text) {
  for (; !text.empty(); text.remove_prefix(first_character(text).length)) {
    if (!first_character(text).is_valid) {
      return false;
    }
  }
  return true;
}

std::optional<std::string> percent_decoded(std::string_view text) {
  std::string bytes;
  for (std::size_t sign = 0; (sign = text.find('%')) != std::string_view::npos;) {
    const std::string_view digits = text.substr(sign + 1, 2);
    unsigned char byte = 0;
    if (digits.size() != 2 ||
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.end()) {
      return std::nullopt;
    }
    bytes.append(text.substr(0, sign)).push_back(static_cast<char>(byte));
    text.remove_prefix(sign + 3);
  }
  return bytes.append(text);
}

bool is_harmless(pugi::xml_attribute attribute) {
  const std::string_view name = attribute.name();
  return name.starts_with("xml") || name.starts_with("xsi:") ||
         (name == "encoding" && std::string_view(attribute.value()) == "percent");
}

/// Whether the node is text, with its references left as typed, and one of them is to character 0.
bool refers_to_zero(pugi::xml_node node) {
  std::string_view text = node.type() == pugi::node_pcdata ? node.value() : "";
  for (std::size_t at = 0; (at = text.find("&#")) != std::string_view::npos;) {
    text.remove_prefix(at + (text.substr(at).starts_with("&#x") ? 3 : 2));
    const std::size_t zeros = text.find_first_not_of('0');
    if (zeros != 0 && zeros != std::string_view::npos && text[zeros] == ';') {
      return true;
    }
  }
  return false;
}

/// pugixml finds processing instructions by name too.
pugi::xml_node element_from(pugi::xml_node node, const char* name) {
  while (node.type() == pugi::node_pi) {
    node = node.next_sibling(name);
  }
  return node;
}

}  // namespace

Document::Document(std::string_view untrusted, std::string origin)
    : bytes_(untrusted), origin_(std::move(origin)) {
  // pugixml would end the value there, and say nothing.
  tree_.load_buffer(untrusted.data(), untrusted.size(), pugi::parse_minimal);
  if (const pugi::xml_node cut = tree_.find_node(refers_to_zero)) {
    note(Rank::syntax, cut.offset_debug(), malformed(tag(cut.parent()) + " holds character 0"));
  }
  const pugi::xml_parse_result parsed =
      tree_.load_buffer(untrusted.data(), untrusted.size(),
                        pugi::parse_default | pugi::parse_doctype | pugi::parse_pi);
  encoding_ = parsed.encoding;
  if (!parsed) {
    std::string reason = parsed.description();
    reason.front() = static_cast<char>(std::tolower(reason.front()));
    note(Rank::syntax, parsed.status == pugi::status_no_document_element ? 0 : parsed.offset,
         malformed("this is not well-formed XML: " + reason));
    tree_.reset();
  }
}

Element Document::top() { return {*this, tree_}; }

Result<> Document::verdict() {
  find_unread(tree_);
  if (!fault_) {
    return {};
  }
  return fail(fault_->error.code, origin_ + ":" + std::to_string(line_at(fault_->offset)) + ": " +
                                      fault_->error.message);
}

void Document::note(Rank rank, std::ptrdiff_t offset, Error error) {
  if (!fault_ || rank < fault_->rank) {
    fault_ = {rank, offset, std::move(error)};
  }
}

/// Goes no deeper than the reading did, however deep the document is.
void Document::find_unread(pugi::xml_node parent) {
  if (skipped_.contains(parent.internal_object())) {
    return;
  }
  for (const pugi::xml_attribute attribute : parent.attributes()) {
    if (!is_harmless(attribute)) {
      note(Rank::unread, parent.offset_debug(),
           malformed(tag(parent) + " takes no attribute " + quote_start(attribute.name())));
    }
  }
  for (const pugi::xml_node child : parent) {
    const std::string_view value = child.value();
    if (fault_ && fault_->rank != Rank::meaning) {
      return;
    }
    if (child.type() == pugi::node_pi) {
      continue;
    }
    if (read_.contains(child.internal_object())) {
      find_unread(child);
    } else if (child.type() == pugi::node_element) {
      const std::set<std::string_view>& known = sought_[parent.name()];
      const std::string name = std::string(child.name()).substr(0, 64);
      note(Rank::unread, child.offset_debug(),
           malformed(known.contains(name) ? tag(parent) + " has a second " + tag(child)
                                          : tag(child) + " does not belong in " + tag(parent) +
                                                nearest_hint(name, {known.begin(), known.end()})));
    } else if (child.type() != pugi::node_doctype) {
      const std::size_t start = std::min(value.find_first_not_of(kSpace), value.size());
      note(Rank::unread, child.offset_debug() + static_cast<std::ptrdiff_t>(start),
           malformed(tag(parent) + " holds elements, not text"));
    } else if (value.find('[') != std::string_view::npos) {
      note(Rank::syntax, child.offset_debug(), malformed("a DOCTYPE may not declare anything"));
    }
  }
}

/// pugixml's offsets count the bytes of the text as UTF-8.
std::size_t Document::line_at(std::ptrdiff_t offset) const {
  const bool big = encoding_ == pugi::encoding_utf16_be || encoding_ == pugi::encoding_utf32_be;
  const std::size_t width =
      encoding_ == pugi::encoding_utf16_le || encoding_ == pugi::encoding_utf16_be   ? 2
      : encoding_ == pugi::encoding_utf32_le || encoding_ == pugi::encoding_utf32_be ? 4
                                                                                     : 1;
  std::size_t line = 1;
  std::uint32_t before = 0;
  for (std::size_t at = 0; offset > 0 && at + width <= bytes_.size(); at += width) {
    std::uint32_t unit = 0;
    for (std::size_t byte = 0; byte < width; ++byte) {
      unit = unit << 8 | static_cast<unsigned char>(bytes_[at + (big ? byte : width - 1 - byte)]);
    }
    line += unit == '\r' || (unit == '\n' && before != '\r') ? 1 : 0;
    before = unit;
    const bool is_surrogate = unit >= 0xd800 && unit <= 0xdfff;
    offset -= unit < 0x80 || encoding_ == pugi::encoding_utf8 ? 1
              : unit < 0x800 || is_surrogate                  ? 2
                                                              : (unit <= 0xffff ? 3 : 4);
  }
  return line;
}

Element Element::operator[](const char* name) const {
  const pugi::xml_node child = element_from(node_.child(name), name);
  if (*this) {
    document_->sought_[node_.name()].insert(name);
    document_->read_.insert(child.internal_object());
  }
  return {*document_, child};
}

Element Element::required(const char* name) const {
  const Element child = (*this)[name];
  if (*this && !child) {
    refuse(tag(node_) + " has no <" + name + ">");
  }
  return child;
}

std::vector<Element> Element::all(const char* name) const {
  std::vector<Element> children;
  for (pugi::xml_node child = (*this)[name].node_; !child.empty();
       child = element_from(child.next_sibling(name), name)) {
    document_->read_.insert(child.internal_object());
    children.emplace_back(*document_, child);
  }
  return children;
}

bool Element::has_instruction(std::string_view name) const {
  return !node_
              .find_child([&](pugi::xml_node child) {
                return child.type() == pugi::node_pi && name == child.name();
              })
              .empty();
}

std::string Element::text() const {
  std::string whole;
  for (const pugi::xml_node part : node_) {
    std::string_view value = part.value();
    if (part.type() == pugi::node_pcdata && part == node_.first_child()) {
      value.remove_prefix(std::min(value.find_first_not_of(kSpace), value.size()));
    }
    if (part.type() == pugi::node_pcdata && part == node_.last_child()) {
      value = value.substr(0, value.find_last_not_of(kSpace) + 1);
    }
    if (part.type() != pugi::node_element && part.type() != pugi::node_pi) {
      document_->read_.insert(part.internal_object());
      whole += value;
    }
  }
  std::optional<std::string> bytes =
      node_.attribute("encoding").empty() ? whole : percent_decoded(whole);
  if (!is_utf8(whole) || !bytes) {
    document_->note(Document::Rank::syntax, node_.offset_debug(),
                    malformed(tag(node_) + (bytes ? " is not UTF-8; save the file as UTF-8"
                                                  : " has a % without two hexadecimal digits")));
  }
  return std::move(bytes).value_or("");
}

void Element::read(bool& into) const {
  if (const auto place = choice({"true", "false", "1", "0"})) {
    into = *place % 2 == 0;
  }
}

std::optional<std::size_t> Element::choice(const std::vector<std::string_view>& words) const {
  if (!*this) {
    return std::nullopt;
  }
  const std::string given = text();
  std::string known;
  for (std::size_t place = 0; place < words.size(); ++place) {
    if (std::ranges::equal(given, words[place], [](unsigned char left, unsigned char right) {
          return std::tolower(left) == std::tolower(right);
        })) {
      return place;
    }
    known.append(place == 0 ? "" : place + 1 == words.size() ? " or " : ", ").append(words[place]);
  }
  refuse_value(known);
  return std::nullopt;
}

void Element::refuse_value(const std::string& expected) const {
  document_->note(Document::Rank::syntax, node_.offset_debug(),
                  malformed(tag(node_) + " is " + quote_start(text()) + ", not " + expected));
}

}  // namespace ringtail::saved
