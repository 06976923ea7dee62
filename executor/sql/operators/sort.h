// Sorts are stable. Each comment gives the payload, after the tag if it is an operator's.
#pragma once

#include "executor/sql/operators/row_operators.h"

namespace minispark::sql {

struct SortSpec {
  std::vector<SortKey> keys;
  // Of the rows.
  std::vector<Type> types;
};

// Sorts each partition alone: a SortSpec.
class SortOperator final : public UnaryOperator {
 public:
  explicit SortOperator(internal::KernelArgs& args);

 private:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

  const SortSpec spec_;
};

// The first rows of that, which must fit in memory: a SortSpec, and their number as an int.
class TopOperator final : public UnaryOperator {
 public:
  explicit TopOperator(internal::KernelArgs& args);

 private:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

  const SortSpec spec_;
  const int rows_;
};

// The map side of a sort of all partitions: a SortSpec, and the numbers of maps and of reducers.
class SortWriter final : public internal::TaskKernel {
 public:
  explicit SortWriter(internal::KernelArgs& args);
  void Run(TaskContext& task, int partition) const override;

 private:
  const BatchSource& input_;
  const SortSpec spec_;
  const int maps_;
  const int reducers_;
};

// Its reduce side: the types, and what `ChooseBounds` gave.
class SortReader final : public Operator {
 public:
  explicit SortReader(internal::KernelArgs& args);

 private:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

  const int stage_;
  const std::vector<Type> types_;
  const std::vector<std::string> bounds_;
};

}  // namespace minispark::sql
