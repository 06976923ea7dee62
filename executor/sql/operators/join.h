// A join streams its probe side past its build side. The payload of each operator is a JoinSpec,
// and the probe side is its first parent. With no keys, either is a nested-loop join.
#pragma once

#include "executor/sql/operators/row_operators.h"

namespace minispark::sql {

struct JoinSpec {
  // What becomes of a probe row.
  enum class Kind : uint8_t { kInner, kOuter, kSingle, kSemi, kAnti, kMark };

  struct Key {
    // Places in each side.
    int probe = 0;
    int build = 0;
    bool matches_null = false;
  };

  // Whether one partner settles a probe row.
  bool tests_existence() const { return kind >= Kind::kSemi; }

  Kind kind = Kind::kInner;
  // Build rows without a partner come out too. Not for a broadcast.
  bool keeps_build = false;
  std::vector<Key> keys;
  std::vector<Type> probe_types;
  std::vector<Type> build_types;
  // Both are by places among the probe side's columns, the build side's, and the mark. The
  // condition may be null.
  ExprPtr condition;
  std::vector<int> output;
};

// The build side is a whole shuffle, of which each executor makes one table.
class BroadcastJoinOperator final : public UnaryOperator {
 public:
  explicit BroadcastJoinOperator(internal::KernelArgs& args);
  ~BroadcastJoinOperator() override;

 private:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

  const int shuffle_;
  const JoinSpec spec_;
};

// The build side is the same partition of the second parent. Both sides are sorted, and may be of
// any size.
class SortMergeJoinOperator : public UnaryOperator {
 public:
  explicit SortMergeJoinOperator(internal::KernelArgs& args);

 protected:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

  const BatchSource& build() const { return build_; }
  const JoinSpec& spec() const { return spec_; }

 private:
  const BatchSource& build_;
  const JoinSpec spec_;
};

// Each task makes a table of its partition. Only one that does not fit is sorted and merged.
class ShuffledHashJoinOperator final : public SortMergeJoinOperator {
 public:
  using SortMergeJoinOperator::SortMergeJoinOperator;

 private:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;
};

// About what a table of such a build side takes.
inline int64_t JoinTableBytes(int64_t rows, int64_t bytes) { return bytes + 32 * rows; }

}  // namespace minispark::sql
