// Turns the relations and expressions of one request into the analyzer's trees.
#pragma once

#include <map>

#include "driver/connect/frames.h"
#include "driver/connect/types.h"
#include "driver/sql/api/dataframe.h"
#include "driver/sql/api/session_state.h"
#include "executor/sql/functions/query_clock.h"
#include "spark/connect/relations.pb.h"

namespace minispark::connect {

// Its methods lie in the files of this folder, by topic. Errors are thrown.
class Translator {
 public:
  // The query of an `observe`'s metrics, to be run after the request's own.
  struct Observation {
    std::string name;
    int64_t plan = 0;
    sql::DataFrame metrics;
  };

  Translator(std::shared_ptr<sql::SessionState> session, Frames& frames)
      : session_(std::move(session)), frames_(frames) {}

  // A relation that is an action, such as `show` or those of the catalog, runs now.
  sql::DataFrame Frame(const pb::Relation& relation);
  // Of a query or a table. Its names keep their meaning for as long as the result lives.
  std::shared_ptr<const Binding> Bind(const pb::Relation& relation);
  // Of a relation that is SQL text, perhaps with DataFrames as arguments.
  ast::Statement StatementOf(const pb::Relation& relation);
  ast::ExprPtr Expr(const pb::Expression& expr);

  const std::vector<Observation>& observations() const { return observations_; }

 private:
  using Expressions = google::protobuf::RepeatedPtrField<pb::Expression>;
  using Strings = google::protobuf::RepeatedPtrField<std::string>;

  struct Translated {
    // A rel::Resolved, unless it uses columns of an outer query.
    ast::RelationPtr tree;
    sql::Revisions sources;
  };

  // translator.cc
  ast::RelationPtr Tree(const pb::Relation& relation);
  // The same where it may use the columns of an outer query.
  ast::RelationPtr InnerTree(const pb::Relation& relation);
  sql::AnalyzedPtr WithCache(const pb::Relation& relation, const sql::AnalyzedPtr& analyzed);
  ast::RelationPtr Step(const pb::Relation& relation);
  sql::DataFrame FrameOf(const ast::RelationPtr& tree) const { return {session_, tree}; }

  // sources.cc
  ast::RelationPtr Read(const pb::Relation& relation);
  ast::RelationPtr ReadTable(const pb::Read::NamedTable& table);
  ast::RelationPtr LocalRows(const std::vector<std::string_view>& streams,
                             const std::string& schema) const;
  ast::RelationPtr UploadedRows(const pb::ChunkedCachedLocalRelation& rows) const;
  ast::RelationPtr Query(const pb::Relation& relation);
  ast::RelationPtr WithRelations(const pb::Relation& relation);

  // steps.cc
  ast::RelationPtr Project(const pb::Project& project);
  ast::RelationPtr Aggregate(const pb::Aggregate& aggregate);
  ast::RelationPtr Join(const pb::Join& join);
  ast::RelationPtr LateralJoin(const pb::LateralJoin& join);
  ast::RelationPtr AsOfJoin(const pb::AsOfJoin& join);
  ast::RelationPtr SetOperation(const pb::SetOperation& operation);
  ast::RelationPtr Sample(const pb::Sample& sample);
  ast::RelationPtr Unpivot(const pb::Unpivot& unpivot);
  ast::RelationPtr Observe(const pb::Relation& relation);

  // python_calls.cc
  ast::ExprPtr PythonCall(const pb::CommonInlineUserDefinedFunction& function,
                          std::shared_ptr<const ast::Window> window = {});
  ast::RelationPtr PythonStep(const pb::Relation& relation);
  ast::RelationPtr PythonTable(const pb::CommonInlineUserDefinedTableFunction& function);

  // expressions.cc
  ast::Exprs Exprs(const Expressions& exprs);
  ast::ExprPtr Column(const std::string& name, std::optional<int64_t> plan) const;
  ast::Exprs Matches(const pb::Expression::UnresolvedRegex& regex) const;
  ast::ExprPtr Call(const std::string& name, const Expressions& args, bool distinct = false);
  ast::ExprPtr Alias(const pb::Expression::Alias& alias);
  ast::ExprPtr SortKey(const pb::Expression::SortOrder& order);
  ast::ExprPtr Over(const pb::Expression::Window& window);
  const pb::Relation& PlanOf(const pb::SubqueryExpression& subquery) const;
  ast::ExprPtr Subquery(const pb::SubqueryExpression& subquery);

  const std::shared_ptr<sql::SessionState> session_;
  Frames& frames_;
  const sql::QueryClock clock_;
  // Both by the id of a plan.
  std::map<int64_t, Translated> translated_;
  std::map<int64_t, const pb::Relation*> references_;
  // What the relation that is being translated has read so far.
  sql::Revisions sources_;
  // The tables of files that the request has read by their paths.
  std::vector<sql::TablePtr> read_;
  int open_subqueries_ = 0;
  int depth_ = 0;
  std::vector<Observation> observations_;
};

// Equal for two requests of the same DataFrame.
size_t HashOf(const google::protobuf::Message& plan);

}  // namespace minispark::connect
