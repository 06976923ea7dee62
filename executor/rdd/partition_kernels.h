// Operators that give a function a whole partition, as a stream.
#pragma once

#include "executor/rdd/coroutine.h"
#include "executor/rdd/once_iterator.h"
#include "executor/rdd/retained_text.h"
#include "executor/rdd/row_kernels.h"

namespace minispark {
namespace internal {

// Pulls a partition's batches. Each is valid until the next is asked for.
template <class T>
class BatchPuller {
 public:
  BatchPuller(TaskContext& task, const Source<T>& source, int partition)
      : task_(task), producer_([this, &source, partition] {
          source.ForEachBatch(task_, partition, [this](std::span<const T> rows) {
            batch_ = rows;
            if (!rows.empty()) producer_.Yield();
          });
        }) {}

  // Empty at the end.
  std::span<const T> Next() {
    const ComputeScope scope = task_.scope;
    const bool more = producer_.Resume();
    task_.scope = scope;
    return more ? batch_ : std::span<const T>();
  }

  void ThrowIfFailed() const { producer_.ThrowIfFailed(); }

 private:
  TaskContext& task_;
  std::span<const T> batch_;
  Coroutine producer_;
};

}  // namespace internal

// A partition's rows, to be read once from front to back. A row is valid until the next is read;
// text that it views stays valid until the function returns.
template <class T>
class Rows {
 public:
  using iterator = internal::OnceIterator<Rows, T>;

  Rows(TaskContext& task, const internal::Source<T>& source, int partition)
      : puller_(task, source, partition), text_(task) {}
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;

  iterator begin() {
    if (next_ == nullptr && had_rows_) internal::ThrowReadTwice();
    if (next_ == nullptr) Refill();
    return iterator(this);
  }
  iterator end() { return {}; }

  // For the engine: a failure upstream fails the task even if the function caught it.
  void ThrowIfFailed() const { puller_.ThrowIfFailed(); }
  bool Retains(std::string_view text) const { return text_.Covers(text); }

 private:
  friend iterator;

  const T* current() const { return next_; }
  void Advance() {
    if (++next_ == end_) Refill();
  }

  void Refill() {
    std::span<const T> batch = puller_.Next();
    if constexpr (internal::HasViews<T>) {
      copies_.assign(batch.begin(), batch.end());
      for (const T& row : copies_) {
        internal::ForEachView(row, [&](std::string_view& view) { view = text_.Copy(view); });
      }
      batch = copies_;
    }
    next_ = batch.empty() ? nullptr : batch.data();
    end_ = next_ + batch.size();
    had_rows_ |= !batch.empty();
  }

  internal::BatchPuller<T> puller_;
  RetainedText text_;
  std::vector<T> copies_;
  const T* next_ = nullptr;
  const T* end_ = nullptr;
  bool had_rows_ = false;
};

namespace internal {

// Calls `function(partition, rows, emit)`, or `function(partition, rows)` for a range.
template <class In, class Out, class F>
class PartitionKernel : public Source<Out> {
 public:
  explicit PartitionKernel(KernelArgs& args)
      : Source<Out>(args), parent_(args.Parent<Source<In>>()), function_(args) {}

  void Compute(TaskContext& task, int partition, Sink<Out>& sink) const override {
    F function = function_.For(task);
    Rows<In> rows(task, parent_, partition);
    Batcher<Out> out(task, sink);
    task.scope = task.NewScope(this->node(), partition);
    if constexpr (std::invocable<F&, int, Rows<In>&, Emit<Out>&>) {
      Emit<Out> emit(out);
      function(partition, rows, emit);
    } else {
      AddElements(function(partition, rows), out, [&](const auto& result) {
        ForEachView(result, [&](std::string_view view) {
          if (!rows.Retains(view)) task.RequireLongLived(view);
        });
      });
    }
    rows.ThrowIfFailed();
    out.Flush();
  }

 private:
  const Source<In>& parent_;
  const Shipped<F> function_;
};

}  // namespace internal
}  // namespace minispark
