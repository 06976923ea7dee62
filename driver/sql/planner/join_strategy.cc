#include "driver/sql/planner/join_strategy.h"

namespace minispark::sql {

using node::JoinType;

JoinStrategy ChooseJoinStrategy(JoinType type, double left, double right, double threshold) {
  if (right <= threshold && !PreservesRight(type) && (type != JoinType::kInner || right <= left)) {
    return JoinStrategy::kBroadcastRight;
  }
  if (left <= threshold && !PreservesLeft(type)) return JoinStrategy::kBroadcastLeft;
  return JoinStrategy::kSortMerge;
}

bool PreservesLeft(JoinType type) { return type != JoinType::kInner && type != JoinType::kRight; }

bool PreservesRight(JoinType type) { return type == JoinType::kRight || type == JoinType::kFull; }

}  // namespace minispark::sql
