#include "shm/tracer/seccomp_filter.hpp"

#include <gtest/gtest.h>
#include <linux/seccomp.h>

#include <vector>

namespace ringtail::tracer {
namespace {

using SeccompCode = std::vector<sock_filter>;

sock_filter loading(std::uint32_t offset) { return BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset); }
sock_filter returning(std::uint32_t action) { return BPF_STMT(BPF_RET | BPF_K, action); }

TEST(SeccompFilter, FollowsTheCallsNumber) {
  const SeccompCode code{
      loading(offsetof(seccomp_data, nr)),          BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, 20, 3, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 7, 1, 0), returning(SECCOMP_RET_ALLOW),
      returning(SECCOMP_RET_ERRNO | EPERM),         returning(SECCOMP_RET_TRAP)};
  EXPECT_EQ(worst_verdict(code, {"", 6}), Verdict::allowed);
  EXPECT_EQ(worst_verdict(code, {"", 7}), Verdict::refused);
  EXPECT_EQ(worst_verdict(code, {"", 20}), Verdict::lethal);
}

TEST(SeccompFilter, TakesTheWorstForAnArgumentThatItDoesNotKnow) {
  const SeccompCode code{loading(offsetof(seccomp_data, args) + 16),
                         BPF_STMT(BPF_ALU | BPF_AND | BPF_K, 4),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 4, 1, 0), returning(SECCOMP_RET_LOG),
                         returning(SECCOMP_RET_KILL_THREAD)};
  EXPECT_EQ(worst_verdict(code, {"", 9, 2, 3}), Verdict::allowed);
  EXPECT_EQ(worst_verdict(code, {"", 9, 2, 7}), Verdict::lethal);
  EXPECT_EQ(worst_verdict(code, {"", 9, 1, 3}), Verdict::lethal);
  EXPECT_EQ(worst_verdict(code, {"", 9}), Verdict::lethal);
}

TEST(SeccompFilter, TrustsNothingThatRunsOffItsEndOrReturnsWhatItHasComputed) {
  for (const SeccompCode& code :
       {SeccompCode{BPF_STMT(BPF_JMP | BPF_JA, UINT32_MAX), returning(SECCOMP_RET_ALLOW)},
        SeccompCode{BPF_STMT(BPF_LD | BPF_IMM, SECCOMP_RET_ALLOW), BPF_STMT(BPF_MISC | BPF_TXA, 0),
                    BPF_STMT(BPF_RET | BPF_A, 0)}}) {
    EXPECT_EQ(worst_verdict(code, {"", 1}), Verdict::lethal);
  }
}

}  // namespace
}  // namespace ringtail::tracer
