#include "actors/session_turns.hpp"

#include <gtest/gtest.h>

#include <map>
#include <string>

namespace ringtail::actors {
namespace {

TEST(SessionTurns, AreLentOnlyToGlancesAndTakenBackBetweenThem) {
  using Kind = SessionTurns::Kind;
  SessionTurns turns;
  std::string begun;
  std::map<char, SessionTurns::Next> end;
  const auto add = [&](Kind kind, char name) {
    turns.enqueue(kind, [&, name](const SessionTurns::Next& next) {
      begun += name;
      end[name] = next;
    });
  };
  add(Kind::alone, 'A');
  add(Kind::alone, 'B');
  add(Kind::glance, 'x');
  add(Kind::glance, 'y');
  EXPECT_EQ(begun, "");
  turns.release();
  EXPECT_EQ(begun, "A");
  turns.lend();
  turns.take_back([&] { begun += '+'; });
  EXPECT_EQ(begun, "Ax");
  end['x']();
  EXPECT_EQ(begun, "Ax+");
  end['A']();
  EXPECT_EQ(begun, "Ax+B");
  end['B']();
  add(Kind::alone, 'C');
  EXPECT_EQ(begun, "Ax+By");
  end['y']();
  EXPECT_EQ(begun, "Ax+ByC");
}

}  // namespace
}  // namespace ringtail::actors
