// The methods of Rdd<T> that shuffle rows of any type. Rows and keys are equal if their fields are.
#pragma once

#include "driver/api/rdd_narrow.h"
#include "executor/rdd/sort_kernels.h"

namespace minispark {

enum SortDirection { kAscending, kDescending };

namespace internal {

// A node that merges the sorted runs of `writer`. Before its first use, the writer's stage runs
// alone, and its samples give the bounds. With a RangePartitionFunction, those are its partitioner.
NodePtr SortedNode(const NodePtr& writer, int kernel, KeyOrder order, int partitions,
                   std::optional<int> partitioner_kernel);

NodePtr ShuffledNode(const NodePtr& writer, int kernel, int partitions, Partitioning partitioning,
                     const char* operation);

// How many partial results each merge of a tree takes.
int TreeFanIn(int partitions, int depth);

template <class T>
class RddWide : public RddNarrow<T> {
 public:
  using RddNarrow<T>::RddNarrow;
  using RddNarrow<T>::node;

  // Orders all rows by `key_of(row)`. Rows with equal keys keep their order and share a partition.
  template <class F>
  Rdd<T> SortBy(F key_of, SortDirection direction = kAscending, std::optional<int> partitions = {},
                Where where = Where::current()) const {
    return Rdd<T>(Sorted(key_of, direction, partitions, "SortBy", where));
  }

  // Exactly this many partitions of about equal size. It always shuffles.
  Rdd<T> Repartition(int partitions, Where where = Where::current()) const {
    const NodePtr writer = NarrowNode<RoundRobinWriter<T>>(
        node(), "Repartition", where, false, Serialize(CheckPartitions(partitions, "Repartition")));
    return Rdd<T>(ShuffledNode(writer, kKernelId<ShuffleSource<T>>, partitions, {}, "Repartition"));
  }

  // Rows of `key_of(row)` and a Group<T>.
  template <class F>
  auto GroupBy(F key_of, const Partitioner<ResultOf<F, T>>& partitioner = {},
               Where where = Where::current()) const {
    using Keyed = std::pair<ResultOf<F, T>, T>;
    const NodePtr keyed =
        this->template EachRow<Keyed, MapStep>(Adapt<WithKey>(key_of), "", where).node();
    return Rdd<Keyed>::template Grouped<T>({keyed}, partitioner, "GroupBy", where);
  }

  Rdd<T> Distinct(const Partitioner<T>& partitioner = {}, Where where = Where::current()) const {
    return KeysOf(AsKeys(node(), where)
                      .template Combined<Nothing>(std::identity(), KeepFirst(), KeepFirst(),
                                                  partitioner, "Distinct", where),
                  where);
  }

  // The rows that are in both, each once.
  template <class U>
  Rdd<T> Intersection(const Rdd<U>& other, const Partitioner<T>& partitioner = {},
                      Where where = Where::current()) const {
    const std::vector<NodePtr> both = {AsKeys(node(), where).node(),
                                       AsKeys(Converted<T>(other), where).node()};
    return Rdd<std::pair<T, Nothing>>::template Grouped<Nothing, Nothing>(both, partitioner,
                                                                          "Intersection", where)
        .template EachRow<T, FlatMapStep>(KeyIfInBoth(), "", where);
  }

  // The rows that are not in `other`, with their repeats.
  template <class U>
  Rdd<T> Subtract(const Rdd<U>& other, const Partitioner<T>& partitioner = {},
                  Where where = Where::current()) const {
    return KeysOf(
        AsKeys(node(), where)
            .Without(AsKeys(Converted<T>(other), where).node(), partitioner, "Subtract", where),
        where);
  }

  // A std::map from each row to the number of times that it occurs.
  auto CountByValue(Where where = Where::current()) const { return Counted("CountByValue", where); }

  // As `Aggregate`, but executors merge the partial results in rounds, so that few reach the
  // driver.
  template <class Zero, class AddRow, class Merge>
  auto TreeAggregate(const Zero& zero, AddRow add_row, Merge merge, int depth = 2,
                     Where where = Where::current()) const {
    using A = BoundType<Zero>;
    const char* operation = "TreeAggregate";
    const int width = TreeFanIn(node()->partitions, depth);
    Rdd<A> parts(this->template Folded<A>(zero, add_row, where));
    while (parts.NumPartitions() > width) {
      const CustomPartitioner by_key((parts.NumPartitions() - 1) / width + 1, ConvertTo<int>());
      parts =
          parts
              .template EachPartition<std::pair<int, A>, void>(KeyByNeighbourhood{width}, "", where)
              .template Combined<A>(std::identity(), merge, merge, by_key, operation, where)
              .template EachRow<A, MapStep>(Second(), "", where);
    }
    return this->template MergeInDriver<A>(parts.node(), std::optional<A>(std::in_place, zero),
                                           merge, operation, where);
  }

 protected:
  template <class>
  friend class RddPairs;

  static auto AsKeys(const NodePtr& rows, Where where) {
    return Rdd<T>(rows).template EachRow<std::pair<T, Nothing>, MapStep>(PairWith<Nothing>(), "",
                                                                         where);
  }
  template <class Keyed>
  static Rdd<T> KeysOf(const Keyed& keyed, Where where) {
    return keyed.template EachRow<T, MapStep>(internal::First(), "", where);
  }

  auto Counted(const char* operation, Where where) const {
    auto counts =
        this->template EachRow<std::pair<T, int64_t>, MapStep>(PairWith<int64_t>{1}, "", where)
            .template Combined<int64_t>(std::identity(), std::plus(), std::plus(), {}, operation,
                                        where)
            .CollectAs(operation, where);
    // The standard order, where it is the engine's too.
    constexpr bool kPlain = !AnyWithin<IsFloat, T>() && !AnyWithin<IsStruct, T>();
    return std::map<Owned<T>, int64_t, std::conditional_t<kPlain, std::less<Owned<T>>, Less>>(
        std::make_move_iterator(counts.begin()), std::make_move_iterator(counts.end()));
  }

  template <class F>
  NodePtr Sorted(F key_of, SortDirection direction, std::optional<int> partitions,
                 const char* operation, Where where,
                 std::optional<int> partitioner_kernel = {}) const {
    using K = ResultOf<F, T>;
    const NodePtr& input = node();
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
                      shape.reducers, partitioner_kernel);
  }
};

}  // namespace internal
}  // namespace minispark
