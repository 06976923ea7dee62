#include "driver/sql/delta/assignments.h"

#include <absl/strings/str_format.h>

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "driver/sql/delta/columns.h"
#include "driver/sql/optimizer/rewrite.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/resolve.h"

namespace minispark::sql::delta {
namespace {

using Action = ast::RowChange::Action;

// The last of that name.
ExprPtr OutputOf(const PlanPtr& plan, const std::string& name) {
  return std::ranges::find(plan->output.rbegin(), plan->output.rend(), name, &Attribute::name)
      ->AsExpr();
}

void RefuseAggregates(const ast::Expr& expr) {
  if (expr.window != nullptr || (expr.kind == ast::Expr::Kind::kCall &&
                                 FindFunction(expr.name) == FunctionKind::kAggregate)) {
    expr.position.Fail("DELTA_AGGREGATION_NOT_SUPPORTED",
                       "A new value cannot come from an aggregate or window function. Put that "
                       "into a subquery or the source of a MERGE.");
  }
  for (const ast::ExprPtr& arg : expr.args) RefuseAggregates(*arg);
}

// The first field of `wanted`, at any depth, that `given` lacks although its fields go by name.
std::optional<std::string> MissingField(const Type& given, const Type& wanted) {
  if (!wanted.is_nested() || given.id() != wanted.id()) return std::nullopt;
  const Schema& parts = given.children();
  const bool by_name =
      wanted.is(TypeId::kStruct) && std::ranges::any_of(parts, [&](const Field& part) {
        return FindField(wanted.children(), part.name).has_value();
      });
  for (int place = 0; place < wanted.children().size(); ++place) {
    const Field& field = wanted.children()[place];
    const std::optional<int> found = by_name ? FindField(parts, field.name) : place;
    if (!found || *found >= parts.size()) return field.name;
    if (auto missing = MissingField(parts[*found].type, field.type)) return missing;
  }
  return std::nullopt;
}

// The column and its fields, without a qualifier.
ast::Name Unqualified(const ast::Expr& column, const ast::Name& qualifier) {
  if (column.kind != ast::Expr::Kind::kColumn) {
    column.position.Fail("DELTA_MERGE_UNEXPECTED_ASSIGNMENT_KEY",
                         "Only a column or a struct's field can be assigned.");
  }
  const ast::Name& parts = column.parts;
  for (size_t size = std::min(qualifier.size(), parts.size() - 1); size > 0; --size) {
    if (std::equal(qualifier.end() - size, qualifier.end(), parts.begin(), SameLetters)) {
      return {parts.begin() + size, parts.end()};
    }
  }
  return parts;
}

}  // namespace

Assignments::Assignments(Schema schema, const RowChanges& changes, AnalyzedPtr source,
                         const Config& config)
    : schema_(std::move(schema)), changes_(changes), source_(std::move(source)), config_(config) {
  for (size_t place = 0; place < changes.clauses.size(); ++place) AddThoseOf(place);
}

std::vector<int> Assignments::PathOf(const ast::Expr& column) const {
  std::vector<int> path;
  Type type = Type::Struct(schema_);
  for (const std::string& part : Unqualified(column, changes_.qualifier)) {
    const auto place = type.is(TypeId::kStruct) ? FindField(type.children(), part) : std::nullopt;
    if (!place) {
      column.position.Fail("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION",
                           "The table has no column or field " + QuotedName(column.parts) + ".");
    }
    path.push_back(*place);
    type = Type(type.children()[*place].type);
  }
  return path;
}

void Assignments::AddThoseOf(size_t place) {
  const ast::RowChange& clause = changes_.clauses[place];
  const auto add = [&](std::vector<int> path, const ast::ExprPtr& value) {
    RefuseAggregates(*value);
    for (const Assignment& other : all_) {
      const auto [mine, theirs] = std::ranges::mismatch(path, other.path);
      if (other.clause != place || (mine != path.end() && theirs != other.path.end())) continue;
      value->position.Fail("DELTA_CONFLICT_SET_COLUMN",
                           "`" + schema_[path[0]].name + "` is assigned twice.");
    }
    all_.push_back({place, std::move(path), value, "$value" + std::to_string(all_.size())});
  };
  if (clause.columns.size() != clause.values.size()) {
    throw SqlError("ASSIGNMENT_ARITY_MISMATCH",
                   absl::StrFormat("There are %d values for %d columns.", clause.values.size(),
                                   clause.columns.size()));
  }
  for (size_t i = 0; i < clause.columns.size(); ++i) {
    add(PathOf(*clause.columns[i]), clause.values[i]);
  }
  if (!clause.assigns_all) return;
  // Under evolution, the fields that the source's structs lack keep their values.
  const std::function<void(const std::vector<int>&, const Type&, const Type&, const ast::ExprPtr&)>
      add_all = [&](const auto& path, const Type& type, const Type& from, const auto& value) {
        if (!changes_.evolves || clause.action != Action::kUpdate || !type.is(TypeId::kStruct) ||
            !MissingField(from, type)) {
          return add(path, value);
        }
        for (const Field& part : from.children()) {
          const int inner = *FindField(type.children(), part.name);
          const auto name = ast::Literal(TypeId::kString, Value::Bytes(part.name));
          add_all(Concat(path, {inner}), type.children()[inner].type, part.type,
                  ast::Call("get_field", {value, name}));
        }
      };
  const Schema given = SchemaOf(source_->plan->output);
  for (int column = 0; column < schema_.size(); ++column) {
    const std::string& name = schema_[column].name;
    if (const std::optional<int> found = FindField(given, name)) {
      add_all({column}, schema_[column].type, given[*found].type, ColumnOf(source_, name));
    } else if (!changes_.evolves) {
      throw SqlError(
          "DELTA_MERGE_UNRESOLVED_EXPRESSION",
          "With *, the source needs every column of the table. It lacks `" + name + "`.");
    }
  }
}

ExprPtr Assignments::Assigned(const PlanPtr& rows, size_t clause, const std::vector<int>& path,
                              const Field& field, const ExprPtr& old) const {
  bool is_within = false;
  for (const Assignment& each : all_) {
    if (each.clause != clause || std::ranges::mismatch(path, each.path).in1 != path.end()) continue;
    is_within = true;
    if (each.path != path) continue;
    const ExprPtr value = OutputOf(rows, each.name);
    const auto missing = MissingField(value->type, field.type);
    if (missing && !changes_.evolves && changes_.clauses[clause].action == Action::kUpdate) {
      each.value->position.Fail("DELTA_UPDATE_SCHEMA_MISMATCH_EXPRESSION",
                                "The value for `" + field.name + "` lacks the field `" + *missing +
                                    "`. Give all fields, or set single ones.");
    }
    return StoreAs(value, field, config_);
  }
  if (!is_within) return old;
  Exprs parts;
  for (const Field& part : field.type.children()) {
    const ExprPtr name = MakeLiteral(TypeId::kString, Value::Bytes(part.name));
    parts.push_back(Assigned(rows, clause, Concat(path, {static_cast<int>(parts.size())}), part,
                             ResolveCall("get_field", {old, name}, config_)));
  }
  return MakeCall("named_struct", old->type, std::move(parts));
}

PlanPtr Assignments::Applied(const PlanPtr& rows, Action action) const {
  node::Project values;
  Attributes output;
  for (const Field& field : schema_) {
    const Type type = WithNullableChildren(field.type);
    const ExprPtr old =
        action == Action::kInsert ? MakeLiteral(type, {}) : OutputOf(rows, field.name);
    Exprs branches;
    for (size_t clause = 0; clause < changes_.clauses.size(); ++clause) {
      if (changes_.clauses[clause].action != action) continue;
      const ExprPtr value = Assigned(rows, clause, {static_cast<int>(output.size())}, field, old);
      if (value == old) continue;
      const ExprPtr number = MakeLiteral(TypeId::kInt, Value::Integer(clause));
      branches.insert(branches.end(), {MakeTest("=", {OutputOf(rows, kClause), number}), value});
    }
    values.exprs.push_back(branches.empty() ? old
                                            : MakeCall("case", type, Concat(branches, {old})));
    output.push_back(Attribute::New(field.name, type));
  }
  return MakePlan(std::move(values), {rows}, std::move(output));
}

ast::ExprPtr ColumnOf(const AnalyzedPtr& relation, const std::string& name) {
  return ast::Make({.kind = ast::Expr::Kind::kColumn, .parts = {name}, .source = relation});
}

void EvolveSchema(Transaction& transaction, const RowChanges& changes, const Analyzed& source) {
  Schema assigned = SchemaOf(source.plan->output);
  std::erase_if(assigned, [&](const Field& field) {
    return std::ranges::none_of(changes.clauses, [&](const ast::RowChange& clause) {
      return clause.assigns_all || std::ranges::any_of(clause.columns, [&](const auto& column) {
               return SameLetters(Unqualified(*column, changes.qualifier)[0], field.name);
             });
    });
  });
  Metadata metadata = transaction.table().metadata;
  SetSchema(MergeSchemas(transaction.table().schema, assigned, /*strict=*/false), metadata);
  transaction.SetMetadata(std::move(metadata));
}

}  // namespace minispark::sql::delta
