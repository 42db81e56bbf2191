#include "apps/analysis/ui/questions.hpp"

#include <charconv>
#include <sstream>

#include "apps/analysis/ui/answers/answers.hpp"

namespace ringtail::analysis::ui {
namespace {

/// Reads parameters, and remembers the first that is wrong.
class Question {
 public:
  Question(const Index& index, const Parameters& untrusted)
      : index_(index), untrusted_(untrusted) {}

  Result<> check() const { return fault_; }

  std::optional<std::string> text(const std::string& key) const {
    const auto found = untrusted_.find(key);
    return found != untrusted_.end() ? std::optional(found->second) : std::nullopt;
  }

  std::optional<std::int64_t> number(const std::string& key, std::int64_t least,
                                     std::int64_t most) {
    const std::optional<std::string> given = text(key);
    return given ? std::optional(number_in(key, *given, least, most)) : std::nullopt;
  }

  /// The place of its value among `choices`, or 0 if it is missing.
  std::size_t choice(const std::string& key, std::span<const std::string_view> choices) {
    return place_in(key, text(key).value_or(std::string(choices[0])), choices);
  }

  View view() {
    const Time begin = number("begin", -kFarthest, kFarthest).value_or(-kFarthest);
    return {begin, number("end", begin, kFarthest).value_or(kFarthest),
            static_cast<std::uint32_t>(number("width", 1, 16'384).value_or(1))};
  }

  std::vector<bool> lanes() {
    std::vector<bool> shown(index_.lanes.all.size());
    for (const std::string& lane : list("lanes", ',')) {
      if (const std::int64_t place = number_in("lanes", lane, 0, last_lane()); check()) {
        shown[static_cast<std::size_t>(place)] = true;
      }
    }
    return shown;
  }

  Search search() {
    const View time = view();
    Search search{.begin = time.begin,
                  .end = time.end,
                  .lane = number("lane", 0, last_lane()),
                  .row = number("row", kSchedulerRow, INT32_MAX),
                  .owner = number("owner", 0, last_lane()),
                  .flow = number("flow", 0, INT64_MAX),
                  .name = text("name"),
                  .words = list("words", '\n'),
                  .filter = text("filter").value_or("")};
    for (const std::string& kind : list("kinds", ',')) {
      search.kinds |= bit_of(static_cast<RowKind>(place_in("kinds", kind, kRowKindNames)));
    }
    return search;
  }

  Listing listing() {
    static constexpr std::string_view kOrders[] = {"time", "duration", "name", "thread"};
    return {{static_cast<Order::By>(choice("sort", kOrders)), number("descending", 0, 1) == 1},
            static_cast<std::size_t>(number("offset", 0, 1'000'000).value_or(0)),
            static_cast<std::size_t>(number("limit", 0, 1000).value_or(0)),
            number("hits", 0, 1) == 1};
  }

  std::optional<RowPlace> span() {
    const std::optional<std::int64_t> id = number("span", 0, INT64_MAX);
    const auto place = id ? row_with_id(index_.store, static_cast<Code>(*id)) : std::nullopt;
    if (id && (!place || !is_span(index_.shape_of(*place->part).kind))) {
      refuse("span");
    }
    return place;
  }

 private:
  static constexpr Time kFarthest = Index::kFarthest;

  std::int64_t last_lane() const { return std::ssize(index_.lanes.all) - 1; }

  void refuse(const std::string& key) {
    if (fault_) {
      fault_ = fail(ErrorCode::invalid_argument, "the parameter " + quote(key) + " is wrong");
    }
  }

  std::vector<std::string> list(const std::string& key, char separator) const {
    std::vector<std::string> items;
    std::istringstream all(text(key).value_or(""));
    for (std::string item; std::getline(all, item, separator);) {
      items.push_back(item);
    }
    return items;
  }

  std::int64_t number_in(const std::string& key, const std::string& digits, std::int64_t least,
                         std::int64_t most) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size() || value < least ||
        value > most) {
      refuse(key);
      return least;
    }
    return value;
  }

  std::size_t place_in(const std::string& key, const std::string& word,
                       std::span<const std::string_view> choices) {
    const auto found = std::ranges::find(choices, word);
    if (found == choices.end()) {
      refuse(key);
      return 0;
    }
    return static_cast<std::size_t>(found - choices.begin());
  }

  const Index& index_;
  const Parameters& untrusted_;
  Result<> fault_;
};

}  // namespace

Result<std::string> answer(const Index& index, std::string_view question,
                           const Parameters& untrusted) {
  static constexpr std::string_view kFlames[] = {"spans", "running", "blocked"};
  Question asked(index, untrusted);
  const View view = asked.view();
  const std::vector<bool> lanes = asked.lanes();
  const Search search = asked.search();
  const Listing listing = asked.listing();
  const std::optional<RowPlace> span = asked.span();
  const auto flame = static_cast<FlameOf>(asked.choice("of", kFlames));
  RINGTAIL_TRY(asked.check());

  TextBuffer text;
  JsonWriter json(text);
  if (question == "picture") {
    write_picture(json, index, view, lanes);
  } else if (question == "rows") {
    RINGTAIL_LET(matcher, Matcher::create(index, search));
    write_rows(json, index, matcher, listing);
  } else if (question == "chart") {
    write_chart(json, index, search, asked.text("field").value_or(""), view);
  } else if (question == "flame") {
    write_flame(json, index, flame, view, span);
  } else if (question == "why" && span) {
    write_why(json, index, *span);
  } else {
    return fail(ErrorCode::not_found, "there is no such page");
  }
  return std::string(text.view());
}

}  // namespace ringtail::analysis::ui
