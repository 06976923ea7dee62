#pragma once

#include <span>
#include <vector>

#include "common/columnar/vector.h"
#include "executor/sql/operators/id_tables.h"

namespace minispark::sql {

// Numbers the distinct rows of some key columns from 0, in the order in which they first come. Keys
// are equal as for GROUP BY. Each is packed into words, in which a text or a nested value is its id
// in a table of its column's own. `Find` is thread-safe.
class KeyIndex {
 public:
  explicit KeyIndex(const std::vector<Type>& types);

  void Insert(const Batch& keys, uint32_t* ids);
  // Also gives the first row of each key that it lacked.
  std::vector<uint32_t> InsertAndListNew(const Batch& keys, uint32_t* ids);
  // kNoId for a key that it lacks.
  void Find(const Batch& keys, uint32_t* ids) const;

  size_t size() const { return table_.size(); }
  int64_t bytes() const;

 private:
  struct Column {
    size_t word = 0;
    int shift = 0;
    bool is_interned = false;
    TextTable texts;
  };

  bool HasNullNumber(const Batch& keys) const;
  bool InsertByCodes(const Batch& keys, uint32_t* ids);
  template <class Self>
  static std::vector<uint64_t> Pack(Self& self, const Batch& keys);

  std::vector<Column> columns_;
  size_t value_words_ = 0;
  // After the values, a bit for each column. There are none until a number is NULL.
  size_t flag_words_ = 0;
  WordTable table_{0};
};

}  // namespace minispark::sql
