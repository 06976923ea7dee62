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

// For each row of the columns, bytes that compare as its values do, as a flat binary vector. No
// such key is a prefix of another. With no orders, all ascend.
Vector SortKeysOf(std::span<const Vector> columns, std::span<const SortOrder> orders, int rows);

// One for each row. They are the same in every process.
void HashRows(std::span<const Vector> columns, std::span<uint64_t> hashes);
uint64_t HashOf(const Text& text);

}  // namespace minispark::sql
