// Between one element of XML and a struct, with the code of the file format.
#include "executor/sql/formats/schema_inference.h"
#include "executor/sql/formats/xml/converter.h"
#include "executor/sql/formats/xml/inference.h"
#include "executor/sql/formats/xml/printer.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/format_calls.h"

namespace minispark::sql {
namespace {

ExprPtr ResolveFromXml(Binding& call) {
  if (Contains(call.type(1), TypeId::kVariant)) ThrowUnsupported("VARIANT in XML");
  ExpectStructSchema(call);
  return MakeParsingCall(call, Format::kXml);
}

struct XmlReading {
  XmlReading(const Call& call, const Options& options) : values(call, options), converter(options) {
    values.ForEachColumn(
        [&](const Field& field, VectorBuilder& out) { converter.AddColumn(field, out); });
  }

  ParsedValues values;
  XmlConverter converter;
};

Vector FromXml(Call& call) {
  auto& reading = StateFromOptions<XmlReading>(call);
  return reading.values.Run(
      call, [&](std::string_view text) { return reading.converter.AppendRow(text); });
}

ExprPtr ResolveToXml(Binding& call) {
  if (Contains(call.type(0), TypeId::kVariant)) ThrowUnsupported("VARIANT in XML");
  return MakePrintingCall(call, Format::kXml);
}

Vector ToXml(Call& call) {
  XmlPrinter& printer = StateFromOptions<Printing<XmlPrinter>>(call).printer;
  const Vector& structs = call.args[0];
  return PrintRows(call, [&](int row, std::string& out) {
    printer.PrintRow(call.expr->args[0]->type.children(), FieldsOf(structs).data(),
                     structs.EntryOf(row), /*depth=*/0, out);
  });
}

ExprPtr ResolveSchemaOfXml(Binding& call) {
  const std::string example = ExpectExample(call);
  XmlInference inference(BindOptions(call, 1, Format::kXml));
  const std::optional<Schema> fields = inference.FieldsOf(example);
  if (!fields) ThrowMalformedExample(call, inference.error());
  return SchemaLiteral(Type::Struct(VoidAsString(*fields)));
}

}  // namespace

void RegisterXmlFunctions(FunctionRegistry& registry) {
  registry.Add("from_xml", 2, 3, ResolveFromXml, FromXml);
  registry.Add("to_xml", 1, 2, ResolveToXml, ToXml);
  registry.Add("schema_of_xml", 1, 2, ResolveSchemaOfXml);
}

}  // namespace minispark::sql
