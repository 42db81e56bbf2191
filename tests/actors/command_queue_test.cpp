#include "actors/session/command_queue.hpp"

#include <gtest/gtest.h>

#include <string>

namespace ringtail::actors {
namespace {

Task<> note_when(Task<> begun, std::string* notes, char name) {
  RINGTAIL_AWAIT(begun);
  *notes += name;
  co_return {};
}

TEST(CommandQueue, LendsATurnOnlyToReadersAndTakesItBackBetweenThem) {
  using Kind = CommandQueue::Kind;
  CommandQueue queue;
  std::string begun;
  const auto add = [&](Kind kind, char name) { note_when(queue.turn(kind), &begun, name); };
  add(Kind::changes, 'A');
  add(Kind::changes, 'B');
  add(Kind::only_reads, 'x');
  add(Kind::only_reads, 'y');
  EXPECT_EQ(begun, "");
  queue.release();
  EXPECT_EQ(begun, "A");
  queue.lend();
  note_when(queue.take_back(), &begun, '+');
  EXPECT_EQ(begun, "Ax");
  queue.release();
  EXPECT_EQ(begun, "Ax+");
  queue.release();
  EXPECT_EQ(begun, "Ax+B");
  queue.release();
  add(Kind::changes, 'C');
  EXPECT_EQ(begun, "Ax+By");
  queue.release();
  EXPECT_EQ(begun, "Ax+ByC");
}

}  // namespace
}  // namespace ringtail::actors
