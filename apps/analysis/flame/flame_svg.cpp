#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "apps/analysis/flame/flame.hpp"
#include "apps/analysis/text/escape.hpp"
#include "apps/analysis/text/time_text.hpp"

namespace ringtail::analysis {
namespace {

/// Each box is an <svg> of its own, which cuts its name off at its edge at any width.
constexpr std::string_view kZoomScript = R"(<script><![CDATA[
document.documentElement.setAttribute('width', '100%');
const boxes = [...document.querySelectorAll('.box')].map((element) => ({
  element,
  x: parseFloat(element.getAttribute('x')),
  width: parseFloat(element.getAttribute('width')),
}));
for (const chosen of boxes) {
  chosen.element.addEventListener('click', () => {
    for (const { element, x, width } of boxes) {
      const left = Math.max(0, (x - chosen.x) / chosen.width);
      const right = Math.min(1, (x + width - chosen.x) / chosen.width);
      element.setAttribute('x', `${left * 100}%`);
      element.setAttribute('width', `${Math.max(0, right - left) * 100}%`);
    }
  });
}
]]></script>
)";

std::string xml_text(std::string_view text) {
  // The last two are characters that XML does not have.
  constexpr std::pair<std::string_view, std::string_view> kReplaced[] = {
      {"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\xef\xbf\xbe", "?"}, {"\xef\xbf\xbf", "?"}};
  std::string result = printable_text(text);
  for (const auto& [from, to] : kReplaced) {
    for (std::size_t at = 0; (at = result.find(from, at)) != std::string::npos; at += to.size()) {
      result.replace(at, from.size(), to);
    }
  }
  return result;
}

class FlamePainter {
 public:
  using Node = StackProfile::Node;
  static constexpr std::size_t kRowHeight = 18;

  FlamePainter(TextBuffer& out, const Node& root, ProfiledTime time)
      : out_(out), root_(root), time_(time) {}

  std::size_t rows_of(const Node& node) const {
    std::size_t below = 0;
    for (const auto& [name, child] : node.children) {
      below = std::max(below, is_drawn(child) ? rows_of(child) : 0);
    }
    return below + 1;
  }

  /// `before` is the time to its left.
  void draw(const Node& node, std::uint64_t before, std::size_t y) {
    const std::string name = xml_text(node.name);
    out_ << fmt::format(
        R"(<svg class="box" x="{:.6f}%" y="{}" width="{:.6f}%" height="{}"><title>{}: {}, {:.1f}%</title>)"
        R"(<rect width="100%" height="100%" fill="{}"/><text x="4" y="13">{}</text></svg>)"
        "\n",
        percent(before), y, percent(node.total), kRowHeight, name, duration_text(node.total),
        percent(node.total), colour_of(node), name);
    for (const auto& [child_name, child] : node.children) {
      if (is_drawn(child)) {
        draw(child, before, y + kRowHeight);
      }
      before += child.total;
    }
  }

 private:
  double percent(std::uint64_t time) const {
    return 100.0 * static_cast<double>(time) / static_cast<double>(root_.total);
  }
  bool is_drawn(const Node& node) const { return percent(node.total) >= 0.05; }

  std::string_view colour_of(const Node& node) const {
    constexpr std::array kWarm{"#f6a04d", "#f4875a", "#f8bb57", "#f29470"};
    constexpr std::array kCool{"#7db7ee", "#8ccbea", "#98aef0", "#74c4d4"};
    const bool is_running = time_ == ProfiledTime::running;
    switch (node.kind) {
      case StackProfile::Kind::program:
        return (is_running ? kWarm
                           : kCool)[std::hash<std::string_view>()(node.name) % kWarm.size()];
      case StackProfile::Kind::runtime:
        return is_running ? "#f3e0c6" : "#d8e6f3";
      case StackProfile::Kind::kernel:
        return "#b9dba5";
      default:
        return "#d9d9d9";
    }
  }

  TextBuffer& out_;
  const Node& root_;
  ProfiledTime time_;
};

}  // namespace

void append_flame_svg(TextBuffer& out, const StackProfile& profile, ProfiledTime time,
                      const std::string& title) {
  constexpr std::size_t kHeadingHeight = 56;
  const StackProfile::Node& root = profile.root();
  FlamePainter painter(out, root, time);
  const std::size_t height = kHeadingHeight + painter.rows_of(root) * FlamePainter::kRowHeight;
  out << fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="1200" height="{0}" font-family="sans-serif" font-size="12">
<title>{1}</title>
<style>.box {{ cursor: pointer }} .box rect {{ stroke: white }} .box:hover rect {{ stroke: black }}</style>
<rect width="100%" height="100%" fill="white"/>
<text x="4" y="22" font-size="17">{1}</text>
<text x="4" y="42" fill="#555">{2} in all. A box is as wide as its time, and is under its caller. Click one to zoom, and the top one to go back.</text>
)",
      height, xml_text(title), duration_text(root.total));
  if (root.total > 0) {
    // From the top, so that a few deep stacks do not leave the first screen empty.
    painter.draw(root, 0, kHeadingHeight);
  }
  out << kZoomScript << "</svg>\n";
}

}  // namespace ringtail::analysis
