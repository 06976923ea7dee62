#include "executor/sql/functions/nested.h"

#include <algorithm>
#include <numeric>

#include "common/columnar/builder.h"
#include "executor/sql/display.h"

namespace minispark::sql {
namespace {

// Whether the children hold just the rows' items, in order.
bool IsCompact(const Vector& flat) {
  uint64_t next = 0;
  for (int row = 0; row < flat.size(); ++row) {
    const Range range = flat.data<Range>()[row];
    if (range.offset != next || (range.size > 0 && flat.IsNull(row))) return false;
    next += range.size;
  }
  return next == flat.child(0).size();
}

// Of compact lists. An item's row is the number of rows that end before it, which takes no branch.
std::vector<uint32_t> OwnersOf(const Vector& flat, size_t items) {
  std::vector<uint32_t> owners(items + 1);
  for (const Range range : std::span(flat.data<Range>(), flat.size()))
    ++owners[range.offset + range.size];
  owners.pop_back();
  std::partial_sum(owners.begin(), owners.end(), owners.begin());
  return owners;
}

// For each row that is not NULL, what `find(row, range, keys)` gives. The items of the range are
// comparable in `keys`, and `find` has their element type as its template argument.
template <class Find>
std::vector<uint32_t> SearchRows(Vector lists, const Find& find) {
  if (lists.child(0).type().is_nested()) lists = Lists(lists).vector;
  const Vector keys = Comparable(lists.child(0));
  std::vector<uint32_t> indexes(lists.size(), kNoRow);
  VisitComparable(keys, [&]<class T>(T) {
    for (int row = 0; row < lists.size(); ++row) {
      if (lists.IsNull(row)) continue;
      indexes[row] = find.template operator()<T>(row, lists.At<Range>(row), keys);
    }
  });
  return indexes;
}

template <bool kGreatest>
std::vector<uint32_t> FindExtremes(const Vector& arrays) {
  return SearchRows(arrays, []<class T>(int, Range range, const Vector& keys) {
    uint32_t best = 0;
    while (best < range.size && keys.IsNull(range.offset + best)) ++best;
    if (best == range.size) return kNoRow;
    T best_key = keys.At<T>(range.offset + best);
    for (uint32_t index = best + 1; index < range.size; ++index) {
      if (keys.IsNull(range.offset + index)) continue;
      const T key = keys.At<T>(range.offset + index);
      const bool better = kGreatest ? SqlLess(best_key, key) : SqlLess(key, best_key);
      best += (index - best) & -uint32_t{better};
      best_key = better ? key : best_key;
    }
    return best;
  });
}

}  // namespace

std::vector<uint32_t> Ascending(size_t size, uint32_t first) {
  std::vector<uint32_t> numbers(size);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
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

Vector Comparable(const Vector& values) {
  if (!values.type().is_nested()) return values;
  return values.is_constant() ? values.WithEntries(KeysOf(values.entries())) : KeysOf(values);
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

bool HasNullItem(const Vector& lists, int row) {
  const Vector& items = lists.child(0);
  const Range range = lists.At<Range>(row);
  for (uint32_t index = 0; items.nulls() != nullptr && index < range.size; ++index) {
    if (items.IsNull(range.offset + index)) return true;
  }
  return false;
}

Vector TakeItems(const Vector& lists, size_t child, std::vector<uint32_t> indexes) {
  for (int row = 0; row < lists.size(); ++row) {
    if (indexes[row] != kNoRow) indexes[row] += lists.At<Range>(row).offset;
  }
  return TakeOrNull(lists.child(child), indexes);
}

std::vector<uint32_t> FindItems(const Vector& lists, const Vector& values) {
  const Vector wanted = Comparable(values);
  return SearchRows(lists, [&]<class T>(int row, Range range, const Vector& keys) {
    if (wanted.IsNull(row)) return kNoRow;
    const T& key = wanted.At<T>(row);
    for (uint32_t index = 0; index < range.size; ++index) {
      const uint32_t item = range.offset + index;
      if (SqlEqual(keys.At<T>(item), key) && !keys.IsNull(item)) return index;
    }
    return kNoRow;
  });
}

std::vector<uint32_t> FindExtremes(const Vector& arrays, bool greatest) {
  return greatest ? FindExtremes<true>(arrays) : FindExtremes<false>(arrays);
}

Lists::Lists(const Vector& any) : vector(any.Flatten()) {
  if (IsCompact(vector)) return;
  const Vector flat = vector;
  Vector result = Vector::Flat(flat.type(), flat.size());
  AddNullsOf(flat, result);
  ListPicker picker(std::move(result));
  picker.ForEachRow([&](int row) {
    const Range range = flat.data<Range>()[row];
    picker.AddAll(range.offset, range.offset + range.size);
  });
  vector = picker.Finish(children());
}

std::vector<Vector> Lists::children() const {
  std::vector<Vector> all(vector.type().children().size());
  for (size_t i = 0; i < all.size(); ++i) all[i] = items(i);
  return all;
}

std::vector<uint32_t> Lists::Owners() const { return OwnersOf(vector, items().size()); }

Vector Lists::ItemsAt(uint32_t index, Indexes rows) const {
  std::vector<uint32_t> picks(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) picks[i] = begin(rows[i]) + index;
  return items().Take(picks);
}

std::vector<uint32_t> Lists::SortedItems(const Vector& keys, SortOrder order) const {
  std::vector<uint32_t> sorted = Ascending(keys.size());
  VisitComparable(keys, [&]<class T>(T) {
    const auto precedes = [=, key = keys.data<T>(), nulls = keys.nulls()](uint32_t a, uint32_t b) {
      if (nulls != nullptr && (nulls[a] | nulls[b]) != 0) {
        return nulls[a] == nulls[b] ? a < b : (nulls[a] != 0) == order.nulls_first;
      }
      const T& first = key[order.descending ? b : a];
      const T& second = key[order.descending ? a : b];
      return a < b ? !SqlLess(second, first) : SqlLess(first, second);
    };
    for (int row = 0; row < rows(); ++row)
      std::sort(sorted.begin() + begin(row), sorted.begin() + end(row), precedes);
  });
  return sorted;
}

Zipped::Zipped(std::span<const Vector> arrays, Vector result) : lists(std::move(result)) {
  Range* ranges = lists.mutable_data<Range>();
  uint32_t total = 0;
  for (int row = 0; row < lists.size(); ++row) {
    uint32_t size = 0;
    for (const Vector& array : arrays)
      size = lists.IsNull(row) ? 0 : std::max(size, array.At<Range>(row).size);
    CheckItemCount(Int128{total} + size);
    ranges[row] = {std::exchange(total, total + size), size};
  }
  owners = OwnersOf(lists, total);
  for (const Vector& array : arrays) {
    ListPicker picker(Vector::Flat(array.type(), lists.size()));
    picker.ForEachRow([&](int row) {
      const Range own = lists.IsNull(row) ? Range{} : array.At<Range>(row);
      picker.AddAll(own.offset, own.offset + own.size);
      picker.AddCopies(kNoRow, ranges[row].size - own.size);
    });
    items.push_back(picker.Finish({array.child(0)}).child(0));
  }
}

Vector NullWherever(const Call& call, std::initializer_list<size_t> places) {
  Vector result = Vector::Flat(call.type, call.rows);
  for (const size_t place : places) AddNullsOf(call.args[place], result);
  return result;
}

void ListPicker::AddCopies(uint32_t item, int64_t copies) {
  if (copies <= 0) return;
  CheckItemCount(Int128{count()} + copies);
  std::fill_n(Room(copies), copies, item);
  picks_.Advance(copies * sizeof item);
}

// Writing more than is needed spares short lists a branch that depends on their size.
void ListPicker::AddAll(uint32_t begin, uint32_t end) {
  constexpr uint32_t kStep = 16;
  const uint32_t size = end - begin;
  CheckItemCount(Int128{count()} + size);
  uint32_t* out = Room(size + kStep);
  for (uint32_t first = begin; first < end; first += kStep, out += kStep)
    std::iota(out, out + kStep, first);
  picks_.Advance(size * sizeof begin);
}

Vector ListPicker::Finish(const std::vector<Vector>& sources) {
  const Indexes picks(reinterpret_cast<const uint32_t*>(picks_.data()), count());
  std::vector<Vector> children;
  children.reserve(sources.size());
  for (const Vector& source : sources) children.push_back(TakeOrNull(source, picks));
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
