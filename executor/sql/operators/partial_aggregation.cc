#include "executor/sql/operators/partial_aggregation.h"

#include <map>

#include "executor/sql/operators/group_table.h"

namespace minispark::sql {
namespace {

// Decides when a table is better passed on than grown, and when rows are better passed by it.
class Policy {
 public:
  bool IsFlushDue(int batch_rows, size_t groups) {
    const size_t new_groups = groups - std::exchange(groups_, groups);
    rows_ += batch_rows;
    if (groups < kCachedGroups) return false;
    // Where equal keys come together, new ones keep coming at the same rate, and old ones never do.
    const bool is_clustered =
        rows_ >= 2 * groups && 4 * new_groups * rows_ >= 3 * groups * batch_rows;
    return is_clustered || is_futile_ || groups >= kMostGroups;
  }

  void OnFlush() { is_futile_ = 5 * std::exchange(rows_, 0) < 6 * std::exchange(groups_, 0); }

  // Some batches still go to the table, which so notices when keys begin to repeat.
  bool PassesNextBatch() {
    // So few repeats among so many random keys mean more than `kMostGroups` of them.
    const bool all_differ = rows_ >= 3 * kCachedGroups && 200 * groups_ >= 199 * rows_;
    return (is_futile_ || all_differ) && ++turn_ % kTurns != 0;
  }

 private:
  static constexpr size_t kCachedGroups = 16 << 10;
  static constexpr size_t kMostGroups = 2 << 20;
  static constexpr size_t kTurns = 16;

  size_t rows_ = 0;
  size_t groups_ = 0;
  size_t turn_ = 0;
  bool is_futile_ = false;
};

struct Lane {
  Lane(TaskContext& task, const AggregateSpec& spec) : table(spec), reservation(task.memory) {}

  GroupTable table;
  Reservation reservation;
  Policy policy;
};

// Whether the states of a group may come out in another order than its rows came in.
bool MayReorder(const AggregateSpec& spec) {
  return !spec.keys.empty() && std::ranges::all_of(spec.calls, [](const AggregateCall& call) {
    const std::string& name = call.function;
    return name == "count" || name == "min" || name == "max" || name.ends_with("sum") ||
           name.ends_with("avg");
  });
}

// Each grouping set, and each of several DISTINCT calls, has other keys constant. Their keys repeat
// at very different rates, so each gets a table of its own.
uint64_t ConstantKeys(const AggregateSpec& spec, const Batch& batch) {
  uint64_t mask = 0;
  for (const ExprPtr& key : spec.keys)
    mask = mask << 1 | (key->kind == Expr::Kind::kColumn && batch.columns[key->id].is_constant());
  return mask;
}

}  // namespace

void AggregatePartially(TaskContext& task, const AggregateSpec& spec,
                        const std::function<void(const Emit&)>& pull, const Emit& emit) {
  constexpr size_t kMostLanes = 32;
  const bool may_reorder = MayReorder(spec);
  std::map<uint64_t, Lane> lanes;
  lanes.try_emplace(0, task, spec);
  std::optional<GroupTable> passage;
  pull([&](const Batch& batch) {
    uint64_t mask = may_reorder ? ConstantKeys(spec, batch) : 0;
    if (lanes.size() == kMostLanes && !lanes.contains(mask)) mask = 0;
    auto& [table, reservation, policy] = lanes.try_emplace(mask, task, spec).first->second;
    if (may_reorder && policy.PassesNextBatch()) {
      if (!passage) passage.emplace(spec);
      return emit(passage->StatesOfRows(batch));
    }
    table.AddRows(batch);
    if (!policy.IsFlushDue(batch.rows, table.size()) && table.TryCover(reservation)) return;
    policy.OnFlush();
    table.DrainStates(BatchRows(task), emit);
    reservation.Resize(0);
  });
  for (auto& [mask, lane] : lanes) lane.table.DrainStates(BatchRows(task), emit);
}

}  // namespace minispark::sql
