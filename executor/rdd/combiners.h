// The user's functions of an aggregation, as the engine calls them.
#pragma once

#include "executor/rdd/function.h"
#include "executor/rdd/view_guard.h"

namespace minispark::internal {

template <class T>
using IsContainerOfViews = std::bool_constant<Container<T> && HasViews<T>>;

// Whether storing a From in a To may drop a fraction or high bits. The `int` that arithmetic makes
// of smaller types does not count.
template <class From, class To>
constexpr bool Narrows() {
  if constexpr (std::is_arithmetic_v<From> && std::is_arithmetic_v<To>) {
    if (std::is_floating_point_v<From> != std::is_floating_point_v<To>)
      return std::is_integral_v<To>;
    return sizeof(From) > std::max(sizeof(To), sizeof(int));
  } else if constexpr (Tuple<From> && Tuple<To>) {
    return []<size_t... kIndex>(std::index_sequence<kIndex...>) {
      return (Narrows<std::decay_t<std::tuple_element_t<kIndex, From>>,
                      std::tuple_element_t<kIndex, To>>() ||
              ...);
    }(std::make_index_sequence<std::tuple_size_v<To>>());
  } else {
    return false;
  }
}

template <class Result, class C>
constexpr void RequireFits() {
  static_assert(!Narrows<std::decay_t<Result>, C>(),
                "The function's result would be cut down to the type of the zero, or of the rows. "
                "Widen that type: write int64_t{0} or 0.0 for 0, or map the rows first.");
}

// Gives the combiner away unless `merge` takes it by non-const reference.
template <class F, class C, class V>
[[gnu::always_inline]] inline decltype(auto) CallMerge(F& merge, C& combiner, const V& value) {
  if constexpr (std::invocable<F&, C, const V&>) {
    static_assert(!std::is_void_v<std::invoke_result_t<F&, C, const V&>>,
                  "A merging function must return the result, or take its first argument by "
                  "non-const reference.");
    return std::invoke(merge, std::move(combiner), value);
  } else {
    return std::invoke(merge, combiner, value);
  }
}

// Repoints the views of a combiner that a function has just made at text that `arena` keeps.
// `is_kept(view)` says that a view is such text already, `sources` hold text that may be copied.
template <class C, class IsKept, class... Sources>
void KeepText(Arena& arena, C& combiner, IsKept is_kept, const Sources&... sources) {
  static_assert(!AnyWithin<IsContainerOfViews, C>(),
                "A value that is being aggregated outlives its rows. Give its containers "
                "std::string rather than std::string_view.");
  ForEachView(combiner, [&](std::string_view& view) {
    if (is_kept(view)) return;
    TaskContext* task = TaskContext::Current();
    if ((HoldsText(sources, view) || ...) || task == nullptr) {
      view = arena.Copy(view);
    } else {
      task->RequireLongLived(view);
    }
  });
}

// `create(value)` as a combiner that may outlive the value.
template <class C, class F, class V>
[[gnu::always_inline]] inline C StartCombiner(Arena& arena, F& create, const V& value) {
  RequireFits<decltype(std::invoke(create, value)), C>();
  if constexpr (HasViews<C>) {
    const auto& result = std::invoke(create, value);
    C combiner = result;
    KeepText(arena, combiner, [](std::string_view) { return false; }, value, result);
    return combiner;
  } else {
    return static_cast<C>(std::invoke(create, value));
  }
}

// Folds in a value. What `merge` returns is the result; only if that is void has it merged in
// place.
template <class C, class F, class V>
[[gnu::always_inline]] inline void MergeInto(Arena& arena, F& merge, C& combiner, const V& value) {
  using Result = decltype(CallMerge(merge, combiner, value));
  constexpr bool kReturns = !std::is_void_v<Result>;
  RequireFits<Result, C>();
  if constexpr (HasViews<C>) {
    const C before = combiner;
    const auto is_kept = [&](std::string_view view) {
      bool kept = false;
      ForEachView(before, [&](std::string_view old) { kept |= Encloses(old, view); });
      return kept;
    };
    if constexpr (kReturns) {
      const auto& result = CallMerge(merge, combiner, value);
      combiner = result;
      KeepText(arena, combiner, is_kept, value, result);
    } else {
      std::invoke(merge, combiner, value);
      KeepText(arena, combiner, is_kept, value);
    }
  } else if constexpr (!kReturns) {
    std::invoke(merge, combiner, value);
  } else if constexpr (std::is_reference_v<Result>) {
    Result result = CallMerge(merge, combiner, value);
    if (static_cast<const void*>(&result) != &combiner) combiner = std::forward<Result>(result);
  } else {
    combiner = CallMerge(merge, combiner, value);
  }
}

// For `Adapted` and `Bind`: starts a combiner by merging a value into a copy of the zero.
struct FromZero {
  template <class F, class C, class V>
  static auto Call(F& merge, const C& zero, const V& value) {
    C combiner = zero;
    if constexpr (!std::is_void_v<decltype(CallMerge(merge, combiner, value))>) {
      // Not as a C: if that views text, the result may be what owns it.
      return CallMerge(merge, combiner, value);
    } else {
      std::invoke(merge, combiner, value);
      return combiner;
    }
  }
};

}  // namespace minispark::internal
