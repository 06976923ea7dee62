// How a shuffle spreads keys over partitions. Wherever a partitioner is asked for, a number means
// that many hash partitions.
#pragma once

#include "driver/lineage.h"
#include "executor/rdd/function.h"
#include "executor/rdd/shuffle_kernels.h"

namespace minispark {
namespace internal {

// A kernel's payload: its functions, in the order in which it reads them.
template <class... F>
std::string PackFunctions(const F&... functions) {
  ByteWriter out;
  (WriteFunction(out, functions), ...);
  return std::string(out.view());
}

}  // namespace internal

struct HashPartitioner {
  explicit HashPartitioner(int count) : partitions(count) {}
  int partitions;
};

// For `PartitionBy`: ranges of keys that hold about equally many of that RDD's rows. To partition
// another RDD alike, pass it the result's `GetPartitioner()`.
struct RangePartitioner {
  explicit RangePartitioner(int count) : partitions(count) {}
  int partitions;
};

// Sends a key to partition `function(key)`, which must be from 0 to `partitions` - 1.
template <class F>
struct CustomPartitioner {
  CustomPartitioner(int count, F partition_of) : partitions(count), function(partition_of) {}

  int partitions;
  F function;
};

template <class K>
class Partitioner {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  // Leaves the choice to the operation.
  Partitioner() = default;
  Partitioner(int partitions) : chosen_{internal::CheckPartitions(partitions, "A shuffle")} {}
  Partitioner(HashPartitioner hash) : Partitioner(hash.partitions) {}
  template <class F>
  Partitioner(const CustomPartitioner<F>& custom) : Partitioner(custom.partitions) {
    function_ = {.kernel = internal::kKernelId<internal::CustomPartitionFunction<K, F>>,
                 .payload = internal::PackFunctions(custom.function)};
  }
  // NOLINTEND(google-explicit-constructor)
  explicit Partitioner(internal::Partitioning chosen) : chosen_(std::move(chosen)) {}

  // With no choice made, that of the input that has the most partitions and a known partitioning,
  // which saves its shuffle. Failing that, the hash.
  internal::Partitioning For(const std::vector<internal::NodePtr>& inputs) const {
    if (function_) {
      return {chosen_.partitions,
              std::make_shared<internal::Node>(inputs.front()->runtime, *function_)};
    }
    return chosen_.known() ? chosen_ : internal::DefaultPartitioning(inputs);
  }

 private:
  internal::Partitioning chosen_;
  std::optional<internal::NodeSpec> function_;
};

}  // namespace minispark
