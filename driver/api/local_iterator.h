// Rows as they arrive in the driver.
#pragma once

#include <iterator>
#include <limits>

#include "driver/lineage.h"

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
std::vector<T> DecodeRows(std::vector<std::string> results) {
  size_t count = 0;
  for (const std::string& result : results) count += ByteReader(result).Get<uint64_t>();
  std::vector<T> rows;
  rows.reserve(count);
  for (std::string& result : results) {
    ForEachRow<T>(std::exchange(result, {}), [&](T&& row) { rows.push_back(std::move(row)); });
  }
  return rows;
}

}  // namespace internal

// What `ToLocalIterator` gives. Reading past a partition's end runs a job for the next.
template <class T>
class LocalRows {
 public:
  class iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = const T*;
    using reference = const T&;

    iterator() = default;
    explicit iterator(LocalRows* rows) : rows_(rows) {}

    const T& operator*() const { return *rows_->row_; }
    const T* operator->() const { return &*rows_->row_; }
    bool operator==(const iterator& other) const { return AtEnd() == other.AtEnd(); }
    iterator& operator++() {
      rows_->Advance();
      return *this;
    }
    // Holds the row, so that `*it++` works.
    std::optional<T> operator++(int) {
      std::optional<T> row = std::move(rows_->row_);
      rows_->Advance();
      return row;
    }

   private:
    bool AtEnd() const { return rows_ == nullptr || !rows_->row_; }

    LocalRows* rows_ = nullptr;
  };

  LocalRows(internal::NodePtr node, int kernel, internal::Where where)
      : node_(std::move(node)), kernel_(kernel), action_(*node_, "ToLocalIterator", where) {}

  iterator begin() {
    if (!row_) Advance();
    return iterator(this);
  }
  iterator end() { return {}; }

 private:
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
    row_.emplace(internal::Read<T>(in_));
  }

  const internal::NodePtr node_;
  const int kernel_;
  internal::ActionRun action_;
  int next_partition_ = 0;
  std::string bytes_;
  ByteReader in_;
  uint64_t left_ = 0;
  std::optional<T> row_;
};

}  // namespace minispark
