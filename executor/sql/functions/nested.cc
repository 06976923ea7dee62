#include "executor/sql/functions/nested.h"

#include <algorithm>
#include <numeric>

#include "common/columnar/builder.h"
#include "executor/sql/display.h"

namespace minispark::sql {
namespace {

std::vector<Vector> ChildrenOf(const Vector& lists) {
  std::vector<Vector> children(lists.type().children().size());
  for (size_t i = 0; i < children.size(); ++i) children[i] = lists.child(i);
  return children;
}

}  // namespace

std::vector<uint32_t> Ascending(size_t size, uint32_t first) {
  std::vector<uint32_t> numbers(size);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

Vector TakeOrNull(const Vector& vector, Indexes rows) {
  if (std::ranges::find(rows, kNoRow) == rows.end()) return vector.Take(rows);
  if (vector.size() == 0) return Vector::Nulls(vector.type(), static_cast<int>(rows.size()));
  std::vector<uint32_t> entries(rows.size());
  for (size_t i = 0; i < rows.size(); ++i)
    entries[i] = vector.EntryOf(rows[i] == kNoRow ? 0 : rows[i]);
  Vector taken = vector.entries().Take(entries);
  uint8_t* nulls = taken.mutable_nulls();
  for (size_t i = 0; i < rows.size(); ++i) nulls[i] |= rows[i] == kNoRow;
  return taken;
}

Vector Concatenate(std::span<const Vector> vectors) {
  if (vectors.size() == 1) return vectors[0];
  VectorBuilder all(vectors[0].type());
  for (const Vector& vector : vectors) all.Append(vector);
  return all.Finish();
}

Vector KeysOf(const Vector& values) {
  Vector flat = values.Flatten();
  if (flat.type().layout() == Layout::kText) return flat;
  Vector keys = SortKeysOf({&flat, 1}, {}, flat.size());
  AddNullsOf(flat, keys);
  return keys;
}

Vector FieldOf(const Vector& structs, size_t index) {
  if (structs.is_flat() && structs.nulls() == nullptr) return structs.child(index);
  std::vector<uint32_t> entries(structs.size());
  for (int row = 0; row < structs.size(); ++row) {
    entries[row] = structs.IsNull(row) ? kNoRow : structs.EntryOf(row);
  }
  return TakeOrNull(structs.child(index), entries);
}

Vector MakeStructs(const Type& type, std::vector<Vector> fields, int rows) {
  Vector structs = Vector::Flat(type, rows);
  structs.SetChildren(std::move(fields));
  return structs;
}

Vector WithItems(const Type& type, const Vector& lists, std::vector<Vector> children) {
  const Vector flat = lists.Flatten();
  Vector result = Vector::Flat(type, flat.size());
  std::copy_n(flat.data<Range>(), flat.size(), result.mutable_data<Range>());
  AddNullsOf(flat, result);
  result.SetChildren(std::move(children));
  return result;
}

Lists::Lists(const Vector& any) {
  const Vector flat = any.Flatten();
  Vector result = Vector::Flat(flat.type(), flat.size());
  AddNullsOf(flat, result);
  ListPicker picker(std::move(result));
  picker.ForEachRow([&](int row) {
    const Range range = flat.data<Range>()[row];
    picker.AddAll(range.offset, range.offset + range.size);
  });
  vector = picker.Finish(ChildrenOf(flat));
}

std::vector<uint32_t> Lists::Owners() const {
  std::vector<uint32_t> owners(items().size());
  for (int row = 0; row < rows(); ++row) std::fill_n(owners.begin() + begin(row), size(row), row);
  return owners;
}

bool Lists::HasNullItem(int row) const {
  for (uint32_t item = begin(row); item < end(row); ++item) {
    if (items().IsNull(item)) return true;
  }
  return false;
}

Vector Lists::ItemsAt(uint32_t index, Indexes rows) const {
  std::vector<uint32_t> picks(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) picks[i] = begin(rows[i]) + index;
  return items().Take(picks);
}

std::vector<uint32_t> Lists::SortedItems(const Vector& keys) const {
  std::vector<uint32_t> order = Ascending(keys.size());
  for (int row = 0; row < rows(); ++row) {
    std::sort(order.begin() + begin(row), order.begin() + end(row),
              [key = keys.data<Text>()](uint32_t a, uint32_t b) {
                const std::strong_ordering by_key = key[a] <=> key[b];
                return by_key == 0 ? a < b : by_key < 0;
              });
  }
  return order;
}

Vector Lists::Filter(Vector result, const std::function<bool(int, uint32_t)>& keeps) const {
  ListPicker out(std::move(result));
  out.ForEachRow([&](int row) {
    for (uint32_t item = begin(row); item < end(row); ++item) {
      if (keeps(row, item)) out.Add(item);
    }
  });
  return out.Finish(ChildrenOf(vector));
}

bool ItemSearch::Matches(int row, uint32_t item) const {
  return !value_keys.IsNull(row) && !item_keys.IsNull(item) &&
         item_keys.data<Text>()[item] == value_keys.data<Text>()[row];
}

uint32_t ItemSearch::Find(int row) const {
  for (uint32_t item = lists.begin(row); item < lists.end(row); ++item) {
    if (Matches(row, item)) return item;
  }
  return kNoRow;
}

Zipped::Zipped(std::span<const Vector> arrays, Vector result) : lists(std::move(result)) {
  Range* ranges = lists.mutable_data<Range>();
  for (int row = 0; row < lists.size(); ++row) {
    uint32_t size = 0;
    for (const Vector& array : arrays)
      size = lists.IsNull(row) ? 0 : std::max(size, array.At<Range>(row).size);
    CheckItemCount(owners.size() + size);
    ranges[row] = {static_cast<uint32_t>(owners.size()), size};
    owners.insert(owners.end(), size, row);
  }
  std::vector<uint32_t> picks(owners.size());
  for (const Vector& array : arrays) {
    for (uint32_t item = 0; item < owners.size(); ++item) {
      const Range own = array.At<Range>(owners[item]);
      const uint32_t index = item - ranges[owners[item]].offset;
      picks[item] = index < own.size ? own.offset + index : kNoRow;
    }
    items.push_back(TakeOrNull(array.child(0), picks));
  }
}

Vector NullWherever(const Call& call, std::initializer_list<size_t> places) {
  Vector result = Vector::Flat(call.type, call.rows);
  for (const size_t place : places) AddNullsOf(call.args[place], result);
  return result;
}

void ListPicker::AddCopies(uint32_t item, int64_t count) {
  if (count <= 0) return;
  CheckItemCount(picks_.size() + count);
  picks_.insert(picks_.end(), count, item);
}

void ListPicker::AddAll(uint32_t begin, uint32_t end) {
  CheckItemCount(picks_.size() + (end - begin));
  for (uint32_t item = begin; item < end; ++item) Add(item);
}

Vector ListPicker::Finish(const std::vector<Vector>& sources) {
  std::vector<Vector> children;
  children.reserve(sources.size());
  for (const Vector& source : sources) children.push_back(TakeOrNull(source, picks_));
  return FinishWith(std::move(children));
}

Vector ListPicker::FinishWith(std::vector<Vector> children) {
  result_.SetChildren(std::move(children));
  return result_;
}

void CheckItemCount(Int128 items) {
  constexpr int64_t kMaxItems = 1 << 27;
  if (items <= kMaxItems) return;
  throw SqlError("COLLECTION_SIZE_LIMIT_EXCEEDED.FUNCTION",
                 "A function would make more than " + std::to_string(kMaxItems) +
                     " elements for one batch. Use smaller arrays, or lower spark.sql.batchRows.");
}

Vector CheckMapKeys(const Vector& maps) {
  const Lists lists(maps);
  const Vector keys = KeysOf(lists.items());
  const Text* key = keys.data<Text>();
  const std::vector<uint32_t> order = lists.SortedItems(keys);
  for (const uint32_t item : order) {
    if (keys.IsNull(item)) throw SqlError("NULL_MAP_KEY", "A map's key cannot be NULL.");
  }
  for (int row = 0; row < lists.rows(); ++row) {
    const auto items = std::span(order).subspan(lists.begin(row), lists.size(row));
    const auto key_of = [&](uint32_t item) { return key[item].view(); };
    const auto twice = std::ranges::adjacent_find(items, {}, key_of);
    if (twice == items.end()) continue;
    throw SqlError("DUPLICATED_MAP_KEY",
                   "A map would have the key " +
                       Display(lists.items().ValueAt(*twice), lists.items().type()) +
                       " twice. Remove the duplicates from its input.");
  }
  return maps;
}

}  // namespace minispark::sql
