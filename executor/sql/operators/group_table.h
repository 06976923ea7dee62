#pragma once

#include <optional>

#include "common/columnar/builder.h"
#include "executor/sql/aggregator.h"
#include "executor/sql/evaluator.h"
#include "executor/sql/operators/aggregate.h"
#include "executor/sql/operators/key_index.h"

namespace minispark::sql {

// The groups of one aggregation, with their states. Without keys it always has one.
class GroupTable {
 public:
  // `spec` must outlive it.
  explicit GroupTable(const AggregateSpec& spec);

  void AddRows(const Batch& rows);
  // Each row as a group of its own, in the form of `DrainStates`. The table must be empty, and
  // stays so.
  Batch StatesOfRows(const Batch& rows);
  // What `DrainStates` gave.
  void MergeStates(const Batch& states);

  // Both leave the table empty. The keys come first.
  void DrainStates(int batch_rows, const Emit& emit);
  void DrainResults(int batch_rows, const Emit& emit);

  size_t size() const { return key_types_.empty() ? 1 : index_.size(); }
  int64_t bytes() const;
  // Growing may double a part of the table, and the old part lives on for a moment.
  bool TryCover(Reservation& reservation) const {
    const int64_t wanted = bytes() * 2;
    return wanted <= reservation.bytes() || reservation.TryResize(wanted);
  }

 private:
  struct Call {
    std::unique_ptr<Aggregator> aggregator;
    size_t state_columns = 0;
    // Of a call with a filter, whose arguments are worked out only for the rows that pass.
    std::optional<Predicate> filter;
    std::optional<Evaluator> own_args;
    std::vector<ColumnId> own_columns;
  };

  // Null if there are no keys.
  const uint32_t* GroupsOf(const Batch& keys);
  // `inputs` are what `inputs_` made of the rows.
  void Accumulate(const Batch& rows, const Batch& inputs, const uint32_t* groups);
  void Drain(int batch_rows, bool as_states, const Emit& emit);

  const AggregateSpec& spec_;
  std::vector<Type> key_types_;
  std::vector<Call> calls_;
  // The keys, and then the arguments of the calls without a filter.
  std::optional<Evaluator> inputs_;
  KeyIndex index_;
  BatchBuilder keys_;
  std::vector<uint32_t> groups_;
  std::vector<uint32_t> scratch_;
};

}  // namespace minispark::sql
