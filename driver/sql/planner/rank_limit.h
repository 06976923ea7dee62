#pragma once

#include <optional>

#include "driver/sql/plan.h"

namespace minispark::sql {

struct RankLimit {
  int most_rank = 1;
  bool is_dense = false;
};

// If `condition`, which may be null, passes only the first few ranks of a Window's partitions, and
// none of the Window's results for those depends on later rows.
std::optional<RankLimit> RankLimitOf(const Plan& window, const ExprPtr& condition);

}  // namespace minispark::sql
