#include "driver/sql/planner/step.h"

#include <set>

#include "common/units.h"

namespace minispark::sql {
namespace {

int64_t NanosWithInputs(const Step& step, const StepCosts& costs);

int64_t NanosOfInputs(const Step& step, const StepCosts& costs) {
  int64_t nanos = 0;
  for (const StepPtr& input : step.inputs)
    nanos += step.starts_stage ? 0 : NanosWithInputs(*input, costs);
  return nanos;
}

int64_t NanosWithInputs(const Step& step, const StepCosts& costs) {
  const auto cost = costs.find(step.index);
  return cost == costs.end() ? NanosOfInputs(step, costs) : cost->second.nanos;
}

// As Spark draws it. `margin` stands before the lines of its inputs.
void Print(const Step& step, const StepCosts& costs, const std::string& margin,
           std::set<const Step*>& printed, std::string& out) {
  out += step.name + (step.detail.empty() ? "" : " " + step.detail);
  if (const std::optional<OperatorCost> cost = OwnCost(step, costs)) {
    out += "  (" + Plural(cost->rows, "row") + ", " + FormatMicros(cost->nanos / 1000) + ")";
  }
  out += "\n";
  for (const StepPtr& input : step.inputs) {
    const bool is_last = &input == &step.inputs.back();
    out += margin + (is_last ? "+- " : ":- ");
    if (printed.insert(input.get()).second) {
      Print(*input, costs, margin + (is_last ? "   " : ":  "), printed, out);
    } else {
      out += "(as above)\n";
    }
  }
}

}  // namespace

std::optional<OperatorCost> OwnCost(const Step& step, const StepCosts& costs) {
  const auto found = costs.find(step.index);
  if (found == costs.end()) return std::nullopt;
  OperatorCost cost = found->second;
  cost.nanos = std::max<int64_t>(0, cost.nanos - NanosOfInputs(step, costs));
  return cost;
}

std::string PrintSteps(const Step& root, const StepCosts& costs) {
  std::string text;
  std::set<const Step*> printed;
  Print(root, costs, "", printed, text);
  return text;
}

}  // namespace minispark::sql
