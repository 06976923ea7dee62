// DELETE, UPDATE and MERGE. They rewrite the files in which a row changes, and no others.
#pragma once

#include "driver/sql/delta/transaction.h"

namespace minispark::sql::delta {

struct RowChanges {
  // What may stand before the table's columns.
  ast::Name qualifier;
  // Of a MERGE. Without a source, no row is matched by it.
  ast::RelationPtr source;
  ast::ExprPtr condition;
  std::vector<ast::RowChange> clauses;
  // Whether the table gets the source's new columns that a clause assigns.
  bool evolves = false;
};

struct ChangedRows {
  int64_t updated = 0;
  int64_t deleted = 0;
  int64_t inserted = 0;
  // Those that stay the same in files that were rewritten.
  int64_t copied = 0;
};

// It does not commit.
ChangedRows ChangeRows(Transaction& transaction, RowChanges changes);

}  // namespace minispark::sql::delta
