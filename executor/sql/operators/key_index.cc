#include "executor/sql/operators/key_index.h"

#include "common/columnar/keys.h"
#include "common/serialization/hash.h"

namespace minispark::sql {
namespace {

// No text has this id, nor kNoId.
constexpr uint32_t kNullText = kNoId - 1;

template <class Table>
void Intern(Table& table, const Vector& flat, std::span<uint32_t> ids) {
  const auto look_up = [&](const Text* texts, std::span<uint32_t> found) {
    if constexpr (std::is_const_v<Table>) {
      table.Find(texts, found);
    } else {
      table.Insert(texts, found);
    }
  };
  const uint8_t* nulls = flat.nulls();
  if (nulls == nullptr) return look_up(flat.data<Text>(), ids);
  std::vector<uint32_t> rows(ids.size() + 1);
  size_t count = 0;
  for (size_t row = 0; row < ids.size(); ++row) {
    rows[count] = row;
    count += nulls[row] == 0;
  }
  std::vector<uint32_t> found(count);
  look_up(flat.Take({rows.data(), count}).data<Text>(), found);
  std::ranges::fill(ids, kNullText);
  for (size_t i = 0; i < count; ++i) ids[rows[i]] = found[i];
}

template <class Table>
std::vector<uint32_t> IdsOf(Table& table, const Vector& column) {
  std::vector<uint32_t> ids(column.size());
  if (column.type().is_nested()) {
    Intern(table, SortKeysOf({&column, 1}, {}, column.size()), ids);
  } else if (!column.is_flat() && column.entry_count() <= column.size()) {
    std::vector<uint32_t> entry_ids(column.entry_count());
    Intern(table, column.entries(), entry_ids);
    for (int row = 0; row < column.size(); ++row) ids[row] = entry_ids[column.EntryOf(row)];
  } else {
    Intern(table, column.Flatten(), ids);
  }
  return ids;
}

// Adds a flat column's numbers to keys of `width` words. A NULL adds nothing.
void PackNumbers(const Vector& flat, uint64_t* words, size_t width, int shift) {
  const uint8_t* nulls = flat.nulls();
  VisitLayout(flat.type().layout(), [&]<class T>(T) {
    if constexpr (IntegerElement<T> || std::is_floating_point_v<T>) {
      const T* values = flat.data<T>();
      for (int row = 0, rows = flat.size(); row < rows; ++row) {
        const T value = nulls != nullptr && nulls[row] != 0 ? T{} : values[row];
        uint64_t* key = words + row * width;
        if constexpr (std::is_same_v<T, Int128>) {
          std::memcpy(key, &value, sizeof value);
        } else if constexpr (std::is_floating_point_v<T>) {
          *key = internal::KeyWord(value);
        } else {
          *key |= uint64_t{static_cast<std::make_unsigned_t<T>>(value)} << shift;
        }
      }
    }
  });
}

}  // namespace

KeyIndex::KeyIndex(const std::vector<Type>& types) : columns_(types.size()) {
  int used_bits = 64;
  for (size_t i = 0; i < types.size(); ++i) {
    const Type& type = types[i];
    Column& column = columns_[i];
    column.is_interned = type.layout() >= Layout::kText;
    const int bits = column.is_interned   ? 32
                     : type.is_floating() ? 64
                                          : 8 * static_cast<int>(WidthOf(type.layout()));
    if (used_bits + bits > 64) {
      column.word = std::exchange(value_words_, value_words_ + (bits + 63) / 64);
      used_bits = bits;
    } else {
      column.word = value_words_ - 1;
      column.shift = std::exchange(used_bits, used_bits + bits);
    }
  }
  value_words_ = std::max<size_t>(value_words_, 1);
  table_ = WordTable(value_words_);
}

int64_t KeyIndex::bytes() const {
  int64_t bytes = table_.bytes();
  for (const Column& column : columns_) bytes += column.texts.bytes();
  return bytes;
}

template <class Self>
std::vector<uint64_t> KeyIndex::Pack(Self& self, const Batch& keys) {
  const size_t width = self.value_words_ + self.flag_words_;
  std::vector<uint64_t> words(width * keys.rows);
  for (size_t i = 0; i < keys.columns.size(); ++i) {
    auto& column = self.columns_[i];
    if (column.is_interned) {
      const std::vector<uint32_t> ids = IdsOf(column.texts, keys.columns[i]);
      for (size_t row = 0; row < ids.size(); ++row)
        words[row * width + column.word] |= uint64_t{ids[row]} << column.shift;
      continue;
    }
    const Vector flat = keys.columns[i].Flatten();
    PackNumbers(flat, words.data() + column.word, width, column.shift);
    if (flat.nulls() == nullptr || self.flag_words_ == 0) continue;
    for (int row = 0; row < keys.rows; ++row) {
      words[row * width + self.value_words_ + i / 64] |= uint64_t{flat.nulls()[row]} << (i % 64);
    }
  }
  return words;
}

bool KeyIndex::HasNullNumber(const Batch& keys) const {
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Vector& column = keys.columns[i];
    if (columns_[i].is_interned || column.nulls() == nullptr) continue;
    for (int row = 0; row < keys.rows; ++row) {
      if (column.IsNull(row)) return true;
    }
  }
  return false;
}

