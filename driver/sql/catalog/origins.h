// A plan scans tables whose files were listed when it was analyzed. Each table remembers where it
// came from, so that a plan that is kept, such as a DataFrame's, can be brought up to date.
#pragma once

#include <functional>

#include "driver/sql/catalog/relations.h"

namespace minispark::sql {

// A later moment is greater, in all sessions of the process.
int64_t NextMoment();

// Each of these four gives the same table, by a pointer that also holds its origin.
TablePtr OfFiles(const TablePtr& table, FileSource files, int64_t listed_at);
// `table` must be from `OfFiles`.
TablePtr OfCatalog(const TablePtr& table, const CatalogName& name, const std::string& revision);
// For one that computes its rows from `input`. `over` makes the same of another input.
TablePtr OfQuery(const TablePtr& table, const PlanPtr& input,
                 std::function<TablePtr(const PlanPtr&)> over);
// For a cache. Once that is out of date, a renewed plan computes its rows from `input`.
TablePtr OfCachedQuery(const TablePtr& table, const PlanPtr& input);

TablePtr WithOriginOf(const TablePtr& table, const TablePtr& other);
// Null unless it is of files.
const FileSource* FilesBehind(const TablePtr& table);

// The same query, of its tables as they are now. As in Spark, files that were read by their path
// stay the same when others are appended, unless a cache has their rows. Gives its argument if
// nothing has changed.
PlanPtr Renewed(const PlanPtr& plan, SessionState& session, Revisions* used = nullptr);
AnalyzedPtr Renewed(const AnalyzedPtr& query, SessionState& session, Revisions* used = nullptr);

}  // namespace minispark::sql
