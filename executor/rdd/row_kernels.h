// Operators that call a function on each row. The function is inlined into the loop over a batch.
#pragma once

#include <absl/strings/string_view.h>

#include "executor/rdd/function.h"
#include "executor/rdd/view_guard.h"
#include "executor/rdd/words.h"

namespace minispark::internal {

// Other views become the standard one.
template <class T>
concept OtherView =
    std::same_as<std::decay_t<T>, absl::string_view> || std::same_as<std::decay_t<T>, GroupText>;
template <class T>
using RowType = std::conditional_t<OtherView<T>, std::string_view, std::decay_t<T>>;

template <class T>
decltype(auto) ToRow(T&& value) {
  if constexpr (OtherView<T>) {
    return std::string_view(value.data(), value.size());
  } else {
    return std::forward<T>(value);
  }
}

template <class F, class... Args>
struct Call {
  static_assert(std::invocable<F&, Args...>,
                "The function cannot be called with this RDD's rows. Take a row by value or const "
                "reference. Lines of text are std::string_view, not std::string.");
  using Result = std::invoke_result_t<F&, Args...>;
};

template <class F, class T>
using ResultOf = RowType<typename Call<F, const T&>::Result>;

// `Step::Apply(function, rows, out)` does the work on each batch.
template <class In, class Out, class F, class Step>
class RowKernel : public Source<Out> {
 public:
  explicit RowKernel(KernelArgs& args)
      : Source<Out>(args), parent_(args.Parent<Source<In>>()), function_(args) {}

  void Compute(TaskContext& task, int partition, Sink<Out>& sink) const override {
    F function = function_.For(task);
    const ComputeScope scope = task.NewScope(this->node(), partition);
    Batcher<Out> out(task, sink);
    parent_.ForEachBatch(task, partition, [&](std::span<const In> rows) {
      task.scope = scope;
      Step::Apply(function, rows, out);
      out.Flush();
    });
  }

 private:
  const Source<In>& parent_;
  const Shipped<F> function_;
};

struct MapStep {
  template <class F, class In, class Out>
  static void Apply(F& function, std::span<const In> rows, Batcher<Out>& out) {
    ViewGuard<In> guard(out.task());
    for (const In& row : rows) {
      guard.StartRow();
      out.AddResult(
          [&]() -> decltype(auto) {
            if constexpr (std::same_as<std::decay_t<decltype(std::invoke(function, row))>, Out>) {
              return std::invoke(function, row);
            } else {
              return Out(ToRow(std::invoke(function, row)));
            }
          },
          [&](const Out& result) { guard.Check(row, result); });
    }
  }
};

struct FilterStep {
  template <class F, class T>
  static void Apply(F& keep, std::span<const T> rows, Batcher<T>& out) {
    static_assert(std::is_constructible_v<bool, ResultOf<F, T>>, "A filter must give a bool.");
    if constexpr (OwnsHeap<T>) {
      // Passing on runs of rows where they lie saves copying what they own.
      size_t begin = 0;
      for (size_t i = 0; i <= rows.size(); ++i) {
        if (i < rows.size() && std::invoke(keep, rows[i])) continue;
        if (i > begin) out.Forward(rows.subspan(begin, i - begin));
        begin = i + 1;
      }
    } else {
      for (const T& row : rows) {
        if (std::invoke(keep, row)) out.Add(row);
      }
    }
  }
};

// The element of what a function of `FlatMap` returns.
template <class Range>
struct RangeElement {
  using type = RowType<std::iter_value_t<decltype(std::begin(std::declval<Range&>()))>>;
};
template <class Range>
  requires Optional<Range> || Container<Range>
struct RangeElement<Range> {
  using type = RowType<Element<Range>>;
};

// A range that was made from a temporary string and keeps it, as those of Words and absl::StrSplit.
template <class Range>
inline constexpr bool kOwnsText = false;
template <template <class...> class Range, class... Parameters>
  requires requires(Range<Parameters...> range) { range.text(); }
inline constexpr bool kOwnsText<Range<Parameters...>> =
    (std::same_as<Parameters, std::string> || ...);

// Adds `wrap(element)` for each element of a range or an optional. `check(value)` throws if a view
// in it may dangle.
template <class Range, class Out, class Check, class Wrap = std::identity>
[[gnu::always_inline]] inline void AddElements(Range&& range, Batcher<Out>& out, Check&& check,
                                               Wrap wrap = {}) {
  using Plain = std::remove_cvref_t<Range>;
  const auto add = [&]<class Item>(Item&& item) {
    // Elements can be moved only out of a container that the function gave away.
    constexpr bool kMovable =
        !std::is_lvalue_reference_v<Range> && (Sequence<Plain> || Optional<Plain>);
    using Passed = std::conditional_t<kMovable, std::remove_reference_t<Item>&&, Item&&>;
    out.AddResult([&] { return Out(wrap(ToRow(static_cast<Passed>(item)))); }, check);
  };
  if constexpr (kOwnsText<Plain>) {
    const Emit<Out> emit(out);
    for (const auto part : range) emit(wrap(ToRow(part)));
  } else if constexpr (std::same_as<Plain, WordRange<std::string_view>>) {
    check(range.text());
    for (const std::string_view word : range) out.Add(wrap(word));
  } else if constexpr (Optional<Plain>) {
    if (range) add(*range);
  } else {
    for (auto&& item : range) add(std::forward<decltype(item)>(item));
  }
}

struct FlatMapStep {
  template <class F, class In, class Out>
  static void Apply(F& function, std::span<const In> rows, Batcher<Out>& out) {
    ViewGuard<In> guard(out.task());
    for (const In& row : rows) {
      guard.StartRow();
      AddElements(std::invoke(function, row), out,
                  [&](const auto& result) { guard.Check(row, result); });
    }
  }
};

struct FlatMapValuesStep {
  template <class F, class In, class Out>
  static void Apply(F& function, std::span<const In> rows, Batcher<Out>& out) {
    ViewGuard<In> guard(out.task());
    for (const In& row : rows) {
      guard.StartRow();
      AddElements(
          std::invoke(function, row.second), out,
          [&](const auto& result) { guard.Check(row, result); },
          [&]<class Value>(Value&& value) { return Out(row.first, std::forward<Value>(value)); });
    }
  }
};

struct EmitStep {
  template <class F, class In, class Out>
  static void Apply(F& function, std::span<const In> rows, Batcher<Out>& out) {
    for (const In& row : rows) {
      std::string_view text;
      if constexpr (Text<In>) text = row;
      Emit<Out> emit(out, text);
      std::invoke(function, row, emit);
    }
  }
};

}  // namespace minispark::internal
