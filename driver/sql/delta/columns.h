// How the values of a query become those of a table's columns.
#pragma once

#include "driver/sql/delta/snapshot.h"
#include "executor/sql/expr.h"

namespace minispark {
class Config;
}

namespace minispark::sql::delta {

// For SQL's INSERT, UPDATE and MERGE, where Delta takes all that a CAST does in ANSI mode. The
// fields of structs go by name if they share any name with the column's, and else by place.
ExprPtr StoreAs(const ExprPtr& value, const Field& column, const Config& config);

// `table` with the columns and struct fields that only `rows` has, which may be NULL. With
// `strict`, it throws where the table could hold a value only with a cast that may lose something.
Schema MergeSchemas(const Schema& table, const Schema& rows, bool strict);

// As a new table gets a query's columns.
Schema NewColumns(const Schema& rows);

// Gives the metadata these columns.
void SetSchema(const Schema& schema, Metadata& metadata);

}  // namespace minispark::sql::delta
