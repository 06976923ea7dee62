// The analyzer's inside. Resolver's methods are in the files that its comments name.
#pragma once

#include <span>

#include "driver/sql/analyzer/column_names.h"
#include "driver/sql/analyzer/scope.h"
#include "executor/sql/functions/resolve.h"

namespace minispark::sql {

// Where an expression stands.
struct Context {
  // When a name may mean one of the selection's items.
  enum class Aliases { kNever, kAfterColumns, kAfterGroupKeys, kFirst };

  const Scope* scope = nullptr;
  // For errors: "a WHERE clause".
  const char* place = "";
  // That of the query around this one.
  const Context* outer = nullptr;
  // Whether names may also come from the scope's `below`.
  bool looks_below = false;

  // Takes the aggregates and window functions that the two flags allow.
  Selection* selection = nullptr;
  bool allows_aggregates = false;
  bool allows_windows = false;
  Aliases aliases = Aliases::kNever;
  bool in_aggregate = false;
  // In a pivot: the rows that aggregates are to see.
  ExprPtr aggregate_filter;

  // The parameters of the lambdas around it, the innermost last.
  Exprs variables;
};

// An expression as a column of a result.
struct Item {
  static Item Of(const ScopeColumn& column) {
    return {column.attribute.AsExpr(), column.attribute.name, column.qualifier, column.identity,
            column.attribute.metadata};
  }

  ExprPtr expr;
  std::string name;
  ast::Name qualifier;
  int identity = NewColumnId();
  std::string metadata;
};
using Items = std::vector<Item>;

// A node::Generate, and the columns that it adds.
struct Generator {
  node::Generate node;
  Attributes output;
};

// Analyzes one query.
class Resolver {
 public:
  // Without a `source`, no table is found.
  Resolver(RelationSource* source, const Config& config);

  // analyzer.cc
  AnalyzedPtr Analyze(const ast::Relation& relation);
  ExprPtr Constant(const ast::ExprPtr& expr, const char* place);

 private:
  struct Cte {
    std::string name;
    Scope scope;
    bool is_correlated = false;
    // A projection, until a second use makes it a node::Shared.
    std::shared_ptr<Plan> first_use;
    int shared_id = NewColumnId();
    // While a recursive one is being defined it has no scope. After its anchor, it has this.
    std::shared_ptr<const Table> previous_level;
    bool uses_itself = false;
  };

  // What a view does not see of the query that uses it.
  struct Surroundings {
    const Context* outer = nullptr;
    std::vector<Cte> ctes;
    // The names of relations, each with its join hint.
    ast::Options hints;
  };

  // analyzer.cc: relations with no input or one.
  Scope Relation(const ast::Relation& relation);
  Scope Input(const ast::Relation& relation) { return Relation(*relation.inputs.at(0)); }
  // As `Relation`, for a query that may use the columns of `outer`.
  Scope Nested(const ast::Relation& relation, const Context& outer);
  Context ContextOf(const Scope& scope, const char* place) const;
  void ApplyHints(const std::string& name, Scope& scope) const;
  Scope SelectInput(const ast::Relation& select);
  Scope Step(const ast::rel::Named& node, const ast::Relation& relation);
  Scope Step(const ast::rel::Function& node, const ast::Relation& relation);
  Scope Step(const ast::rel::Values& node, const ast::Relation& relation);
  Scope Step(const ast::rel::Scan& node, const ast::Relation& relation);
  Scope Step(const ast::rel::Resolved& node, const ast::Relation& relation);
  Scope Step(const ast::rel::Alias& node, const ast::Relation& relation);
  void Rename(const ast::rel::Alias& alias, const ast::Position& at, Scope& scope) const;

  // ctes.cc
  Scope Step(const ast::rel::With& node, const ast::Relation& relation);
  void DefineCtes(const ast::rel::With& node, const ast::Relation& relation);
  // For the definition of a CTE that may use itself.
  Scope Recursive(const ast::Relation& definition);
  Scope Repeat(size_t cte, const Scope& anchor, const Scope& step, const ast::Relation& definition);
  bool IsCorrelated(const PlanPtr& plan) const;
  Scope UseCte(Cte& cte, const ast::Position& at);

  // routines.cc: what a session defines, and calls that stand for others.
  // Null unless it is a function of the session, or one that only the analyzer knows.
  ExprPtr OwnCall(const ast::Expr& call, const Context& context);
  std::optional<Scope> OwnTable(const ast::Expr& call);
  // Resolves `meant`, which also names the call's column.
  ExprPtr ResolveAs(const ast::Expr& call, const ast::ExprPtr& meant, const Context& context);
  // The call of a built-in function, with no argument by name.
  static ast::ExprPtr ByPlace(const ast::Expr& call);
  ast::Name Identifier(const ast::Expr& call);
  std::optional<Item> FindVariable(const ast::Expr& name, size_t& length) const;
  // The body, with the arguments in place of the parameters. That of a table is a subquery.
  ExprPtr Inline(const ast::Routine& routine, const ast::Expr& call, const Context& context);
  PlanPtr TableBody(const ast::Routine& routine, const ast::Expr& call, const Context& context);

