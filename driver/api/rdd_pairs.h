// The methods that an Rdd<std::pair<K, V>> has besides those of any RDD.
#pragma once

#include "driver/api/rdd_wide.h"
#include "executor/rdd/combine_kernels.h"

namespace minispark::internal {

template <class T>
class RddPairs : public RddWide<T> {
 public:
  using RddWide<T>::RddWide;
};

template <class K, class V>
class RddPairs<std::pair<K, V>> : public RddWide<std::pair<K, V>> {
  using T = std::pair<K, V>;

 public:
  using RddWide<T>::RddWide;

  // One row for each key. `reduce(a, b)` gives the merged value, or `reduce(a&, b)` merges in
  // place. It must be associative.
  template <class F>
  Rdd<T> ReduceByKey(F reduce, const Partitioner<K>& partitioner = {},
                     Where where = Where::current()) const {
    return Combined<V>(std::identity(), reduce, reduce, partitioner, "ReduceByKey", where);
  }

 private:
  template <class C, class Create, class Merge, class MergeCombiners>
  Rdd<std::pair<K, C>> Combined(Create create, Merge merge, MergeCombiners merge_combiners,
                                const Partitioner<K>& partitioner, const char* operation,
                                Where where) const {
    using Result = Rdd<std::pair<K, C>>;
    const NodePtr& input = this->node();
    const Partitioning partitioning = partitioner.For({input});
    if (partitioning == input->partitioning) {
      return Result(NarrowNode<AggregateKernel<K, V, C, Create, Merge, MergeCombiners>>(
          input, operation, where, true, create, merge, merge_combiners));
    }
    const NodePtr writer =
        KeyedWriterNode(input, partitioning, kKernelId<CombiningWriter<K, V, C, Create, Merge>>,
                        PackFunctions(create, merge), operation, where);
    const NodePtr shuffled = Derive({.where = where,
                                     .partitions = partitioning.partitions,
                                     .kernel = kKernelId<ShuffleSource<std::pair<K, C>>>,
                                     .shuffles = {writer},
                                     .partitioning = partitioning});
    return Result(
        NarrowNode<AggregateKernel<K, C, C, std::identity, MergeCombiners, MergeCombiners>>(
            shuffled, operation, where, true, std::identity(), merge_combiners, merge_combiners));
  }
};

}  // namespace minispark::internal
