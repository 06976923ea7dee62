// What the functions of JSON, CSV and XML share. Their last argument is a constant map of options.
#pragma once

#include "common/columnar/builder.h"
#include "executor/sql/formats/scan_spec.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {

Options OptionsOfMap(const Value& map);
// Makes argument `place`, which may be missing, the literal of the options with the session's.
Options BindOptions(Binding& call, size_t place, Format format);

// The call's T, which is made from the call and its options at the first batch.
template <class T>
T& StateFromOptions(Call& call) {
  auto& state = call.State<std::optional<T>>();
  return state ? *state : state.emplace(call, OptionsOfMap(call.args.back().ValueAt(0)));
}

// For `from_json` and its like. The analyzer has made the second argument a NULL of the schema's
// type. Throws unless that is a struct.
void ExpectStructSchema(const Binding& call);
// The call, whose type is that schema.
ExprPtr MakeParsingCall(Binding& call, Format format);

// Collects the results of such a call, and deals with malformed texts as the option `mode` says.
class ParsedValues {
 public:
  ParsedValues(const Call& call, const Options& options);

  // Calls `use(field, builder)` for what the texts fill: the fields of a struct, but for that of
  // corrupt records; or else the whole value.
  void ForEachColumn(const std::function<void(const Field&, VectorBuilder&)>& use);
  bool is_struct() const { return whole_.type.is(TypeId::kStruct); }

  // For each text that is not NULL, `parse` appends to the columns and gives why it is malformed,
  // or an empty text. If it gives nothing, it has appended nothing and the result is NULL.
  template <class Parse>
  Vector Run(const Call& call, const Parse& parse) {
    for (int row = 0; row < call.rows; ++row) {
      const std::string_view text = call.args[0].At<Text>(row).view();
      const std::optional<std::string> cause =
          call.args[0].IsNull(row) ? std::nullopt : std::optional<std::string>(parse(text));
      cause ? EndValue(text, *cause) : builder_.AppendNull();
    }
    return builder_.Finish();
  }

 private:
  void EndValue(std::string_view text, const std::string& cause);

  const Field whole_;
  const bool fails_fast_;
  VectorBuilder builder_;
  std::optional<size_t> corrupt_field_;
};

// The state of a call that only needs a printer.
template <class Printer>
struct Printing {
  Printing(const Call& /*call*/, const Options& options) : printer(options) {}

  Printer printer;
};

// For `to_csv` and `to_xml`, which take a struct.
ExprPtr MakePrintingCall(Binding& call, Format format);

// For `to_json` and its like: `print(row, out)` for each row of the first argument that is not
// NULL. An empty text becomes NULL.
template <class Print>
Vector PrintRows(Call& call, const Print& print) {
  VectorBuilder texts(TypeId::kString);
  for (int row = 0; row < call.rows; ++row) {
    std::string& out = call.Scratch();
    if (!call.args[0].IsNull(row)) print(row, out);
    out.empty() ? texts.AppendNull() : texts.AppendText(out);
  }
  return texts.Finish();
}

// The children of a vector of structs.
std::span<const Vector> FieldsOf(const Vector& structs);

// For `schema_of_json` and its like: the first argument, which must be constant.
std::string ExpectExample(Binding& call);
// Such as "STRUCT<a: ARRAY<BIGINT>>".
ExprPtr SchemaLiteral(const Type& type);
[[noreturn]] void ThrowMalformedExample(const Binding& call, const std::string& cause);

}  // namespace minispark::sql
