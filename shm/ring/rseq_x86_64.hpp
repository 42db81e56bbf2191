#pragma once

// The assembly text around every restartable sequence. The statement that uses it has a label
// `aborted` and clobbers rax. In a thread's rseq area, the CPU is at offset 4 and the descriptor's
// address at offset 8.

/// Describes the sequence to the kernel, and enters it. The register `area` holds the distance from
/// the thread pointer to the rseq area.
#define RINGTAIL_SEQUENCE_ENTER(area) \
  ".pushsection __rseq_cs, \"aw?\"\n" \
  ".balign 32\n"                      \
  "3: .long 0, 0\n"                   \
  ".quad 1f, 2f - 1f, 4f\n"           \
  ".popsection\n"                     \
  "leaq 3b(%%rip), %%rax\n"           \
  "movq %%rax, %%fs:8(" area          \
  ")\n"                               \
  "1:\n"

/// Follows the store that commits. The kernel resumes an interrupted sequence at label 4, which
/// must come after glibc's signature.
#define RINGTAIL_SEQUENCE_END              \
  "2:\n"                                   \
  ".pushsection __rseq_failure, \"ax?\"\n" \
  ".byte 0x0f, 0xb9, 0x3d\n"               \
  ".long 0x53053053\n"                     \
  "4: jmp %l[aborted]\n"                   \
  ".popsection\n"
