// Lets a scenario act at one of the runtime's own system calls. The linker sends `close`, `mkdir`,
// `rename` and `write` through here, so the product needs no hook.
#pragma once

#include <functional>
#include <set>
#include <string>

namespace minispark::test {

struct CallPattern {
  std::set<std::string> names;
  // Part of the path of the file, or of a rename's source.
  std::string path_part;
  // How many matching calls to let pass.
  int64_t skip = 0;
};

// Runs `action` once, when this thread has made the next such call. Unless it gives 0, the call
// fails with that errno.
void AfterCall(CallPattern pattern, std::function<int(const std::string& path)> action);

}  // namespace minispark::test
