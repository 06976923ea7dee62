// The methods of Rdd<T> that make another RDD without a shuffle.
#pragma once

#include "driver/api/rdd_actions.h"
#include "executor/rdd/multi_kernels.h"
#include "executor/rdd/partition_kernels.h"
#include "executor/rdd/pipe_kernel.h"
#include "executor/rdd/row_kernels.h"

namespace minispark::internal {

NodePtr UnionNode(std::vector<NodePtr> inputs, int kernel, Where where);
NodePtr CoalesceNode(const NodePtr& input, int partitions, int kernel, Where where);
NodePtr ZipNode(const NodePtr& left, const NodePtr& right, int kernel, Where where);
NodePtr CartesianNode(const NodePtr& left, const NodePtr& right, int kernel, Where where);
NodePtr IndexNode(const NodePtr& input, int kernel, int count_kernel, Where where);

// Lets two RDDs meet whose rows differ only in std::string and std::string_view.
template <class T, class U>
NodePtr Converted(const Rdd<U>& rdd) {
  const NodePtr& input = rdd.node();
  if constexpr (std::same_as<T, U>) {
    return input;
  } else {
    static_assert(std::same_as<Owned<T>, Owned<U>> && std::constructible_from<T, const U&>,
                  "These RDDs must have rows, or keys, of one type. Map one of them first.");
    // Equal texts have equal hashes, but a partitioner's own function takes the old type.
    return NarrowNode<RowKernel<U, T, ConvertTo<T>, MapStep>>(
        input, "", input->where, input->partitioning.function == nullptr, "");
  }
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

template <class R, class Parameter>
void OneParameter(const std::function<R(Parameter)>&);
template <class F>
concept TakesOneArgument = requires(F function) { OneParameter(std::function(function)); };

template <class T>
class RddNarrow : public RddActions<T> {
 public:
  using RddActions<T>::RddActions;
  using RddActions<T>::node;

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
    if constexpr (std::invocable<F&, const T&> || TakesOneArgument<F>) {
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
    return EachPartition<U, F>(Adapt<WithoutIndex>(std::move(function)), "MapPartitions", where);
  }

  // With the partition's number as the function's first argument.
  template <class U = void, class F>
  auto MapPartitionsWithIndex(F function, Where where = Where::current()) const {
    return EachPartition<U, F>(function, "MapPartitionsWithIndex", where);
  }

  // Rows of `key_of(row)` and the row.
  template <class F>
  auto KeyBy(F key_of, Where where = Where::current()) const {
    return EachRow<std::pair<ResultOf<F, T>, T>, MapStep>(Adapt<WithKey>(key_of), "KeyBy", where);
  }

  // Each partition as one std::vector.
  auto Glom(Where where = Where::current()) const {
    return EachPartition<void, ToVector>(ToVector(), "Glom", where);
  }

  // The partitions of both, one after another. If both have the same partitioner, partitions of one
  // number are joined instead, and it is kept.
  template <class U>
  Rdd<T> Union(const Rdd<U>& other, Where where = Where::current()) const {
    return Rdd<T>(UnionNode({node(), Converted<T>(other)}, kKernelId<ConcatKernel<T>>, where));
  }

  // At most this many partitions, each made of neighbouring ones. Rows keep their order.
  Rdd<T> Coalesce(int partitions, Where where = Where::current()) const {
    return Rdd<T>(CoalesceNode(node(), partitions, kKernelId<ConcatKernel<T>>, where));
  }

  // Each row `fraction` times on average. Every action on the result sees the same rows.
  Rdd<T> Sample(bool with_replacement, double fraction, std::optional<uint64_t> seed = {},
                Where where = Where::current()) const {
    return Sampled(SampleOf(with_replacement, fraction, seed), "Sample", where);
  }

  // Each row goes to exactly one of the results, with a chance that follows the weights.
  std::vector<Rdd<T>> RandomSplit(const std::vector<double>& weights,
                                  std::optional<uint64_t> seed = {},
                                  Where where = Where::current()) const {
    std::vector<Rdd<T>> splits;
    for (const SampleSpec& spec : SplitsOf(weights, seed))
      splits.push_back(Sampled(spec, "RandomSplit", where));
    return splits;
  }

  // Pairs rows by place. Both need the same partitions, with equally many rows.
  template <class U>
  Rdd<std::pair<T, U>> Zip(const Rdd<U>& other, Where where = Where::current()) const {
    return Rdd<std::pair<T, U>>(ZipNode(node(), other.node(), kKernelId<ZipKernel<T, U>>, where));
  }

  // Pairs each row with its index from 0. The first action counts the partitions in a job of its
  // own.
  auto ZipWithIndex(Where where = Where::current()) const {
    return Rdd<std::pair<T, int64_t>>(
        IndexNode(node(), kKernelId<IndexKernel<T>>, kKernelId<CountKernel<T>>, where));
  }

  template <class U>
  Rdd<std::pair<T, U>> Cartesian(const Rdd<U>& other, Where where = Where::current()) const {
    return Rdd<std::pair<T, U>>(
        CartesianNode(node(), other.node(), kKernelId<CartesianKernel<T, U>>, where));
  }

  // Runs a shell command for each partition, with the rows as the lines of its input. The lines of
  // its output are the new rows. The task fails unless it exits with 0.
  auto Pipe(const std::string& command, const std::map<std::string, std::string>& environment = {},
            Where where = Where::current()) const {
    return Rdd<typename PipeKernel<T>::Row>(NarrowNode<PipeKernel<T>>(
        node(), "Pipe", where, false, Serialize(PipeSpec{command, environment})));
  }

 protected:
  template <class>
  friend class RddWide;
  template <class>
  friend class RddPairs;

  Rdd<T> Sampled(const SampleSpec& spec, const char* operation, Where where) const {
    return Rdd<T>(NarrowNode<SampleKernel<T>>(node(), operation, where, true, Serialize(spec)));
  }

  template <class U, class Step, class F>
  Rdd<U> EachRow(const F& function, const char* operation, Where where,
                 bool keeps_keys = false) const {
    return Rdd<U>(NarrowNode<RowKernel<T, U, F, Step>>(node(), operation, where, keeps_keys,
                                                       PackFunctions(function)));
  }

  // `Declared` is the user's own function, whose parameters may name the row type.
  template <class U, class Declared, class F>
  auto EachPartition(const F& function, const char* operation, Where where) const {
    const auto make = [&]<class Out>(std::type_identity<Out>) {
      return Rdd<Out>(NarrowNode<PartitionKernel<T, Out, F>>(node(), operation, where, false,
                                                             PackFunctions(function)));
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
