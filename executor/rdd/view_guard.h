// Keeps dangling std::string_views from becoming data.
#pragma once

#include "common/serialization/views.h"
#include "executor/memory/text_ranges.h"
#include "executor/rdd/batcher.h"

namespace minispark {
namespace internal {

// Whether the text is valid for as long as `value` is. Takes time in the size of the value.
template <class T>
[[gnu::always_inline]] inline bool HoldsText(const T& value, std::string_view text) {
  bool held = false;
  ForEachText(value, [&](std::string_view own) { held |= Encloses(own, text); });
  return held;
}

// Checks what a user's function returned against the row that it was given.
template <class In>
class ViewGuard {
 public:
  explicit ViewGuard(TaskContext& task) : task_(task) {}

  void StartRow() { indexed_ = false; }

  // Throws unless each view in `result` will outlive the batch that `row` is in.
  template <class Out>
  [[gnu::always_inline]] void Check(const In& row, const Out& result) {
    ForEachView(result, [&](std::string_view view) {
      if (!Holds(row, view)) [[unlikely]] {
        task_.RequireLongLived(view);
      }
    });
  }

 private:
  // A row with a container may have many texts and be asked about each, so it gets an index.
  [[gnu::always_inline]] bool Holds(const In& row, std::string_view view) {
    if constexpr (AnyWithin<IsContainer, In>()) {
      if (!std::exchange(indexed_, true)) {
        index_.Clear();
        ForEachText(row, [&](std::string_view text) { index_.Add(text); });
        index_.Seal();
      }
      return index_.Covers(view);
    } else {
      return HoldsText(row, view);
    }
  }

  TaskContext& task_;
  TextRanges index_;
  bool indexed_ = false;
};

}  // namespace internal

// The callback through which a function gives its rows: `emit(row)`. Text that a row views is
// copied unless it is the input's, so it need only be valid during the call.
template <class T>
class Emit {
 public:
  using Row = T;

  // `input_text` outlives the batch.
  explicit Emit(internal::Batcher<T>& out, std::string_view input_text = {})
      : out_(out), input_text_(input_text) {}

  void operator()(T row) const {
    bool copied = false;
    internal::ForEachView(row, [&](std::string_view& view) {
      if (internal::Encloses(input_text_, view)) return;
      view = out_.Keep(view);
      copied = true;
    });
    out_.Add(std::move(row));
    if (copied) out_.FlushIfHeavy();
  }

 private:
  internal::Batcher<T>& out_;
  std::string_view input_text_;
};

}  // namespace minispark
