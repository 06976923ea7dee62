// What looks wrong in an application, in words. Only what costs noticeable time or space counts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "deploy/inspect/app_history.h"

namespace minispark::inspect {

struct Finding {
  // "skew", "straggler", "spill", "too_few_partitions", "too_many_partitions", "recomputed" or
  // "retries".
  std::string kind;
  std::string text;
  std::string remedy;
  // The partition that shows it best.
  std::optional<int> task;
  int stage = 0;
  // Only from `FoldRepeats`: the later stages that have it too.
  std::vector<int64_t> also_in;
};

// By stage.
std::vector<Finding> FindProblems(const AppHistory& app);

// Keeps only the first finding of a kind among stages of one name, such as the rounds of a loop.
std::vector<Finding> FoldRepeats(const AppHistory& app, const std::vector<Finding>& findings);

}  // namespace minispark::inspect
