// Whole-vector steps from which the functions on arrays, maps and structs are built.
#pragma once

#include "common/columnar/copies.h"
#include "common/columnar/keys.h"
#include "executor/sql/functions/call.h"

namespace minispark::sql {

// `size` numbers from `first` on.
std::vector<uint32_t> Ascending(size_t size, uint32_t first = 0);
// One after the other. They have one type.
Vector Concatenate(std::span<const Vector> vectors);
// A flat binary vector whose bytes compare as the values do. It has their NULLs.
Vector KeysOf(const Vector& values);
// What SqlEqual and SqlLess can compare: keys for nested values, and the others as they are.
Vector Comparable(const Vector& values);
// As VisitLayout, for such a vector.
template <class Visit>
void VisitComparable(const Vector& vector, const Visit& visit) {
  VisitLayout(vector.type().layout(), [&]<class T>(T element) {
    if constexpr (!std::is_same_v<T, Range>) visit(element);
  });
}
// NULL wherever the struct is.
Vector FieldOf(const Vector& structs, size_t index);
Vector MakeStructs(const Type& type, std::vector<Vector> fields, int rows);
// The rows' arrays or maps over other children of the same length.
Vector WithItems(const Type& type, const Vector& lists, std::vector<Vector> children);

// These four take arrays or maps in any encoding. An index counts within its row's items, which
// are an array's elements or a map's keys.
bool HasNullItem(const Vector& lists, int row);
// Each row's item of that index, from one of the children.
Vector TakeItems(const Vector& lists, size_t child, std::vector<uint32_t> indexes);
// For each row, the index of the first item that equals its value, or kNoRow. NULL equals nothing.
std::vector<uint32_t> FindItems(const Vector& lists, const Vector& values);
// For each array, the index of its first greatest or least element that is not NULL, or kNoRow.
std::vector<uint32_t> FindExtremes(const Vector& arrays, bool greatest);

// Makes arrays or maps, row by row, by picking items from other vectors.
class ListPicker {
 public:
  // `result` is flat, with its NULLs set.
  explicit ListPicker(Vector result) : result_(std::move(result)) {}

  // Calls `pick(row)` for each row that is not NULL.
  template <class Pick>
  void ForEachRow(const Pick& pick) {
    for (int row = 0; row < result_.size(); ++row) {
      const uint32_t begin = count();
      if (!result_.IsNull(row)) pick(row);
      result_.mutable_data<Range>()[row] = {begin, count() - begin};
    }
  }
  void Add(uint32_t item) { picks_.Put(item); }
  // Without a branch.
  void AddIf(bool wanted, uint32_t item) {
    *Room(1) = item;
    picks_.Advance(wanted * sizeof item);
  }
  void AddAll(uint32_t begin, uint32_t end);
  // None if `copies` is negative.
  void AddCopies(uint32_t item, int64_t copies);
  void SetNull(int row) { result_.mutable_nulls()[row] = 1; }

  // With the picks from one source for each child.
  Vector Finish(const std::vector<Vector>& sources);
  Vector FinishWith(std::vector<Vector> children);

 private:
  uint32_t count() const { return picks_.size() / sizeof(uint32_t); }
  uint32_t* Room(size_t items) {
    return reinterpret_cast<uint32_t*>(picks_.Reserve(items * sizeof(uint32_t)));
  }

  Vector result_;
  ByteWriter picks_;
};

// Arrays or maps, with children that hold just their items, in order. A NULL is also empty.
struct Lists {
  explicit Lists(const Vector& any);

  int rows() const { return vector.size(); }
  bool IsNull(int row) const { return vector.IsNull(row); }
  uint32_t begin(int row) const { return vector.data<Range>()[row].offset; }
  uint32_t size(int row) const { return vector.data<Range>()[row].size; }
  uint32_t end(int row) const { return begin(row) + size(row); }
  const Vector& items(size_t child = 0) const { return vector.child(child); }
  std::vector<Vector> children() const;
  // For each item, its row.
  std::vector<uint32_t> Owners() const;
  // The item at that index of each of the rows, which all have one.
  Vector ItemsAt(uint32_t index, Indexes rows) const;
  // The items, each row's in the order of `keys`, which are flat and comparable. Equal ones keep
  // their order.
  std::vector<uint32_t> SortedItems(const Vector& keys, SortOrder order = {}) const;
  // Fills `result`, as a ListPicker would, with the items for which `keeps(row, item)`.
  template <class Keeps>
  Vector Filter(Vector result, const Keeps& keeps) const {
    ListPicker out(std::move(result));
    out.ForEachRow([&](int row) {
      for (uint32_t item = begin(row), last = end(row); item < last; ++item)
        out.AddIf(keeps(row, item), item);
    });
    return out.Finish(children());
  }

  Vector vector;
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

// Throws if a function would make more items for one batch than the limit, 2^27.
void CheckItemCount(Int128 items);
// Throws for a map with a NULL key, or one key twice. Gives `maps`.
Vector CheckMapKeys(const Vector& maps);

}  // namespace minispark::sql
