// The methods of Rdd<T> that make another RDD without a shuffle.
#pragma once

#include "driver/api/rdd_actions.h"
#include "executor/rdd/partition_kernels.h"
#include "executor/rdd/row_kernels.h"

namespace minispark::internal {

// A node that computes each partition from the same one of `parent`.
template <class K, class... F>
NodePtr NarrowNode(const NodePtr& parent, const char* operation, Where where, bool keeps_keys,
                   const F&... functions) {
  return Derive({.operation = operation,
                 .where = where,
                 .partitions = parent->partitions,
                 .kernel = kKernelId<K>,
                 .payload = PackFunctions(functions...),
                 .parents = {parent},
                 .partitioning = keeps_keys ? parent->partitioning : Partitioning()});
}

// The row type of a function whose last parameter is an Emit: `Given`, unless that is void.
template <class Given, class F>
struct EmittedBy {
  using type = Given;
};
template <class F>
struct EmittedBy<void, F> {
  template <class R, class... Parameters>
  static auto LastParameter(const std::function<R(Parameters...)>&)
      -> std::decay_t<std::tuple_element_t<sizeof...(Parameters) - 1, std::tuple<Parameters...>>>;

  static_assert(
      requires(F function) { std::function(function); },
      "Name the type of the rows that the function emits, as in FlatMap<int>(...), or "
      "declare its last parameter as minispark::Emit<int>.");
  using type = typename decltype(LastParameter(std::function(std::declval<F>())))::Row;
};

// A user's function behind an `Adapter`, which is a struct with `Call(function, arguments...)`.
template <class Adapter, class F>
auto Adapt(F function) {
  return Adapted<Adapter, F>{function};
}

struct WithoutIndex {
  template <class F, class... Args>
  static auto Call(F& function, int /*partition*/, Args&... args)
      -> std::invoke_result_t<F&, Args&...> {
    return function(args...);
  }
};

template <class T>
class RddNarrow : public RddActions<T> {
 public:
  using RddActions<T>::RddActions;

  // `function(row)` gives a row.
  template <class F>
  auto Map(F function, Where where = Where::current()) const {
    return EachRow<ResultOf<F, T>, MapStep>(function, "Map", where);
  }

  template <class F>
  Rdd<T> Filter(F keep, Where where = Where::current()) const {
    return EachRow<T, FilterStep>(keep, "Filter", where, /*keeps_keys=*/true);
  }

  // `function(row)` gives a range or an optional, or `function(row, emit)` calls `emit` with each
  // new row. In the second form, name their type U unless `emit` is declared as an Emit<U>.
  template <class U = void, class F>
  auto FlatMap(F function, Where where = Where::current()) const {
    if constexpr (std::invocable<F&, const T&>) {
      using Element = typename RangeElement<ResultOf<F, T>>::type;
      return EachRow<Element, FlatMapStep>(function, "FlatMap", where);
    } else {
      return EachRow<typename EmittedBy<U, F>::type, EmitStep>(function, "FlatMap", where);
    }
  }

  // As `FlatMap`, but the function is called once for each partition, with a Rows<T>& that streams
  // it.
  template <class U = void, class F>
  auto MapPartitions(F function, Where where = Where::current()) const {
    return EachPartition<U, F>(Adapt<WithoutIndex>(function), "MapPartitions", where);
  }

  // With the partition's number as the function's first argument.
  template <class U = void, class F>
  auto MapPartitionsWithIndex(F function, Where where = Where::current()) const {
    return EachPartition<U, F>(function, "MapPartitionsWithIndex", where);
  }

 protected:
  template <class U, class Step, class F>
  Rdd<U> EachRow(F function, const char* operation, Where where, bool keeps_keys = false) const {
    return Rdd<U>(
        NarrowNode<RowKernel<T, U, F, Step>>(this->node(), operation, where, keeps_keys, function));
  }

  // `Declared` is the user's own function, whose parameters may name the row type.
  template <class U, class Declared, class F>
  auto EachPartition(F function, const char* operation, Where where) const {
    const auto make = [&]<class Out>(std::type_identity<Out>) {
      return Rdd<Out>(
          NarrowNode<PartitionKernel<T, Out, F>>(this->node(), operation, where, false, function));
    };
    if constexpr (std::invocable<F&, int, Rows<T>&>) {
      using Range = std::decay_t<std::invoke_result_t<F&, int, Rows<T>&>>;
      return make(std::type_identity<typename RangeElement<Range>::type>());
    } else {
      return make(std::type_identity<typename EmittedBy<U, Declared>::type>());
    }
  }
};

}  // namespace minispark::internal
