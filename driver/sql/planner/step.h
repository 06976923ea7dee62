// The physical plan, as EXPLAIN shows it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "executor/sql/operator.h"

namespace minispark::sql {

struct Step {
  std::string name;
  std::string detail;
  // Its OperatorTag's, or negative.
  int index = -1;
  // Its inputs ran in earlier stages.
  bool starts_stage = false;
  std::vector<std::shared_ptr<const Step>> inputs;
};
using StepPtr = std::shared_ptr<const Step>;

// By index.
using StepCosts = std::map<int, OperatorCost>;

// With the time that its inputs did not take. Nothing if it was not measured.
std::optional<OperatorCost> OwnCost(const Step& step, const StepCosts& costs);

// One line for each step, with its inputs below it. The times are summed over all tasks.
std::string PrintSteps(const Step& root, const StepCosts& costs);

}  // namespace minispark::sql
