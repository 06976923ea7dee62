// The methods of Rdd<T> that run a job. Each blocks until it is done. Rows come to the driver as
// Owned<T>: with std::string for std::string_view, and std::vector for Group.
#pragma once

#include <limits>
#include <map>

#include "driver/api/local_iterator.h"
#include "driver/api/rdd_base.h"
#include "driver/api/row_functions.h"
#include "driver/api/sampling.h"
#include "driver/api/save.h"
#include "executor/rdd/fold_kernels.h"
#include "executor/rdd/position_kernels.h"

namespace minispark::internal {

[[noreturn]] void ThrowEmptyRdd(const char* operation);

// Throws if the count is negative.
uint64_t CheckCount(int64_t count, const char* operation);

template <class T>
class RddActions : public RddBase<T> {
 public:
  using RddBase<T>::RddBase;
  using RddBase<T>::node;

  // All rows, in order.
  auto Collect(Where where = Where::current()) const { return CollectAs("Collect", where); }

  int64_t Count(Where where = Where::current()) const {
    ActionRun action(*node(), "Count", where);
    return CountRows(action, node(), kKernelId<CountKernel<T>>).back();
  }

  // The first rows. It computes only as many partitions as that takes, and stops within them.
  auto Take(int64_t count, Where where = Where::current()) const {
    return TakeAs(CheckCount(count, "Take"), "Take", where);
  }

  auto First(Where where = Where::current()) const {
    auto rows = TakeAs(1, "First", where);
    if (rows.empty()) ThrowEmptyRdd("First");
    return Owned<T>(std::move(rows.front()));
  }

  bool IsEmpty(Where where = Where::current()) const { return TakeAs(1, "IsEmpty", where).empty(); }

  // The rows with the least keys, and with the greatest, in that order.
  template <class F = std::identity>
  auto TakeOrdered(int64_t count, F key_of = {}, Where where = Where::current()) const {
    return Extremes(count, key_of, /*descending=*/false, "TakeOrdered", where);
  }
  template <class F = std::identity>
  auto Top(int64_t count, F key_of = {}, Where where = Where::current()) const {
    return Extremes(count, key_of, /*descending=*/true, "Top", where);
  }

  // Exactly `count` rows in random order, or without replacement all if there are fewer.
  auto TakeSample(bool with_replacement, int64_t count, std::optional<uint64_t> seed = {},
                  Where where = Where::current()) const {
    Random random(SeedOrRandom(seed));
    ActionRun action(*node(), "TakeSample", where);
    const auto places = DrawPlaces(CountRows(action, node(), kKernelId<CountKernel<T>>),
                                   CheckCount(count, "TakeSample"), with_replacement, random);
    const NodePtr picked = NarrowNode<PickKernel<T>>(node(), "", where, false, Serialize(places));
    auto rows = DecodeRows<Owned<T>>(
        action.RunAll(picked, kKernelId<CollectKernel<T>>, Serialize(kAllRows)));
    for (size_t i = rows.size(); i > 1; --i)
      std::iter_swap(rows.begin() + i - 1, rows.begin() + random.Below(i));
    return rows;
  }

  // Wherever an operation merges, the function either gives the result, as `merge(a, b)`, or
  // changes its first argument, as `void merge(a&, b)`. It must be associative: partitions are
  // merged apart, and then in order.
  template <class F>
  auto Reduce(F merge, Where where = Where::current()) const {
    return ReduceAs(merge, "Reduce", where);
  }

  // Each partition starts from `zero`, and so does the driver.
  template <class F>
  auto Fold(const std::type_identity_t<T>& zero, F merge, Where where = Where::current()) const {
    return AggregateAs(zero, merge, merge, "Fold", where);
  }
  template <class Zero, class AddRow, class Merge>
  auto Aggregate(const Zero& zero, AddRow add_row, Merge merge,
                 Where where = Where::current()) const {
    return AggregateAs<BoundType<Zero>>(zero, add_row, merge, "Aggregate", where);
  }

  auto Min(Where where = Where::current()) const {
    return ReduceAs(KeepExtreme<-1>(), "Min", where);
  }
  auto Max(Where where = Where::current()) const {
    return ReduceAs(KeepExtreme<1>(), "Max", where);
  }

  // A double for floating-point rows. Otherwise an integer of 64 bits, and an error if it
  // overflows.
  auto Sum(Where where = Where::current()) const {
    static_assert(std::is_arithmetic_v<T>, "Sum needs an RDD of numbers.");
    using Total = std::conditional_t<
        std::is_floating_point_v<T>, double,
        std::conditional_t<std::is_unsigned_v<T> && sizeof(T) == 8, uint64_t, int64_t>>;
    return AggregateAs(Total{0}, CheckedSum(), CheckedSum(), "Sum", where);
  }

  Statistics Stats(Where where = Where::current()) const {
    static_assert(std::is_arithmetic_v<T>, "Stats needs an RDD of numbers.");
    return AggregateAs(Statistics(), AddToStatistics(), AddToStatistics(), "Stats", where);
  }

