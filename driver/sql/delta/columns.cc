#include "driver/sql/delta/columns.h"

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "common/config.h"
#include "common/sql_settings.h"
#include "common/status.h"
#include "driver/sql/delta/features.h"
#include "driver/sql/plan.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/schema_json.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/resolve.h"

namespace minispark::sql::delta {
namespace {

// `from`, with the fields of each struct as `to` has them. Those that it lacks are of type void.
Type ArrangedLike(const Type& from, const Field& to) {
  if (!from.is_nested() || from.id() != to.type.id()) return from;
  const Schema& wanted = to.type.children();
  const auto is_wanted = [&](const Field& field) {
    return FindField(wanted, field.name).has_value();
  };
  Schema parts = from.children();
  if (from.is(TypeId::kStruct) && std::ranges::any_of(parts, is_wanted)) {
    if (const auto extra = std::ranges::find_if_not(parts, is_wanted); extra != parts.end()) {
      throw SqlError("DELTA_UPDATE_SCHEMA_MISMATCH_EXPRESSION",
                     "`" + to.name + "` has no field `" + extra->name + "`.");
    }
    parts = wanted;
    for (Field& part : parts) {
      const std::optional<int> place = FindField(from.children(), part.name);
      part.type = place ? from.children()[*place].type : TypeId::kNull;
    }
  }
  for (size_t i = 0; i < std::min(parts.size(), wanted.size()); ++i) {
    parts[i] = {parts[i].name, ArrangedLike(parts[i].type, wanted[i])};
  }
  return WithChildren(from, std::move(parts));
}

bool FitsWithoutLoss(const Type& from, const Type& to) {
  return from == to || from.is(TypeId::kNull) || (from.is_numeric() && CanConform(from, to));
}

Type MergeTypes(const Field& column, const Type& given, bool strict) {
  const Type& type = column.type;
  if (type.is_nested() && type.id() == given.id()) {
    return WithChildren(type, MergeSchemas(type.children(), given.children(), strict));
  }
  if (!strict || FitsWithoutLoss(given, type)) return type;
  throw SqlError("DELTA_FAILED_TO_MERGE_FIELDS",
                 "`" + column.name + "` is " + type.ToString() + " in the table, and " +
                     given.ToString() + " in the rows. Cast it, or overwrite the table with the " +
                     "option overwriteSchema.");
}

}  // namespace

ExprPtr StoreAs(const ExprPtr& value, const Field& column, const Config& config) {
  const Type type = WithNullableChildren(column.type);
  const Type arranged = ArrangedLike(value->type, column);
  const ExprPtr matched =
      arranged == value->type
          ? value
          : ResolveCall("$fields_by_name", {value, MakeLiteral(arranged, {})}, config);
  Config ansi = config;
  ThrowIfError(ansi.Set(settings::kAnsi, "true"));
  const bool is_plain = CanCast(arranged, type, CastMode::kStore, /*ansi=*/true);
  if (!is_plain && !CanCast(arranged, type, CastMode::kExplicit, /*ansi=*/true)) {
    throw SqlError("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST",
                   "`" + column.name + "` is " + type.ToString() + ", which cannot hold a value " +
                       "of type " + value->type.ToString() + ".");
  }
  return ResolveCast(matched, type, ansi, is_plain ? CastMode::kStore : CastMode::kExplicit);
}

Schema MergeSchemas(const Schema& table, const Schema& rows, bool strict) {
  Schema merged = table;
  for (const Field& field : rows) {
    if (const std::optional<int> place = FindField(table, field.name)) {
      merged[*place].type = MergeTypes(table[*place], field.type, strict);
    } else {
      merged.push_back(NewColumns({field})[0]);
    }
  }
  return merged;
}

Schema NewColumns(const Schema& rows) { return VisibleSchema(AllNullable(rows)); }

void SetSchema(const Schema& schema, Metadata& metadata) {
  const std::string json = TypeToJson(Type::Struct(schema));
  // Another writer's spelling of the same schema is no change.
  if (metadata.schema_json.empty() || TypeToJson(TypeFromJson(metadata.schema_json)) != json) {
    metadata.schema_json = json;
  }
}

}  // namespace minispark::sql::delta
