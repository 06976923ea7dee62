// The methods of Rdd<T> that shuffle rows of any type.
#pragma once

#include "driver/api/rdd_narrow.h"
#include "executor/rdd/sort_kernels.h"

namespace minispark {

enum SortDirection { kAscending, kDescending };

namespace internal {

// A node that merges the sorted runs of `writer`. Before its first use, the writer's stage runs
// alone, and its samples give the bounds.
NodePtr SortedNode(const NodePtr& writer, int kernel, KeyOrder order, int partitions);

template <class T>
class RddWide : public RddNarrow<T> {
 public:
  using RddNarrow<T>::RddNarrow;

  // Orders all rows by `key_of(row)`. Rows with equal keys keep their order and share a partition.
  template <class F>
  Rdd<T> SortBy(F key_of, SortDirection direction = kAscending, std::optional<int> partitions = {},
                Where where = Where::current()) const {
    return Rdd<T>(Sorted(key_of, direction, partitions, "SortBy", where));
  }

 protected:
  template <class F>
  NodePtr Sorted(F key_of, SortDirection direction, std::optional<int> partitions,
                 const char* operation, Where where) const {
    using K = ResultOf<F, T>;
    const NodePtr& input = this->node();
    const SortShape shape{
        .maps = input->partitions,
        .reducers = CheckPartitions(partitions.value_or(DefaultPartitions(*input)), operation),
        .descending = direction == kDescending};
    const NodePtr writer = Derive({.operation = operation,
                                   .where = where,
                                   .partitions = input->partitions,
                                   .kernel = kKernelId<SortWriter<T, F>>,
                                   .payload = Serialize(shape) + PackFunctions(key_of),
                                   .parents = {input}});
    return SortedNode(writer, kKernelId<SortedSource<T, K>>, SortKeys<K>::Order(shape.descending),
                      shape.reducers);
  }
};

}  // namespace internal
}  // namespace minispark
