// Whole-vector steps from which the functions on arrays, maps and structs are built.
#pragma once

#include "executor/sql/functions/call.h"

namespace minispark::sql {

// As an index, it stands for NULL.
inline constexpr uint32_t kNoRow = -1;

// `size` numbers from `first` on.
std::vector<uint32_t> Ascending(size_t size, uint32_t first = 0);
Vector TakeOrNull(const Vector& vector, Indexes rows);
// One after the other. They have one type.
Vector Concatenate(std::span<const Vector> vectors);
// A flat binary vector whose bytes compare as the values do. It has their NULLs.
Vector KeysOf(const Vector& values);
// NULL wherever the struct is.
Vector FieldOf(const Vector& structs, size_t index);
Vector MakeStructs(const Type& type, std::vector<Vector> fields, int rows);
// The rows' arrays or maps over other children of the same length.
Vector WithItems(const Type& type, const Vector& lists, std::vector<Vector> children);

// Arrays or maps, with children that hold just their items, in order. A NULL is also empty.
struct Lists {
  explicit Lists(const Vector& any);

  int rows() const { return vector.size(); }
  bool IsNull(int row) const { return vector.IsNull(row); }
  uint32_t begin(int row) const { return vector.data<Range>()[row].offset; }
  uint32_t size(int row) const { return vector.data<Range>()[row].size; }
  uint32_t end(int row) const { return begin(row) + size(row); }
  const Vector& items(size_t child = 0) const { return vector.child(child); }
  // For each item, its row.
  std::vector<uint32_t> Owners() const;
  bool HasNullItem(int row) const;
  // The item at that index of each of the rows, which all have one.
  Vector ItemsAt(uint32_t index, Indexes rows) const;
  // The items, each row's in the order of `keys`. Equal ones keep their order.
  std::vector<uint32_t> SortedItems(const Vector& keys) const;
  // Fills `result`, as a ListPicker would, with the items for which `keeps(row, item)`.
  Vector Filter(Vector result, const std::function<bool(int, uint32_t)>& keeps) const;

  Vector vector;
};

// Looks for each row's value among its array's elements or its map's keys. NULL matches nothing.
struct ItemSearch {
  ItemSearch(const Vector& any, const Vector& values)
      : lists(any), item_keys(KeysOf(lists.items())), value_keys(KeysOf(values)) {}

  bool Matches(int row, uint32_t item) const;
  // The first match, or kNoRow.
  uint32_t Find(int row) const;

  Lists lists;
  Vector item_keys;
  Vector value_keys;
};

// Several arrays in each row, with the shorter ones filled up by NULLs.
struct Zipped {
  // `result` is as for a ListPicker.
  Zipped(std::span<const Vector> arrays, Vector result);

  // Without children.
  Vector lists;
  // One for each array.
  std::vector<Vector> items;
  std::vector<uint32_t> owners;
};

// As `Call::NewResult`, but only the arguments at those places make it NULL.
Vector NullWherever(const Call& call, std::initializer_list<size_t> places);

// Makes arrays or maps, row by row, by picking items from other vectors.
class ListPicker {
 public:
  // `result` is flat, with its NULLs set.
  explicit ListPicker(Vector result) : result_(std::move(result)) {}

  // Calls `pick(row)` for each row that is not NULL.
  template <class Pick>
  void ForEachRow(const Pick& pick) {
    for (int row = 0; row < result_.size(); ++row) {
      const auto begin = static_cast<uint32_t>(picks_.size());
      if (!result_.IsNull(row)) pick(row);
      result_.mutable_data<Range>()[row] = {begin, static_cast<uint32_t>(picks_.size()) - begin};
    }
  }
  void Add(uint32_t item) { picks_.push_back(item); }
  void AddAll(uint32_t begin, uint32_t end);
  // None if `count` is negative.
  void AddCopies(uint32_t item, int64_t count);
  void SetNull(int row) { result_.mutable_nulls()[row] = 1; }

  // With the picks from one source for each child.
  Vector Finish(const std::vector<Vector>& sources);
  Vector FinishWith(std::vector<Vector> children);

 private:
  Vector result_;
  std::vector<uint32_t> picks_;
};

// Throws if a function would make more items for one batch than the limit, 2^27.
void CheckItemCount(Int128 items);
// Throws for a map with a NULL key, or one key twice. Gives `maps`.
Vector CheckMapKeys(const Vector& maps);

}  // namespace minispark::sql
