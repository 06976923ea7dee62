#pragma once

#include <optional>

#include "common/columnar/vector.h"
#include "executor/sql/key_filter.h"
#include "executor/sql/operators/id_tables.h"

namespace minispark::sql {

// Whether the type is stored as an integer of at most 64 bits.
inline bool HasWordKeys(const Type& type) { return type.layout() <= Layout::kInt64; }

// Widens `bounds` to the column's values that are not NULL. Its type `HasWordKeys`.
void Include(const Vector& keys, std::optional<KeyBounds>& bounds);

// A set of integers that lie close together, with a bit for each possible one. Its members are
// numbered by counting bits, so it is a hash table without hashing or collisions.
class KeyBitmap {
 public:
  static bool Suits(KeyBounds bounds, int64_t rows);

  explicit KeyBitmap(KeyBounds bounds);

  // NULLs are left out.
  void Add(const Vector& keys);
  // As KeyFilter's.
  int Select(const Vector& keys, uint32_t* out) const;

  // Call after the last `Add`, and before `IdsOf`. Gives the number of members.
  size_t Number();
  // In the order of the keys, and only for the rows that `Select` gave.
  void IdsOf(const Vector& keys, Indexes members, uint32_t* ids) const;

  int64_t bytes() const { return words_.bytes(); }

 private:
  struct Word {
    uint32_t bits;
    uint32_t members_before;
  };

  const uint64_t least_;
  const uint64_t places_;
  // The last is empty, and stands for all keys out of bounds.
  DenseArray<Word> words_;
};

}  // namespace minispark::sql
