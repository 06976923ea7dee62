// Values as keys, by the rules of GROUP BY and ORDER BY: NULL equals NULL, NaN equals NaN and is
// the greatest number, and the two zeros are one.
#pragma once

#include <span>

#include "common/columnar/vector.h"

namespace minispark::sql {

struct SortOrder {
  bool operator==(const SortOrder&) const = default;

  bool descending = false;
  bool nulls_first = true;
};

// Appends bytes that compare as the row's value does. No such key is a prefix of another, so those
// of several columns may follow each other.
void WriteSortKey(const Vector& vector, int row, SortOrder order, ByteWriter& out);

// The same for all rows of some columns, as a flat binary vector. With no orders, all ascend.
Vector SortKeysOf(std::span<const Vector> columns, std::span<const SortOrder> orders, int rows);

// One for each row. They are the same in every process.
void HashRows(std::span<const Vector> columns, std::span<uint64_t> hashes);
uint64_t HashOf(const Text& text);

}  // namespace minispark::sql
