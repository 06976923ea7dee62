#pragma once

#include <algorithm>
#include <exception>
#include <memory>

#include "executor/kernel.h"
#include "executor/memory/arena.h"

namespace minispark::internal {

// Gathers an operator's rows into batches that fit the first-level cache, and pushes them on. The
// owner must `Flush` before text that the rows view goes away, and at the end.
template <class T>
class Batcher {
 public:
  static constexpr size_t kRows = std::clamp<size_t>((16 << 10) / sizeof(T), 8, 1024);

  Batcher(TaskContext& task, Sink<T>& sink)
      : task_(task), sink_(sink), begin_(std::allocator<T>().allocate(kRows)) {}
  Batcher(const Batcher&) = delete;
  Batcher& operator=(const Batcher&) = delete;
  ~Batcher() {
    std::destroy(begin_, next_);
    std::allocator<T>().deallocate(begin_, kRows);
  }

  template <class... Args>
  [[gnu::always_inline]] void Add(Args&&... args) {
    std::construct_at(next_, std::forward<Args>(args)...);
    Commit();
  }

  // Adds what `make()` returns, built in place, after `inspect` has seen it.
  template <class Make, class Inspect>
  [[gnu::always_inline]] void AddResult(Make&& make, Inspect&& inspect) {
    T* row = new (next_) T(make());
    if constexpr (std::is_trivially_destructible_v<T>) {
      inspect(*row);
    } else {
      ++next_;
      inspect(*row);
      --next_;
    }
    Commit();
  }

  // A copy of the text that lives until the batch is pushed.
  std::string_view Keep(std::string_view text) { return text_.Copy(text); }
  // Call between rows after `Keep`, so that a batch is bounded in bytes too.
  void FlushIfHeavy() {
    if (text_.used() > kHeavyBytes) Flush();
  }

  [[gnu::noinline]] void Flush() {
    Push({begin_, next_});
    std::destroy(begin_, next_);
    next_ = begin_;
    heap_bytes_ = 0;
    text_.Clear();
    ThrowIfFailed();
  }

  // Pushes rows where they lie. Nothing may be gathered at the time.
  void Forward(std::span<const T> rows) {
    Push(rows);
    ThrowIfFailed();
  }

  TaskContext& task() const { return task_; }

 private:
  static constexpr size_t kHeavyBytes = 256 << 10;

  // A failure stays and is thrown again and again: user code may swallow it once.
  void Push(std::span<const T> rows) {
    if (failure_) return;
    const ComputeScope scope = task_.scope;
    try {
      task_.StopIfKilled();
      if (!rows.empty()) sink_.Push(rows);
    } catch (...) {
      failure_ = std::current_exception();
    }
    task_.scope = scope;
  }

  void ThrowIfFailed() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  [[gnu::always_inline]] void Commit() {
    if constexpr (OwnsHeap<T>) heap_bytes_ += HeapBytes(*next_);
    if (++next_ == begin_ + kRows || (OwnsHeap<T> && heap_bytes_ > kHeavyBytes)) [[unlikely]] {
      Flush();
    }
  }

  TaskContext& task_;
  Sink<T>& sink_;
  T* const begin_;
  T* next_ = begin_;
  size_t heap_bytes_ = 0;
  Arena text_;
  std::exception_ptr failure_;
};

// Decodes `count` rows that `Write` stored one after another, and pushes them to `consume`. Their
// views point into the bytes. Rows are overwritten in place, so their memory is reused.
template <class T>
class RowDecoder {
 public:
  template <class Consume>
  void Decode(std::string_view bytes, size_t count, Consume&& consume) {
    if (capacity_ < std::min(count, Batcher<T>::kRows)) {
      capacity_ = std::min(2 * count, Batcher<T>::kRows);
      rows_ = std::make_unique<T[]>(capacity_);
    }
    ByteReader in(bytes);
    while (count > 0) {
      const std::span<T> batch(rows_.get(), std::min(count, capacity_));
      for (T& row : batch) Read(in, row);
      consume(std::span<const T>(batch));
      count -= batch.size();
    }
  }

 private:
  std::unique_ptr<T[]> rows_;
  size_t capacity_ = 0;
};

}  // namespace minispark::internal
