// Batches on their way from one stage to the next. A frame holds serialized batches.
#pragma once

#include <optional>

#include "executor/shuffle/shuffle_reader.h"
#include "executor/sql/key_filter.h"
#include "executor/sql/operator.h"

namespace minispark::sql {

struct ExchangeSpec {
  int partitions = 1;
  // Places of columns. With none, rows are dealt out in turn.
  std::vector<int> keys;
  // The only key is an INT that names the partition, modulo their number. NULL names the first.
  bool by_number = false;
};

// A map task's result, from which the next stages are planned.
struct ExchangeSummary {
  struct Key {
    std::optional<KeyBounds> bounds;
    bool has_null = false;
  };

  void Add(const ExchangeSummary& other);

  int64_t rows = 0;
  // In vectors.
  int64_t bytes = 0;
  std::vector<Key> keys;
  // Of the smallest executor.
  int64_t memory_budget = INT64_MAX;
  int slots = INT32_MAX;
};

// The payload is an ExchangeSpec.
class ExchangeWriter final : public internal::TaskKernel {
 public:
  explicit ExchangeWriter(internal::KernelArgs& args);
  void Run(TaskContext& task, int partition) const override;

 private:
  const BatchSource& input_;
  const ExchangeSpec spec_;
};

// The payload has a ShuffleRange for each partition, whose stage does not count.
class ExchangeReader final : public Operator {
 public:
  explicit ExchangeReader(internal::KernelArgs& args);

 private:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

  const int stage_;
  const std::vector<ShuffleRange> ranges_;
};

// Gives the batches of the frames that were requested.
void ReadBatches(FrameSource& frames, const Emit& consume);

// Calls `consume(partition, rows)` for each partition that the hashes name.
void Deal(const Batch& batch, std::span<const uint64_t> hashes, int partitions, int most_rows,
          const std::function<void(int, const Batch&)>& consume);

}  // namespace minispark::sql