void KeyIndex::Insert(const Batch& keys, uint32_t* ids) {
  if (keys.rows == 0 || InsertByCodes(keys, ids)) return;
  if (flag_words_ == 0 && HasNullNumber(keys)) {
    flag_words_ = (columns_.size() + 63) / 64;
    table_ = table_.Widened(value_words_ + flag_words_);
  }
  table_.Insert(Pack(*this, keys).data(), {ids, static_cast<size_t>(keys.rows)});
}

// Where small dictionaries allow few combinations, each that occurs is looked up once.
bool KeyIndex::InsertByCodes(const Batch& keys, uint32_t* ids) {
  int64_t combinations = 1;
  for (const Vector& column : keys.columns) {
    combinations *= column.entry_count();
    if (column.is_flat() || combinations > keys.rows / 4) return false;
  }
  if (keys.rows < 4) return false;
  const int rows = keys.rows;
  std::fill_n(ids, rows, 0);
  for (const Vector& column : keys.columns) {
    const uint32_t* codes = column.codes();
    const uint32_t entries = column.entry_count();
    for (int row = 0; codes != nullptr && row < rows; ++row)
      ids[row] = ids[row] * entries + codes[row];
  }
  std::vector<uint32_t> id_of(combinations, kNoId);
  std::vector<uint32_t> first_rows;
  for (int row = 0; row < rows; ++row) {
    if (id_of[ids[row]] != kNoId) continue;
    id_of[ids[row]] = 0;
    first_rows.push_back(row);
  }
  Batch distinct = keys.Take(first_rows);
  for (Vector& column : distinct.columns) column = column.Flatten();
  std::vector<uint32_t> distinct_ids(first_rows.size());
  Insert(distinct, distinct_ids.data());
  for (size_t i = 0; i < first_rows.size(); ++i) id_of[ids[first_rows[i]]] = distinct_ids[i];
  for (int row = 0; row < rows; ++row) ids[row] = id_of[ids[row]];
  return true;
}

std::vector<uint32_t> KeyIndex::InsertAndListNew(const Batch& keys, uint32_t* ids) {
  const size_t before = size();
  Insert(keys, ids);
  std::vector<uint32_t> rows(size() - before);
  for (size_t row = 0, listed = 0; listed < rows.size(); ++row) {
    rows[listed] = row;
    listed += ids[row] == before + listed;
  }
  return rows;
}

void KeyIndex::Find(const Batch& keys, uint32_t* ids) const {
  table_.Find(Pack(*this, keys).data(), {ids, static_cast<size_t>(keys.rows)});
  for (size_t i = 0; flag_words_ == 0 && i < columns_.size(); ++i) {
    const Vector& column = keys.columns[i];
    if (columns_[i].is_interned || column.nulls() == nullptr) continue;
    for (int row = 0; row < keys.rows; ++row) ids[row] = column.IsNull(row) ? kNoId : ids[row];
  }
}

}  // namespace minispark::sql
