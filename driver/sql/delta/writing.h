// Creates Delta tables, and appends to or overwrites them.
#pragma once

#include "driver/sql/delta/transaction.h"

namespace minispark::sql::delta {

struct SaveRequest {
  FileTarget target;
  // An overwrite replaces only the rows that meet it, as with the option replaceWhere.
  ast::ExprPtr replaced;
  // Whether values are cast as by SQL's INSERT. Otherwise they must fit without loss.
  bool casts = false;
};

// Columns go by name. It creates the table if there is none. False if nothing is to be written.
bool Save(SessionState& session, const SaveRequest& request, const PlanPtr& rows,
          internal::Where where);

// Throws if files of another format are to go into a Delta table's folder. Its readers would not
// see an append, and an overwrite would destroy all versions.
void CheckIsNoTable(const FileTarget& target);

struct TableDefinition {
  // Empty to take those of the rows, or of the table that is there.
  Schema columns;
  std::vector<std::string> partition_columns;
  ast::Options properties;
  std::string comment;
  // A table that is there gets a new version, and keeps its history.
  bool replaces = false;
};

// Of `target`, it uses the path and the options. `rows` may be null. Without them and `replaces`, a
// table that is there stays, if it agrees.
void CreateTable(SessionState& session, const FileTarget& target, const TableDefinition& definition,
                 const PlanPtr& rows, internal::Where where);

}  // namespace minispark::sql::delta
