// Rows as they arrive in the driver.
#pragma once

#include <limits>

#include "driver/lineage.h"
#include "executor/rdd/once_iterator.h"

namespace minispark {
namespace internal {

// As the limit of a CollectKernel.
inline constexpr uint64_t kAllRows = std::numeric_limits<uint64_t>::max();

// Of one CollectKernel's result.
template <class T, class Take>
void ForEachRow(std::string_view result, Take take) {
  ByteReader in(result);
  for (auto count = in.Get<uint64_t>(); count > 0; --count) take(Read<T>(in));
}

// Frees each result once it is decoded.
template <class T>
std::vector<T> DecodeRows(std::vector<SharedBytes> results) {
  size_t count = 0;
  for (const SharedBytes& result : results) count += ByteReader(result).Get<uint64_t>();
  std::vector<T> rows;
  rows.reserve(count);
  for (SharedBytes& result : results) {
    ForEachRow<T>(std::exchange(result, {}), [&](T&& row) { rows.push_back(std::move(row)); });
  }
  return rows;
}

}  // namespace internal

// What `ToLocalIterator` gives. Reading past a partition's end runs a job for the next.
template <class T>
class LocalRows {
 public:
  using iterator = internal::OnceIterator<LocalRows, T>;

  LocalRows(internal::NodePtr node, int kernel, internal::Where where)
      : node_(std::move(node)), kernel_(kernel), action_(*node_, "ToLocalIterator", where) {}

  iterator begin() {
    if (!row_ && had_rows_) internal::ThrowReadTwice();
    if (!row_) Advance();
    return iterator(this);
  }
  iterator end() { return {}; }

 private:
  friend iterator;

  const T* current() const { return row_ ? &*row_ : nullptr; }

  void Advance() {
    row_.reset();
    while (left_ == 0) {
      if (next_partition_ == node_->partitions) return;
      action_.ForgetResults();
      bytes_ = std::move(action_.Run(node_, kernel_, internal::Serialize(internal::kAllRows),
                                     {next_partition_})[0]);
      ++next_partition_;
      in_ = ByteReader(bytes_);
      left_ = in_.Get<uint64_t>();
    }
    --left_;
    had_rows_ = true;
    row_.emplace(internal::Read<T>(in_));
  }

  const internal::NodePtr node_;
  const int kernel_;
  internal::ActionRun action_;
  int next_partition_ = 0;
  SharedBytes bytes_;
  ByteReader in_;
  uint64_t left_ = 0;
  std::optional<T> row_;
  bool had_rows_ = false;
};

}  // namespace minispark
