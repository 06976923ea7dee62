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
  return PythonFunction(function, *session_, frames_).CallAsTable(Exprs(function.arguments()));
}

}  // namespace minispark::connect
