// What the event log keeps of a query.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "driver/lineage.h"
#include "driver/sql/planner/step.h"

namespace minispark::sql {

// While it lives, the queries that its thread makes are recorded with this text, such as their SQL.
class QueryLabel {
 public:
  explicit QueryLabel(const std::string& text);
  QueryLabel(const QueryLabel&) = delete;
  QueryLabel& operator=(const QueryLabel&) = delete;
  ~QueryLabel();

  // Empty outside any.
  static std::string Current();

 private:
  std::string outer_;
};

struct PlanRecord {
  std::string label;
  internal::Where where;
  std::chrono::steady_clock::time_point start;
  std::vector<int> jobs;
  std::string error;
  // The last steps of its subqueries, and then its own.
  std::vector<StepPtr> roots;
  StepCosts costs;
};

// Does not wait for the log.
void Record(const PlanRecord& record, internal::Runtime& runtime);

}  // namespace minispark::sql
