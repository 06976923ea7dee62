#pragma once

#include "executor/sql/operators/aggregate.h"

namespace minispark::sql {

// From the rows that `pull` gives to keys and states. It aggregates only as far as that pays.
void AggregatePartially(TaskContext& task, const AggregateSpec& spec,
                        const std::function<void(const Emit&)>& pull, const Emit& emit);

}  // namespace minispark::sql
