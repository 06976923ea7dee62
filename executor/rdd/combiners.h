// The user's functions of an aggregation, as the engine calls them.
#pragma once

#include "executor/rdd/function.h"
#include "executor/rdd/view_guard.h"

namespace minispark::internal {

template <class T>
using IsContainerOfViews = std::bool_constant<Container<T> && HasViews<T>>;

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
  if constexpr (HasViews<C>) {
    const auto& result = std::invoke(create, value);
    C combiner = result;
    KeepText(arena, combiner, [](std::string_view) { return false; }, value, result);
    return combiner;
  } else {
    return static_cast<C>(std::invoke(create, value));
  }
}

// Folds in a value with `C merge(C, V)`, or with `void merge(C&, V)`.
template <class C, class F, class V>
[[gnu::always_inline]] inline void MergeInto(Arena& arena, F& merge, C& combiner, const V& value) {
  constexpr bool kReturns = std::invocable<F&, C, const V&>;
  if constexpr (kReturns) {
    static_assert(!std::is_void_v<std::invoke_result_t<F&, C, const V&>>,
                  "A combining function must return the result, or take its first argument by "
                  "non-const reference.");
  }
  if constexpr (HasViews<C>) {
    const C before = combiner;
    const auto is_kept = [&](std::string_view view) {
      bool kept = false;
      ForEachView(before, [&](std::string_view old) { kept |= Encloses(old, view); });
      return kept;
    };
    if constexpr (kReturns) {
      const auto& result = std::invoke(merge, std::move(combiner), value);
      combiner = result;
      KeepText(arena, combiner, is_kept, value, result);
    } else {
      std::invoke(merge, combiner, value);
      KeepText(arena, combiner, is_kept, value);
    }
  } else if constexpr (!kReturns) {
    std::invoke(merge, combiner, value);
  } else if constexpr (std::is_reference_v<std::invoke_result_t<F&, C, const V&>>) {
    // The result may be the combiner itself, which must not be moved onto itself.
    combiner = C(std::invoke(merge, std::move(combiner), value));
  } else {
    combiner = std::invoke(merge, std::move(combiner), value);
  }
}

// For `Adapted` and `Bind`: starts a combiner by merging a value into a copy of the zero.
struct FromZero {
  template <class F, class C, class V>
  static auto Call(F& merge, const C& zero, const V& value) {
    C combiner = zero;
    if constexpr (std::invocable<F&, C, const V&>) {
      // Not as a C: if that views text, the result may be what owns it.
      return std::invoke(merge, std::move(combiner), value);
    } else {
      std::invoke(merge, combiner, value);
      return combiner;
    }
  }
};

}  // namespace minispark::internal
