// The values that the clauses of an UPDATE or MERGE give to columns and their fields.
#pragma once

#include "driver/sql/delta/row_changes.h"

namespace minispark::sql::delta {

// A column with the place of the clause that applies to a row, or NULL.
inline constexpr char kClause[] = "$clause";

struct Assignment {
  size_t clause = 0;
  // The place of the column, and then that of each field.
  std::vector<int> path;
  ast::ExprPtr value;
  // Of the query's column that has the value.
  std::string name;
};

class Assignments {
 public:
  // Throws for a mistake in a clause. `source` may be null. The references must outlive this.
  Assignments(Schema schema, const RowChanges& changes, AnalyzedPtr source, const Config& config);

  const std::vector<Assignment>& all() const { return all_; }
  // The table's columns, after the clauses that do `action`. `rows` has kClause, the values, and
  // unless they are to be inserted, the columns as they were.
  PlanPtr Applied(const PlanPtr& rows, ast::RowChange::Action action) const;

 private:
  std::vector<int> PathOf(const ast::Expr& column) const;
  void AddThoseOf(size_t place);
  // What a clause makes of `old`, which lies at `path`.
  ExprPtr Assigned(const PlanPtr& rows, size_t clause, const std::vector<int>& path,
                   const Field& field, const ExprPtr& old) const;

  const Schema schema_;
  const RowChanges& changes_;
  const AnalyzedPtr source_;
  const Config& config_;
  std::vector<Assignment> all_;
};

// As relation["name"].
ast::ExprPtr ColumnOf(const AnalyzedPtr& relation, const std::string& name);

// Gives the table those of the source's columns that a clause assigns and that it lacks.
void EvolveSchema(Transaction& transaction, const RowChanges& changes, const Analyzed& source);

}  // namespace minispark::sql::delta
