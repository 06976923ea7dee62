#pragma once

#include <optional>

#include "executor/sql/evaluator.h"
#include "executor/sql/operators/join.h"

namespace minispark::sql {

// Makes a join's rows out of the pairs with equal keys, however those were found.
class JoinOutput {
 public:
  JoinOutput(const JoinSpec& spec, int batch_rows, const Emit& emit);

  // For each probe batch: `Begin`, its pairs, `End`.
  void Begin(const Batch& probe);
  // The build rows that the next pairs are among. `matched` has a byte for each, and is null unless
  // the join keeps them.
  void SetBuild(const Batch& build, uint8_t* matched);
  // `build_row(i)` gives each of `count` rows.
  template <class BuildRow>
  void AddPairs(uint32_t probe_row, uint32_t count, BuildRow build_row) {
    if (settles_at_once_) {
      probe_matched_[probe_row] |= count > 0;
      return;
    }
    for (uint32_t i = 0; i < count; ++i) {
      probe_rows_[pairs_] = probe_row;
      build_rows_[pairs_] = build_row(i);
      if (++pairs_ < probe_rows_.size()) continue;
      FlushPairs();
      if (spec_.tests_existence() && probe_matched_[probe_row] != 0) return;
    }
  }
  // At most one pair for each probe row, ascending.
  void AddDistinctPairs(Indexes probe_rows, Indexes build_rows);
  void End();

  // After all probe batches.
  void AddUnmatchedBuild(const Batch& build, const uint8_t* matched);

 private:
  void FlushPairs();
  void TakePairs(Indexes probe_rows, Indexes build_rows, bool is_all_of_probe);
  Vector Gather(size_t place, Indexes probe_rows, Indexes build_rows, bool is_all_of_probe) const;
  // The rows of one side whose flag is `wanted`, with NULLs for the other side.
  void EmitAlone(const Batch& side, bool is_probe, const uint8_t* flags, uint8_t wanted);

  const JoinSpec& spec_;
  const Emit& emit_;
  const bool settles_at_once_;
  std::optional<Predicate> condition_;
  std::vector<ColumnId> condition_places_;

  Batch probe_;
  std::vector<uint8_t> probe_matched_;
  Batch build_;
  uint8_t* build_matched_ = nullptr;
  std::vector<uint32_t> probe_rows_;
  std::vector<uint32_t> build_rows_;
  size_t pairs_ = 0;
  std::vector<uint32_t> passed_probe_rows_;
  std::vector<uint32_t> passed_build_rows_;
};

// The key columns of one side.
Batch JoinKeysOf(const Batch& side, const JoinSpec& spec, bool is_probe);
// The rows that may have a partner, since no key that must be equal is NULL. Nothing if all may.
std::optional<std::vector<uint32_t>> RowsWithKeys(const Batch& keys, const JoinSpec& spec);

}  // namespace minispark::sql
