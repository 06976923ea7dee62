#include "common/rpc/chaos.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <vector>

#include "common/host.h"
#include "common/logging.h"

namespace minispark::rpc {

Chaos::Chaos() {
  const std::vector<std::string> parts =
      absl::StrSplit(GetEnv("MINISPARK_RPC_CHAOS").value_or(""), ':');
  if (parts.size() == 2 && absl::SimpleAtoi(parts[1], &target_)) fault_ = parts[0];
}

Fate Chaos::FateOfNext(const std::string& method) {
  if (fault_.empty() || ++counts_[method] != target_) return {};
  LogWarning("Chaos: %s of %s", fault_, method);
  if (fault_ == "repeat") return {.deliveries = 2};
  return {.deliveries = fault_ == "lose-reply" ? 1 : 0, .breaks = true};
}

}  // namespace minispark::rpc