  // time_windows.cc
  static bool IsTimeWindow(const ast::Expr& expr);
  ExprPtr TimeWindow(const ast::Expr& call, const Context& context);
  ExprPtr WindowTime(const ExprPtr& window, const ast::Position& at) const;
  // Builds the selection, whose input first gets the column of its time window.
  Scope Finish(Selection& selection) const;

  // steps.cc: what keeps the rows or the columns of its input.
  Scope Step(const ast::rel::Limit& node, const ast::Relation& relation);
  Scope Step(const ast::rel::Hint& node, const ast::Relation& relation);
  Scope Step(const ast::rel::Repartition& node, const ast::Relation& relation);
  Scope Step(const ast::rel::Rename& node, const ast::Relation& relation);
  Scope Step(const ast::rel::Drop& node, const ast::Relation& relation);
  Scope Step(const ast::rel::Deduplicate& node, const ast::Relation& relation);
  Scope Step(const ast::rel::Sample& node, const ast::Relation& relation);
  Scope Repartition(const ast::rel::Repartition& node, Scope scope);
  // Hidden columns stay, with the values of the row that is kept.
  Scope Deduplicate(const ast::Names& keys, Scope scope);

  // filter_and_sort.cc: the steps that may use more than their input's columns.
  Scope Step(const ast::rel::Filter& node, const ast::Relation& relation);
  Scope Step(const ast::rel::Sort& node, const ast::Relation& relation);
  // These take either a condition or a sort.
  Scope FilterOrSort(Scope scope, const ast::ExprPtr& condition, const ast::rel::Sort* sort);
  Scope ByOwnColumns(Scope scope, const ast::ExprPtr& condition, const ast::rel::Sort* sort);
  // `sort` may be null.
  Scope ByFallback(const Fallback& fallback, const ast::rel::Sort* sort);
  // With the columns of the scopes below it, as hidden ones.
  Scope WithColumnsBelow(Scope scope) const;

  // select.cc
  Scope Step(const ast::rel::Select& node, const ast::Relation& relation);
  Scope Step(const ast::rel::WithColumns& node, const ast::Relation& relation);
  // `sort` may be null. `looks_below` is for its keys.
  Scope Select(const ast::rel::Select& node, Scope input, const ast::rel::Sort* sort,
               bool looks_below = false);
  Scope PipeAggregate(const ast::rel::Select& node, Scope input, const ast::rel::Sort* sort);
  void AddItem(const ast::ExprPtr& item, const Context& context);
  void GroupBy(const ast::rel::Select& node, Context context);
  std::vector<SortKey> SortKeys(const ast::rel::Sort& sort, const Context& context);

  // joins.cc
  Scope Step(const ast::rel::Join& node, const ast::Relation& relation);
  static bool IsJoinHint(std::string_view name);
  Scope Join(const ast::rel::Join& node, const Scope& left, const Scope& right,
             const ast::Position& at);
  Scope JoinUsing(node::Join join, const ast::Names& names, const Scope& left, const Scope& right,
                  const ast::Position& at);
  Scope LateralJoin(const ast::rel::Join& node, Scope left, const ast::Relation& right);

  // set_operations.cc
  Scope Step(const ast::rel::SetOperation& node, const ast::Relation& relation);
  // The names of both, at every level. Types are those of the first that has the name.
  Schema MergeByName(Schema merged, const Schema& other, bool allows_missing) const;
  Type MergeByName(const Type& merged, const Type& other, bool allows_missing) const;
  // With the fields of its structs as in `type`.
  ExprPtr Arrange(const ExprPtr& value, const Type& type) const;
  // In the order of `schema`, with NULL for what is missing.
  Items Arrange(const Items& items, const Schema& schema) const;
  // The columns of each input, so that they match by place.
  std::vector<Items> Align(const ast::rel::SetOperation& node,
                           const std::vector<Scope>& inputs) const;
  Scope Combine(const ast::rel::SetOperation& node, const std::vector<Scope>& inputs,
                const ast::Relation& relation);

  // reshape.cc
  Scope Step(const ast::rel::LateralView& node, const ast::Relation& relation);
  Scope Step(const ast::rel::Pivot& node, const ast::Relation& relation);
  Scope Step(const ast::rel::Unpivot& node, const ast::Relation& relation);
  static bool IsGenerator(std::string_view name);
  // `names` may be none.
  Generator Generate(const ast::Expr& call, const ast::Names& names, bool outer,
                     const Context& context);
  // The array of structs that `stack`, `json_tuple` or `variant_explode` inlines.
  ExprPtr GeneratedRows(const ast::Expr& call, const Exprs& args);
  Scope Pivot(const ast::rel::Pivot& node, Scope input);
  Scope Unpivot(const ast::rel::Unpivot& node, const Scope& input, const ast::Position& at);
  Scope LateralView(const ast::rel::LateralView& view, Scope input);

