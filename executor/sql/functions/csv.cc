// Between one record of CSV and a struct, with the code of the file format.
#include "executor/sql/formats/csv/numbers.h"
#include "executor/sql/formats/csv/printer.h"
#include "executor/sql/formats/record_reader.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/format_calls.h"

namespace minispark::sql {
namespace {

// The whole text is one record, whatever line breaks it has. No valid string has this byte.
CsvDialect DialectOf(const Options& options) {
  CsvDialect dialect = CsvDialect::Of(options);
  dialect.line_end = '\xFF';
  return dialect;
}

ExprPtr ResolveFromCsv(Binding& call) {
  ExpectStructSchema(call);
  for (const Field& field : call.type(1).children()) {
    if (!field.type.is_nested() && !field.type.is(TypeId::kVariant)) continue;
    throw SqlError("UNSUPPORTED_DATATYPE", "CSV cannot hold " + field.type.ToString() + ".");
  }
  return MakeParsingCall(call, Format::kCsv);
}

struct CsvReading {
  CsvReading(const Call& call, const Options& options)
      : values(call, options),
        tokenizer(DialectOf(options)),
        nulls(options),
        format(options),
        mark(MarkOfLocale(options)) {
    values.ForEachColumn(
        [&](const Field& /*field*/, VectorBuilder& out) { columns.push_back(&out); });
  }

  std::string Parse(std::string_view record) {
    tokenizer.Split(record, /*is_last=*/true);
    if (tokenizer.excess() != nullptr) throw SqlError("MALFORMED_CSV_RECORD", tokenizer.excess());
    std::string cause;
    if (tokenizer.cells().size() != columns.size()) {
      cause = "It has " + std::to_string(tokenizer.cells().size()) + " cells, not " +
              std::to_string(columns.size()) + ".";
    }
    for (size_t place = 0; place < columns.size(); ++place) {
      VectorBuilder& out = *columns[place];
      const std::optional<std::string_view> text = nulls.TextOf(tokenizer.cells(), place);
      if (text && (out.type().is(TypeId::kDecimal) ? ParseLocalNumber(*text, mark, format, out)
                                                   : format.Parse(*text, out))) {
        continue;
      }
      out.AppendNull();
      if (text) cause = Excerpt(*text) + " is not a value of type " + out.type().ToString() + ".";
    }
    return cause;
  }

  ParsedValues values;
  CsvTokenizer tokenizer;
  const CsvNulls nulls;
  const ValueFormat format;
  const DecimalMark mark;
  std::vector<VectorBuilder*> columns;
};

Vector FromCsv(Call& call) {
  auto& reading = StateFromOptions<CsvReading>(call);
  return reading.values.Run(call, [&](std::string_view text) { return reading.Parse(text); });
}

ExprPtr ResolveToCsv(Binding& call) {
  if (Contains(call.type(0), TypeId::kVariant))
    call.Mismatch("UNSUPPORTED_INPUT_TYPE", "CSV cannot hold a variant");
  return MakePrintingCall(call, Format::kCsv);
}

struct CellPrinter : CsvPrinter {
  explicit CellPrinter(const Options& options) : CsvPrinter(options, /*spells_bytes=*/true) {}
};

Vector ToCsv(Call& call) {
  CsvPrinter& printer = StateFromOptions<Printing<CellPrinter>>(call).printer;
  const Vector& structs = call.args[0];
  return PrintRows(call, [&](int row, std::string& out) {
    printer.PrintRow(FieldsOf(structs), structs.EntryOf(row), out);
  });
}

ExprPtr ResolveSchemaOfCsv(Binding& call) {
  const std::string example = ExpectExample(call);
  const Options options = BindOptions(call, 1, Format::kCsv);
  CsvTokenizer tokenizer(DialectOf(options));
  tokenizer.Split(example, /*is_last=*/true);
  if (tokenizer.cells().empty()) ThrowMalformedExample(call, "It has no cell.");
  const CsvNulls nulls(options);
  const ValueFormat format(options);
  Schema fields;
  for (size_t place = 0; place < tokenizer.cells().size(); ++place) {
    const std::optional<std::string_view> text = nulls.TextOf(tokenizer.cells(), place);
    fields.push_back({"_c" + std::to_string(place), text ? format.Infer(*text) : TypeId::kString});
  }
  return SchemaLiteral(Type::Struct(std::move(fields)));
}

}  // namespace

void RegisterCsvFunctions(FunctionRegistry& registry) {
  registry.Add("from_csv", 2, 3, ResolveFromCsv, FromCsv);
  registry.Add("to_csv", 1, 2, ResolveToCsv, ToCsv);
  registry.Add("schema_of_csv", 1, 2, ResolveSchemaOfCsv);
}

}  // namespace minispark::sql
