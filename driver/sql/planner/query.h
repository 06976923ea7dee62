#pragma once

#include <functional>
#include <memory>
#include <string>

#include "common/columnar/vector.h"
#include "driver/lineage.h"
#include "driver/sql/plan.h"

namespace minispark {
class Config;
}

namespace minispark::sql {

// One run of an optimized plan. Each stage is planned once those that it needs have run. A task's
// SqlError is thrown as one here. The plan goes to the event log when the query ends or, if it was
// only started, when this is destroyed.
class Query {
 public:
  // `where` is the user's call, for the names of stages.
  Query(std::shared_ptr<internal::Runtime> runtime, const Config& config, PlanPtr plan,
        internal::Where where);
  ~Query();

  // Runs all but the last stage, and gives that as an RDD of batches with the plan's output. Its
  // partitions are in the order of the rows.
  internal::NodePtr Start();
  // Runs it all: the last stage with the caller's action, or to collect its rows.
  void Run(const std::function<void(const internal::NodePtr&)>& run_last_stage);
  std::vector<Batch> Collect();

  // Before any of those, the first plan, for which nothing is run. Afterwards the plan that ran,
  // with each operator's rows and time.
  std::string Explain();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace minispark::sql