  // names.cc
  bool SameName(std::string_view a, std::string_view b) const;
  // Whether `qualifier` ends with `parts`.
  bool IsQualifiedBy(const ast::Name& qualifier, std::span<const std::string> parts) const;
  // The column that `name` starts with, or null. `length` is how many of its parts that took.
  const ScopeColumn* Match(const Scope& scope, const ast::Expr& name, size_t& length) const;
  const ScopeColumn* MatchInSource(const Scope& scope, const ast::Expr& name, size_t& length) const;
  const ScopeColumn* Trace(const Scope& scope, const ast::Expr& name, int identity) const;
  std::optional<Item> FindAlias(const ast::Expr& name, const Context& context,
                                size_t& length) const;
  std::optional<Item> FindStart(const ast::Expr& name, const Context& context,
                                size_t& length) const;
  std::optional<Item> FindColumn(const ast::Expr& name, const Context& context);
  Item Column(const ast::Expr& name, const Context& context);
  [[noreturn]] static void FailUnknownColumn(const ast::Expr& name, const Context& context);
  Items Star(const ast::Expr& star, const Context& context);
  Items FieldsOf(const Item& item) const;
  Items Without(Items items, const std::vector<ast::Name>& paths, const ast::Position& at) const;

  // expressions.cc
  ExprPtr Resolve(const ast::Expr& expr, const Context& context);
  // These name the expressions, and expand stars.
  Items ResolveItems(const ast::Exprs& exprs, const Context& context);
  Item Named(const ast::Expr& expr, const Context& context);
  ExprPtr Condition(const ast::Expr& expr, const Context& context);
  Exprs Arguments(const ast::Expr& call, const Context& context);
  ExprPtr Lambda(const ast::Expr& lambda, const ast::Expr& call, const Exprs& before,
                 const Context& context);
  ExprPtr Subquery(const ast::Expr& expr, const Context& context);
  ExprPtr FinishSubquery(const ast::Expr& expr, PlanPtr plan, Exprs values) const;
  ExprPtr ScalarCall(const ast::Expr& call, Exprs args);
  ExprPtr StructOf(const ast::Exprs& fields, const Context& context);
  ExprPtr Struct(const Items& fields) const;
  ExprPtr Convert(const ast::Expr& expr, const ExprPtr& value) const;
  ExprPtr Call(const std::string& name, Exprs args, const ast::Position& at = {}) const;
  ExprPtr Cast(const ExprPtr& expr, const Type& type) const;
  // Unlike in a union, text does not become a number.
  std::optional<Type> CommonTypeWithoutText(const Type& a, const Type& b) const;
  ExprPtr ResolveFunction(const ast::Expr& call, const Context& context);

  // files.cc
  // The hidden `_metadata` of a table of files, if `name` starts with that.
  std::optional<Item> FindMetadata(const ast::Expr& name, const Scope& scope, size_t& length) const;
  // For `from_json` and its like: a NULL of the type that the text gives, as DDL or as JSON.
  static ExprPtr SchemaArgument(const ExprPtr& schema, const ast::Position& at);

  // aggregates.cc
  ExprPtr Aggregate(const ast::Expr& call, const Context& context);
  AggregateCall OrderedAggregate(const ast::Expr& call, const Context& context);
  AggregateCall AggregateParts(const ast::Expr& call, const Context& context);
  ExprPtr Grouping(const ast::Expr& call, const Context& context);
  const ast::Window& WindowOf(const ast::Expr& call, const Context& context) const;
  ExprPtr Window(const ast::Expr& call, const Context& context);
  SortKey ResolveSortKey(const ast::Expr& key, const Context& context);
  WindowFrame::Bound FrameBound(const ast::Frame::Bound& bound, bool is_range,
                                const std::vector<SortKey>& order);

  RelationSource* source_;
  const Config& config_;
  bool case_sensitive_;
  Surroundings around_;
  // Those whose queries are being analyzed.
  std::vector<ast::Name> open_views_;
  // Of the DataFrames that were used so far.
  Lineage lineage_;
  int open_ctes_ = 0;
  // How many relations are being analyzed, and the depth of the deepest input of the innermost.
  int open_levels_ = 0;
  int deepest_input_ = 0;
  Spellings spellings_;
  // Views and rewritten calls, which must last as long as their addresses are in `spellings_`.
  std::vector<std::shared_ptr<const void>> kept_;
};

// Runs `resolve`, and adds the position to a SqlError that it throws.
void At(const ast::Position& position, const std::function<void()>& resolve);

// Throws unless a scalar function can take the call.
void CheckScalar(const ast::Expr& call, bool is_known);
// Throws if it has too many parts. What uses an operand more than once multiplies their number.
void CheckSize(const Expr& expr, const ast::Position& at);
inline constexpr std::string_view kGenerators =
    "explode explode_outer posexplode posexplode_outer inline inline_outer stack json_tuple "
    "variant_explode variant_explode_outer";

ExprPtr IntegerLiteral(TypeId type, int64_t number);
// For a type that differs only in its fields' metadata, or in that they may be NULL.
ExprPtr WithType(const ExprPtr& expr, Type type);
// Throws for a type that has a map in it.
void CheckOrdered(const Type& type, const ast::Position& at);
// "INT", with its quotes.
std::string Quoted(const Type& type);

}  // namespace minispark::sql
