#include "common/config.h"
#include "driver/connect/methods.h"
#include "driver/sql/api/session_state.h"
#include "executor/sql/functions/resolve.h"
#include "executor/sql/operators/tail.h"

namespace minispark::connect {
namespace {

constexpr int kMostTransposedRows = 500;

ast::Exprs ConformedFields(const sql::DataFrame& input, const std::vector<FrameColumn>& columns,
                           const sql::Schema& schema, int depth);

ast::ExprPtr ConformedValue(const sql::DataFrame& input, const FrameColumn& from,
                            const sql::Field& to, int depth) {
  if (from.field.nullable && !to.nullable)
    throw SqlError("NULLABLE_COLUMN_OR_FIELD",
                   "`" + to.name + "` may be NULL, which the schema forbids.");
  const Type& type = from.field.type;
  if (type.id() != to.type.id() || !type.is_nested()) {
    try {
      sql::ResolveCast(sql::MakeColumn(0, to.name, type), to.type, *input.session()->config(),
                       sql::CastMode::kStore);
    } catch (const SqlError&) {
      throw SqlError(
          "INVALID_COLUMN_OR_FIELD_DATA_TYPE",
          "`" + to.name + "` is " + type.ToString() + ", not " + to.type.ToString() + ".");
    }
    return Cast(from.expr, to.type);
  }
  if (type.is(TypeId::kStruct)) {
    std::vector<FrameColumn> fields;
    for (const sql::Field& field : type.children())
      fields.push_back({field, ast::Call("get_field", {from.expr, Text(field.name)})});
    const auto whole =
        ast::Call("struct", ConformedFields(input, fields, to.type.children(), depth));
    return from.field.nullable ? Formula("if(:a IS NULL, NULL, :b)", {from.expr, whole}) : whole;
  }
  ast::Names parameters;
  for (const sql::Field& part : type.children())
    parameters.push_back(part.name + std::to_string(depth));
  ast::ExprPtr result = from.expr;
  for (size_t part = 0; part < parameters.size(); ++part) {
    const ast::ExprPtr body =
        ConformedValue(input, {type.children()[part], ast::Column({parameters[part]})},
                       to.type.children()[part], depth + 1);
    result = ast::Call(
        type.is(TypeId::kArray) ? "transform"
        : part == 0             ? "transform_keys"
                                : "transform_values",
        {result,
         ast::Make({.kind = ast::Expr::Kind::kLambda, .parts = parameters, .args = {body}})});
  }
  return result;
}

ast::Exprs ConformedFields(const sql::DataFrame& input, const std::vector<FrameColumn>& columns,
                           const sql::Schema& schema, int depth) {
  ast::Exprs items;
  for (const sql::Field& field : schema) {
    ast::ExprPtr value;
    for (const FrameColumn& column : columns) {
      if (!SameName(input, column.field.name, field.name)) continue;
      if (value != nullptr)
        throw SqlError("AMBIGUOUS_COLUMN_OR_FIELD", "More than one is named `" + field.name + "`.");
      value = ConformedValue(input, column, field, depth);
    }
    if (value == nullptr && !field.nullable)
      throw SqlError("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION",
                     "There is no column `" + field.name + "`.");
    ast::Expr item =
        *ast::Alias(value == nullptr ? ast::Literal(field.type, {}) : value, field.name);
    if (field.metadata.size() > sizeof "{}") item.value = Value::Bytes(field.metadata);
    items.push_back(ast::Make(std::move(item)));
  }
  return items;
}

}  // namespace

ast::RelationPtr Tail(const sql::DataFrame& input, int rows) {
  input.Limit(rows);
  std::vector<sql::Batch> last;
  RunQuery(input, [&](internal::ActionRun& action, const internal::NodePtr& node) {
    for (int partition = node->partitions; rows > 0 && partition-- > 0;) {
      const std::vector<SharedBytes> results =
          action.Run(node, internal::kKernelId<sql::TailKernel>, internal::Serialize(int64_t{rows}),
                     {partition});
      auto batches = internal::Deserialize<std::vector<sql::Batch>>(results.at(0));
      for (; rows > 0 && !batches.empty(); batches.pop_back()) {
        const int taken = std::min(rows, batches.back().rows);
        last.push_back(batches.back().Slice(batches.back().rows - taken, taken));
        rows -= taken;
      }
    }
  });
  std::ranges::reverse(last);
  return ast::Make(
      ast::rel::Scan{sql::MemoryTable(input.session()->context(), input.Schema(), last)});
}

ast::RelationPtr Transposed(const sql::DataFrame& input, const ast::Exprs& index) {
  const std::vector<FrameColumn> columns = ColumnsOf(input);
  if (index.size() > 1 || columns.empty())
    throw SqlError("TRANSPOSE_INVALID_INDEX_COLUMN", "transpose needs just one index column.");
  const sql::Column key(index.empty() ? columns[0].expr : index[0]);
  const sql::Field heading = input.Select(key).Schema().at(0);
  if (heading.type.is_nested())
    throw SqlError("TRANSPOSE_INVALID_INDEX_COLUMN", "The index column cannot be nested.");

  Type common = TypeId::kNull;
  ast::Exprs cells;
  std::vector<sql::Row> rows;
  for (const FrameColumn& column : columns) {
    if (SameName(input, column.field.name, heading.name)) continue;
    const auto wider = sql::CommonType(common, column.field.type, *input.session()->config());
    const bool mixes =
        !cells.empty() && common.is(TypeId::kString) != column.field.type.is(TypeId::kString);
    if (!wider || mixes) {
      throw SqlError(
          "TRANSPOSE_NO_LEAST_COMMON_TYPE",
          common.ToString() + " and " + column.field.type.ToString() + " have no common type.");
    }
    common = *wider;
    cells.push_back(column.expr);
    rows.push_back({Value::Bytes(column.field.name)});
  }
  for (ast::ExprPtr& cell : cells) cell = Cast(cell, common);
  const std::vector<sql::Row> found =
      input.Filter(key.IsNotNull())
          .OrderBy(key)
          .Select(key.Cast("string"), sql::Column(ast::Call("array", cells)))
          .Limit(kMostTransposedRows + 1)
          .Collect();
  if (found.size() > kMostTransposedRows) {
    throw SqlError("TRANSPOSE_EXCEED_ROW_LIMIT",
                   "transpose takes at most " + std::to_string(kMostTransposedRows) + " rows.");
  }
  sql::Schema schema = {{"key", TypeId::kString, false}};
  for (const sql::Row& row : found) {
    schema.push_back({row[0].bytes(), common});
    for (size_t at = 0; at < rows.size(); ++at) rows[at].push_back(row[1].items()[at]);
  }
  return Rows(schema, std::move(rows));
}

ast::RelationPtr Conformed(const sql::DataFrame& input, const sql::Schema& schema) {
  return Select(ConformedFields(input, ColumnsOf(input), schema, 0), input.relation());
}

}  // namespace minispark::connect