  // For a function's side effects, on the executors. A task that is run again calls it again.
  template <class F>
  void Foreach(F function, Where where = Where::current()) const {
    using Discarding = Adapted<DiscardingRow, F>;
    const NodePtr none = NarrowNode<RowKernel<T, T, Discarding, FilterStep>>(
        node(), "", where, false, PackFunctions(Discarding{function}));
    ActionRun(*none, "Foreach", where).RunAll(none, kKernelId<CountKernel<T>>);
  }
  // The function takes a Rows<T>&.
  template <class F>
  void ForeachPartition(F function, Where where = Where::current()) const {
    using Discarding = Adapted<DiscardingPartition, F>;
    const NodePtr none = NarrowNode<PartitionKernel<T, bool, Discarding>>(
        node(), "", where, false, PackFunctions(Discarding{function}));
    ActionRun(*none, "ForeachPartition", where).RunAll(none, kKernelId<CountKernel<bool>>);
  }

  // A range over all rows, to be read once. The driver holds one partition at a time.
  auto ToLocalIterator(Where where = Where::current()) const {
    return LocalRows<Owned<T>>(node(), kKernelId<CollectKernel<T>>, where);
  }

  // Writes the new folder `path`: a file of lines for each partition, and `_SUCCESS`. The folder
  // appears whole or not at all.
  void SaveAsTextFile(const std::string& path, Compression compression = Compression::kNone,
                      Where where = Where::current()) const {
    ActionRun action(*node(), "SaveAsTextFile", where);
    SaveParts(action, node(), kKernelId<SaveTextKernel<T>>, path, compression);
  }
  // Likewise, in a checksummed binary form that `ObjectFile` reads back.
  void SaveAsObjectFile(const std::string& path, Where where = Where::current()) const {
    ActionRun action(*node(), "SaveAsObjectFile", where);
    SaveParts(action, node(), kKernelId<SaveObjectsKernel<T>>, path, Compression::kNone);
  }

 protected:
  template <class>
  friend class RddWide;
  template <class>
  friend class RddPairs;

  auto CollectAs(const char* operation, Where where) const {
    return DecodeRows<Owned<T>>(
        ActionRun(*node(), operation, where)
            .RunAll(node(), kKernelId<CollectKernel<T>>, Serialize(kAllRows)));
  }

  // One row for each partition.
  template <class A, class AddRow>
  NodePtr Folded(const A& zero, AddRow add_row, Where where) const {
    return NarrowNode<FoldKernel<T, A, AddRow, true>>(node(), "", where, false,
                                                      PackFunctions(add_row) + Serialize(zero));
  }

  // Collects rows of type A and merges them in the driver, into `total` if there is one.
  template <class A, class Merge>
  static Owned<A> MergeInDriver(const NodePtr& parts, std::optional<A> total, Merge merge,
                                const char* operation, Where where) {
    Arena text;
    const std::vector<SharedBytes> results =
        ActionRun(*parts, operation, where)
            .RunAll(parts, kKernelId<CollectKernel<A>>, Serialize(kAllRows));
    for (const SharedBytes& result : results) {
      ForEachRow<A>(result, [&](A&& part) {
        if (total) {
          MergeInto(text, merge, *total, part);
        } else {
          total.emplace(std::move(part));
        }
      });
    }
    if (!total) ThrowEmptyRdd(operation);
    if constexpr (HasViews<A>) {
      return Deserialize<Owned<A>>(Serialize(*total));
    } else {
      return *std::move(total);
    }
  }

 private:
  auto TakeAs(uint64_t count, const char* operation, Where where) const {
    std::vector<Owned<T>> rows;
    ActionRun action(*node(), operation, where);
    for (int scanned = 0; rows.size() < count && scanned < node()->partitions;) {
      const std::vector<int> next =
          NextPartitionsToTake(scanned, node()->partitions, rows.size(), count);
      scanned += static_cast<int>(next.size());
      for (const SharedBytes& result :
           action.Run(node(), kKernelId<CollectKernel<T>>, Serialize(count - rows.size()), next)) {
        ForEachRow<Owned<T>>(result, [&](Owned<T>&& row) {
          if (rows.size() < count) rows.push_back(std::move(row));
        });
      }
    }
    return rows;
  }

  template <class F>
  auto Extremes(int64_t wanted, F key_of, bool descending, const char* operation,
                Where where) const {
    const uint64_t count = CheckCount(wanted, operation);
    std::vector<Owned<T>> rows;
    if (count == 0) return rows;
    FirstRecords first(SortKeys<ResultOf<F, T>>::Order(descending), count);
    for (const SharedBytes& result :
         ActionRun(*node(), operation, where)
             .RunAll(node(), kKernelId<TopKernel<T, F>>,
                     Serialize(count, descending) + PackFunctions(key_of))) {
      for (auto& record : Deserialize<std::vector<FirstRecords::Record>>(result))
        first.Add(std::move(record));
    }
    for (const auto& record : first.Take()) rows.push_back(Deserialize<Owned<T>>(record.row));
    return rows;
  }

  template <class F>
  auto ReduceAs(F merge, const char* operation, Where where) const {
    const NodePtr parts =
        NarrowNode<FoldKernel<T, T, F, false>>(node(), "", where, false, PackFunctions(merge));
    return MergeInDriver<T>(parts, std::nullopt, merge, operation, where);
  }

  template <class A, class AddRow, class Merge>
  auto AggregateAs(const A& zero, AddRow add_row, Merge merge, const char* operation,
                   Where where) const {
    return MergeInDriver<A>(Folded(zero, add_row, where), std::optional<A>(std::in_place, zero),
                            merge, operation, where);
  }
};

}  // namespace minispark::internal
