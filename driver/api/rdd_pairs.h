// The methods that an Rdd<std::pair<K, V>> has besides those of any RDD. An input that is already
// partitioned as an operation needs is not shuffled again.
#pragma once

#include "driver/api/rdd_wide.h"
#include "executor/rdd/combine_kernels.h"
#include "executor/rdd/group_kernels.h"
#include "executor/rdd/join_kernel.h"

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
  using RddWide<T>::node;

  // Nothing unless it is known where each key is.
  std::optional<Partitioner<K>> GetPartitioner() const {
    if (!node()->partitioning.known()) return std::nullopt;
    return Partitioner<K>(node()->partitioning);
  }

  Rdd<K> Keys(Where where = Where::current()) const {
    return this->template EachRow<K, MapStep>(internal::First(), "Keys", where);
  }
  Rdd<V> Values(Where where = Where::current()) const {
    return this->template EachRow<V, MapStep>(Second(), "Values", where);
  }

  // As `Map` and `FlatMap` on the values alone, so the partitioning is kept.
  template <class F>
  auto MapValues(F function, Where where = Where::current()) const {
    return this->template EachRow<std::pair<K, ResultOf<F, V>>, MapStep>(Adapt<OnValue>(function),
                                                                         "MapValues", where, true);
  }
  template <class F>
  auto FlatMapValues(F function, Where where = Where::current()) const {
    using U = typename RangeElement<ResultOf<F, V>>::type;
    return this->template EachRow<std::pair<K, U>, FlatMapValuesStep>(function, "FlatMapValues",
                                                                      where, true);
  }

  Rdd<T> PartitionBy(const Partitioner<K>& partitioner, Where where = Where::current()) const {
    return Rdd<T>(Partitioned<V>(node(), partitioner.For({node()}), "PartitionBy", where, true));
  }
  Rdd<T> PartitionBy(RangePartitioner ranges, Where where = Where::current()) const {
    return SortedByKey(kAscending, ranges.partitions, "PartitionBy", where);
  }

  // The result is partitioned by ranges of keys.
  Rdd<T> SortByKey(SortDirection direction = kAscending, std::optional<int> partitions = {},
                   Where where = Where::current()) const {
    return SortedByKey(direction, partitions, "SortByKey", where);
  }

  Rdd<T> RepartitionAndSortWithinPartitions(const Partitioner<K>& partitioner,
                                            SortDirection direction = kAscending,
                                            Where where = Where::current()) const {
    const char* operation = "RepartitionAndSortWithinPartitions";
    return Rdd<T>(NarrowNode<LocalSortKernel<T, internal::First>>(
        Partitioned<V>(node(), partitioner.For({node()}), operation, where), operation, where, true,
        Serialize(direction == kDescending)));
  }

  // These four give one row for each key, and combine before the shuffle. Their functions are as
  // those of `Reduce`, and see a key's values in the order of the input.
  template <class F>
  Rdd<T> ReduceByKey(F merge, const Partitioner<K>& partitioner = {},
                     Where where = Where::current()) const {
    return Combined<V>(std::identity(), merge, merge, partitioner, "ReduceByKey", where);
  }
  // `zero` may be used any number of times for a key, so it must be neutral.
  template <class F>
  Rdd<T> FoldByKey(const std::type_identity_t<V>& zero, F merge,
                   const Partitioner<K>& partitioner = {}, Where where = Where::current()) const {
    return Combined<V>(Bind(Adapt<FromZero>(merge), zero), merge, merge, partitioner, "FoldByKey",
                       where);
  }
  template <class Zero, class AddValue, class Merge>
  auto AggregateByKey(const Zero& zero, AddValue add_value, Merge merge,
                      const Partitioner<K>& partitioner = {},
                      Where where = Where::current()) const {
    return Combined<BoundType<Zero>>(Bind(Adapt<FromZero>(add_value), zero), add_value, merge,
                                     partitioner, "AggregateByKey", where);
  }
  template <class Create, class AddValue, class Merge>
  auto CombineByKey(Create create, AddValue add_value, Merge merge,
                    const Partitioner<K>& partitioner = {}, Where where = Where::current()) const {
    return Combined<ResultOf<Create, V>>(create, add_value, merge, partitioner, "CombineByKey",
                                         where);
  }

  // Rows of a key and a Group<V>.
  auto GroupByKey(const Partitioner<K>& partitioner = {}, Where where = Where::current()) const {
    return Grouped<V>({node()}, partitioner, "GroupByKey", where);
  }

  // Rows of a key and a pair of groups, of which one may be empty.
  template <class Key, class W>
  auto CoGroup(const Rdd<std::pair<Key, W>>& other, const Partitioner<K>& partitioner = {},
               Where where = Where::current()) const {
    return Grouped<V, W>({node(), WithOurKeys(other)}, partitioner, "CoGroup", where);
  }
  // Of three or more, as `a.CoGroup(std::tuple(b, c))`: rows of a key and a tuple of groups.
  template <class... Key, class... W>
  auto CoGroup(const std::tuple<Rdd<std::pair<Key, W>>...>& others,
               const Partitioner<K>& partitioner = {}, Where where = Where::current()) const {
    return std::apply(
        [&](const auto&... other) {
          return Grouped<V, W...>({node(), WithOurKeys(other)...}, partitioner, "CoGroup", where);
        },
        others);
  }

  // Rows of a key and a pair of values. A side that may be missing is a std::optional. It is
  // fastest with the smaller RDD as the argument.
  template <class Key, class W>
  auto Join(const Rdd<std::pair<Key, W>>& other, const Partitioner<K>& partitioner = {},
            Where where = Where::current()) const {
    return Joined<W, false, false>(WithOurKeys(other), partitioner, "Join", where);
  }
  template <class Key, class W>
  auto LeftOuterJoin(const Rdd<std::pair<Key, W>>& other, const Partitioner<K>& partitioner = {},
                     Where where = Where::current()) const {
    return Joined<W, true, false>(WithOurKeys(other), partitioner, "LeftOuterJoin", where);
  }
  template <class Key, class W>
  auto RightOuterJoin(const Rdd<std::pair<Key, W>>& other, const Partitioner<K>& partitioner = {},
                      Where where = Where::current()) const {
    return Joined<W, false, true>(WithOurKeys(other), partitioner, "RightOuterJoin", where);
  }
  template <class Key, class W>
  auto FullOuterJoin(const Rdd<std::pair<Key, W>>& other, const Partitioner<K>& partitioner = {},
                     Where where = Where::current()) const {
    return Joined<W, true, true>(WithOurKeys(other), partitioner, "FullOuterJoin", where);
  }

  // The rows whose key is not in `other`.
  template <class Key, class W>
  Rdd<T> SubtractByKey(const Rdd<std::pair<Key, W>>& other, const Partitioner<K>& partitioner = {},
                       Where where = Where::current()) const {
    const auto keys =
        Rdd<std::pair<K, W>>(WithOurKeys(other))
            .template EachRow<std::pair<K, Nothing>, MapStep>(DropValue(), "", where, true);
    return Without(keys.node(), partitioner, "SubtractByKey", where);
  }

  // A std::map from each key to the number of its rows.
  auto CountByKey(Where where = Where::current()) const {
    return this->template EachRow<K, MapStep>(internal::First(), "", where)
        .Counted("CountByKey", where);
  }

  // The values of one key. If the RDD has a partitioner, only that key's partition is computed.
  auto Lookup(const K& key, Where where = Where::current()) const {
    const Partitioning& known = node()->partitioning;
    NodePtr rows = node();
    // Only executors run a partitioner's function.
    if (known.function != nullptr) {
      rows = Derive({.operation = "",
                     .where = where,
                     .partitions = known.partitions,
                     .kernel = kKernelId<PartitionOfKeyKernel<K, V>>,
                     .payload = Serialize(key),
                     .parents = {node(), known.function}});
    }
    const auto matches =
        Rdd<T>(rows).template EachRow<T, FilterStep>(Bind(KeyEquals(), key), "", where);
    const NodePtr values = matches.template EachRow<V, MapStep>(Second(), "", where).node();
    ActionRun action(*values, "Lookup", where);
    const int kernel = kKernelId<CollectKernel<V>>;
    if (known.known() && known.function == nullptr) {
      ByteWriter scratch;
      const int partition = PartitionOf(HashKey(key, scratch), known.partitions);
      return DecodeRows<Owned<V>>(action.Run(values, kernel, Serialize(kAllRows), {partition}));
    }
    return DecodeRows<Owned<V>>(action.RunAll(values, kernel, Serialize(kAllRows)));
  }

 private:
  template <class>
  friend class RddWide;

  template <class Key, class W>
  static NodePtr WithOurKeys(const Rdd<std::pair<Key, W>>& other) {
    return Converted<std::pair<K, W>>(other);
  }

  // The reader goes by the operation's name only if it is the operation's last node.
  template <class W>
  static NodePtr Partitioned(const NodePtr& input, const Partitioning& partitioning,
                             const char* operation, Where where, bool named = false) {
    if (input->partitioning == partitioning) return input;
    const NodePtr writer = KeyedWriterNode(input, partitioning, kKernelId<KeyedShuffleWriter<K, W>>,
                                           "", operation, where);
    return ShuffledNode(writer, kKernelId<ShuffleSource<std::pair<K, W>>>, partitioning.partitions,
                        partitioning, named ? operation : "");
  }

  // A node on inputs with values of types W, once all are partitioned alike.
  template <class Kernel, class... W>
  static auto OnAligned(const std::vector<NodePtr>& inputs, const Partitioner<K>& partitioner,
                        const char* operation, Where where) {
    const Partitioning partitioning = partitioner.For(inputs);
    auto input = inputs.begin();
    return Rdd<typename Kernel::Row>(
        Derive({.operation = operation,
                .where = where,
                .partitions = partitioning.partitions,
                .kernel = kKernelId<Kernel>,
                .parents = {Partitioned<W>(*input++, partitioning, operation, where)...},
                .partitioning = partitioning}));
  }

  template <class... W>
  static auto Grouped(const std::vector<NodePtr>& inputs, const Partitioner<K>& partitioner,
                      const char* operation, Where where) {
    return OnAligned<GroupKernel<K, W...>, W...>(inputs, partitioner, operation, where);
  }

  template <class W, bool kAllLeft, bool kAllRight>
  auto Joined(const NodePtr& other, const Partitioner<K>& partitioner, const char* operation,
              Where where) const {
    return OnAligned<JoinKernel<K, V, W, kAllLeft, kAllRight>, V, W>({node(), other}, partitioner,
                                                                     operation, where);
  }

  // `keys` has rows of a key and Nothing.
  Rdd<T> Without(const NodePtr& keys, const Partitioner<K>& partitioner, const char* operation,
                 Where where) const {
    return Grouped<V, Nothing>({node(), keys}, partitioner, operation, where)
        .template EachRow<T, FlatMapValuesStep>(FirstUnlessSecond(), "", where, true);
  }

  Rdd<T> SortedByKey(SortDirection direction, std::optional<int> partitions, const char* operation,
                     Where where) const {
    return Rdd<T>(this->Sorted(internal::First(), direction, partitions, operation, where,
                               kKernelId<RangePartitionFunction<K>>));
  }

  template <class C, class Create, class AddValue, class Merge>
  Rdd<std::pair<K, C>> Combined(Create create, AddValue add_value, Merge merge,
                                const Partitioner<K>& partitioner, const char* operation,
                                Where where) const {
    using Result = Rdd<std::pair<K, C>>;
    const Partitioning partitioning = partitioner.For({node()});
    if (partitioning == node()->partitioning) {
      return Result(NarrowNode<AggregateKernel<K, V, C, Create, AddValue, Merge>>(
          node(), operation, where, true, PackFunctions(create, add_value, merge)));
    }
    const NodePtr writer =
        KeyedWriterNode(node(), partitioning, kKernelId<CombiningWriter<K, V, C, Create, AddValue>>,
                        PackFunctions(create, add_value), operation, where);
    const NodePtr shuffled = ShuffledNode(writer, kKernelId<ShuffleSource<std::pair<K, C>>>,
                                          partitioning.partitions, partitioning, "");
    return Result(NarrowNode<AggregateKernel<K, C, C, std::identity, Merge, Merge>>(
        shuffled, operation, where, true, PackFunctions(std::identity(), merge, merge)));
  }
};

}  // namespace minispark::internal
