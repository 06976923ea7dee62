// Between JSON and values, with the code of the file format.
#include <algorithm>

#include "executor/sql/formats/json/converter.h"
#include "executor/sql/formats/json/inference.h"
#include "executor/sql/formats/json/printer.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/format_calls.h"

namespace minispark::sql {
namespace {

JsonDialect DialectOf(const Options& options) {
  JsonDialect dialect = JsonDialect::Of(options);
  dialect.trailing_text = true;
  return dialect;
}

void ExpectDocument(const Binding& call, size_t place) {
  if (call.type(place).is_nested() || call.type(place).is(TypeId::kVariant)) return;
  call.Mismatch("INVALID_JSON_SCHEMA", "it takes a struct, an array, a map or a variant");
}

bool HasOnlyStringKeys(const Type& type) {
  return (!type.is(TypeId::kMap) || type.children()[0].type.is(TypeId::kString)) &&
         std::ranges::all_of(type.children(), HasOnlyStringKeys, &Field::type);
}

ExprPtr ResolveFromJson(Binding& call) {
  ExpectDocument(call, 1);
  if (!HasOnlyStringKeys(call.type(1))) {
    call.Mismatch("INVALID_JSON_MAP_KEY_TYPE", "the keys of its maps must be strings");
  }
  return MakeParsingCall(call, Format::kJson);
}

struct JsonReading {
  JsonReading(const Call& call, const Options& options)
      : values(call, options),
        parser(DialectOf(options)),
        converter(options, /*respells_numbers=*/true) {
    values.ForEachColumn(
        [&](const Field& field, VectorBuilder& out) { converter.AddColumn(field, out); });
  }

  std::optional<std::string> Parse(std::string_view text) {
    if (TrimBlanks(text).empty()) return std::nullopt;
    const JsonNode* root = parser.Parse(text);
    if (root == nullptr || (values.is_struct() && root->kind != JsonNode::Kind::kObject)) {
      converter.AppendRow(nullptr);
      return root == nullptr ? parser.error() : "It is not an object.";
    }
    values.is_struct() ? converter.AppendRow(root) : converter.AppendWhole(*root);
    return converter.TakeMisfit();
  }

  ParsedValues values;
  JsonParser parser;
  JsonConverter converter;
};

Vector FromJson(Call& call) {
  auto& reading = StateFromOptions<JsonReading>(call);
  return reading.values.Run(call, [&](std::string_view text) { return reading.Parse(text); });
}

ExprPtr ResolveToJson(Binding& call) {
  if (!call.type(0).is(TypeId::kNull)) ExpectDocument(call, 0);
  BindOptions(call, 1, Format::kJson);
  return call.Make(TypeId::kString);
}

Vector ToJson(Call& call) {
  JsonPrinter& printer = StateFromOptions<Printing<JsonPrinter>>(call).printer;
  return PrintRows(call, [&](int row, std::string& out) {
    printer.Print(call.args[0], call.expr->args[0]->type, row, out);
  });
}

ExprPtr ResolveSchemaOfJson(Binding& call) {
  const std::string example = ExpectExample(call);
  const Options options = BindOptions(call, 1, Format::kJson);
  if (TrimBlanks(example).empty()) return SchemaLiteral(TypeId::kString);
  JsonParser parser(DialectOf(options));
  const JsonNode* root = parser.Parse(example);
  if (root == nullptr) ThrowMalformedExample(call, parser.error());
  return SchemaLiteral(InferJsonType(*root, options));
}

}  // namespace

void RegisterJsonFunctions(FunctionRegistry& registry) {
  registry.Add("from_json", 2, 3, ResolveFromJson, FromJson);
  registry.Add("to_json", 1, 2, ResolveToJson, ToJson);
  registry.Add("schema_of_json", 1, 2, ResolveSchemaOfJson);
}

}  // namespace minispark::sql
