// Where a request uses a Python function.

#include "driver/connect/python_functions.h"
#include "driver/connect/translator.h"

namespace minispark::connect {

ast::ExprPtr Translator::PythonCall(const pb::CommonInlineUserDefinedFunction& function,
                                    std::shared_ptr<const ast::Window> window) {
  return PythonFunction(function, *session_, frames_)
      .Call({.kind = ast::Expr::Kind::kCall,
             .args = Exprs(function.arguments()),
             .distinct = function.is_distinct(),
             .window = std::move(window)});
}

ast::RelationPtr Translator::PythonStep(const pb::Relation& relation) {
  if (const pb::MapPartitions& map = relation.map_partitions(); relation.has_map_partitions()) {
    return PythonFunction(map.func(), *session_, frames_)
        .MapPartitions(Frame(map.input()), map.is_barrier());
  }
  if (const pb::GroupMap& map = relation.group_map(); relation.has_group_map()) {
    if (map.has_transform_with_state_info()) sql::ThrowUnsupported("streaming");
    return PythonFunction(map.func(), *session_, frames_)
        .MapGroups({{Frame(map.input()), Exprs(map.grouping_expressions())}});
  }
  const pb::CoGroupMap& map = relation.co_group_map();
  return PythonFunction(map.func(), *session_, frames_)
      .MapGroups({{Frame(map.input()), Exprs(map.input_grouping_expressions())},
                  {Frame(map.other()), Exprs(map.other_grouping_expressions())}});
}

ast::RelationPtr Translator::PythonTable(const pb::CommonInlineUserDefinedTableFunction& function) {
  ast::Exprs args;
  std::optional<GroupedInput> table;
  for (const pb::Expression& argument : function.arguments()) {
    const pb::SubqueryExpression& subquery = argument.subquery_expression();
    if (subquery.subquery_type() != pb::SubqueryExpression::SUBQUERY_TYPE_TABLE_ARG) {
      args.push_back(Expr(argument));
      continue;
    }
    if (table) sql::ThrowUnsupported("more than one table among a function's arguments");
    const pb::SubqueryExpression::TableArgOptions& options = subquery.table_arg_options();
    table = {Frame(PlanOf(subquery)),
             Exprs(options.partition_spec()),
             {},
             options.with_single_partition()};
    for (const auto& order : options.order_spec()) table->order.push_back(SortKey(order));
    args.emplace_back();
  }
  return PythonFunction(function, *session_, frames_).CallAsTable(std::move(args), table);
}

}  // namespace minispark::connect
