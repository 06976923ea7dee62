// Call stacks in words. All of it is safe in a signal handler: nothing allocates or locks.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string_view>

namespace minispark {

// Gives `write` a line for each call, from that at `first_pc` (0 for the innermost) outward, with
// file and line where there is debug information. Recursion is folded, and a deep stack is cut. For
// one thread at a time. It reads the symbols anew and never frees them, so it suits a process that
// is ending.
void DescribeStack(uintptr_t first_pc, absl::FunctionRef<void(std::string_view)> write);

}  // namespace minispark
