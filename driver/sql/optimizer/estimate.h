#pragma once

#include <map>
#include <optional>

#include "driver/sql/plan.h"

namespace minispark::sql {

struct ColumnEstimate {
  // Never more than the rows.
  double distinct = 1;
  // What it was in its table, before any filter or join.
  double domain = 1;
  double bytes_per_row = 8;
  // Of a number, date or timestamp, in its stored units.
  std::optional<double> least;
  std::optional<double> most;

  // The domain less the values that conditions on this very column have ruled out.
  double possible = 1;
  // Whether the counts rest on nothing but the number of rows.
  bool is_guess = true;
  bool is_aggregate = false;
  // The tables whose values it holds, each by the id of its first column, with their rows. Columns
  // of one table have no more combinations than that.
  std::vector<std::pair<ColumnId, double>> origins;
};

// What a plan is expected to give.
struct Estimate {
  // In vectors.
  double bytes() const;

  double rows = 0;
  // One for each output.
  std::map<ColumnId, ColumnEstimate> columns;
};

// Remembers what it has worked out, and keeps those plans alive.
class Estimator {
 public:
  const Estimate& Of(const PlanPtr& plan);

 private:
  std::map<PlanPtr, Estimate> known_;
};

}  // namespace minispark::sql
