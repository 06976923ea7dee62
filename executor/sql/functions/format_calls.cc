#include "executor/sql/functions/format_calls.h"

#include <absl/strings/ascii.h>

#include "executor/sql/evaluator.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/record_reader.h"
#include "executor/sql/formats/session_options.h"
#include "executor/sql/functions/variant/schema.h"

namespace minispark::sql {
namespace {

std::string DdlOf(const Type& type) {
  if (!type.is_nested()) return absl::AsciiStrToUpper(type.ToString());
  if (type.is(TypeId::kArray)) return "ARRAY<" + DdlOf(type.children()[0].type) + ">";
  std::string text = "STRUCT<";
  for (const Field& field : type.children()) {
    if (&field != type.children().data()) text += ", ";
    PrintFieldName(field.name, text);
    text += ": " + DdlOf(field.type);
  }
  return text + ">";
}

Options GivenOptions(const Binding& call, size_t place) {
  if (place >= call.args.size()) return {};
  const Type& type = call.type(place);
  if (!type.is(TypeId::kMap) || !IsConstant(*call.args[place])) {
    throw SqlError("INVALID_OPTIONS.NON_MAP_FUNCTION",
                   "The options of `" + call.name + "` must be a constant map.");
  }
  const Value given = EvaluateConstant(call.args[place]);
  if (!given.items().empty() && type != Type::Map(TypeId::kString, TypeId::kString)) {
    throw SqlError(
        "INVALID_OPTIONS.NON_STRING_TYPE",
        "The options of `" + call.name + "` must be strings, not " + type.ToString() + ".");
  }
  return OptionsOfMap(given);
}

}  // namespace

Options OptionsOfMap(const Value& map) {
  Options options;
  for (size_t i = 0; i < map.items().size(); i += 2) {
    options.Set(map.items()[i].bytes(), map.items()[i + 1].bytes());
  }
  return options;
}

Options BindOptions(Binding& call, size_t place, Format format) {
  Options options = SessionOptions(format, GivenOptions(call, place), call.config);
  std::vector<Value> items;
  for (const auto& [name, value] : options.values) {
    items.insert(items.end(), {Value::Bytes(name), Value::Bytes(value)});
  }
  call.args.resize(place + 1);
  call.args[place] =
      MakeLiteral(Type::Map(TypeId::kString, TypeId::kString), Value::Items(std::move(items)));
  return options;
}

void ExpectStructSchema(const Binding& call) {
  if (call.type(1).is(TypeId::kStruct)) return;
  throw SqlError(
      "INVALID_SCHEMA.NON_STRUCT_TYPE",
      "The schema of `" + call.name + "` must be a struct, not " + call.type(1).ToString() + ".");
}

ExprPtr MakeParsingCall(Binding& call, Format format) {
  if (!call.type(0).is(TypeId::kString) && !call.type(0).is(TypeId::kNull))
    call.Reject(0, "a string");
  call.Expect(0, TypeId::kString);
  const Type type = ConvertLeaves(call.type(1), std::identity());
  if (ParseModeOf(BindOptions(call, 2, format)) == ParseMode::kDropMalformed) {
    throw SqlError("PARSE_MODE_UNSUPPORTED",
                   "`" + call.name + "` cannot drop a row. Its `mode` is PERMISSIVE or FAILFAST.");
  }
  call.args.erase(call.args.begin() + 1);
  return call.Make(type, format != Format::kCsv || call.args[0]->nullable);
}

ParsedValues::ParsedValues(const Call& call, const Options& options)
    : whole_{"", call.type},
      fails_fast_(ParseModeOf(options) == ParseMode::kFailFast),
      builder_(call.type) {
  for (size_t i = 0; is_struct() && i < call.type.children().size(); ++i) {
    if (IsCorruptColumn(call.type.children()[i], options)) corrupt_field_ = i;
  }
}

void ParsedValues::ForEachColumn(const std::function<void(const Field&, VectorBuilder&)>& use) {
  if (!is_struct()) return use(whole_, builder_);
  for (size_t i = 0; i < whole_.type.children().size(); ++i) {
    if (i != corrupt_field_) use(whole_.type.children()[i], builder_.child(i));
  }
}

void ParsedValues::EndValue(std::string_view text, const std::string& cause) {
  if (corrupt_field_) {
    VectorBuilder& corrupt = builder_.child(*corrupt_field_);
    cause.empty() ? corrupt.AppendNull() : corrupt.AppendText(text);
  }
  if (is_struct()) builder_.EndNested();
  if (!fails_fast_ || cause.empty()) return;
  // The call may be tried again on other rows.
  builder_.Finish();
  throw SqlError("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
                 "Cannot parse " + Excerpt(text) + ". " + cause +
                     " To get NULL, set the option `mode` to PERMISSIVE.");
}

ExprPtr MakePrintingCall(Binding& call, Format format) {
  if (!call.type(0).is(TypeId::kStruct)) {
    call.Mismatch(format == Format::kCsv ? "UNSUPPORTED_INPUT_TYPE" : "UNEXPECTED_INPUT_TYPE",
                  "argument 1 must be a struct");
  }
  BindOptions(call, 1, format);
  return call.Make(TypeId::kString);
}

std::span<const Vector> FieldsOf(const Vector& structs) {
  const size_t count = structs.type().children().size();
  return {count == 0 ? nullptr : &structs.child(0), count};
}

std::string ExpectExample(Binding& call) {
  const Value& example = call.ExpectConstant(0, TypeId::kString);
  if (example.is_null()) call.Mismatch("UNEXPECTED_NULL", "the example must not be NULL");
  return example.bytes();
}

ExprPtr SchemaLiteral(const Type& type) { return StringLiteral(DdlOf(type)); }

void ThrowMalformedExample(const Binding& call, const std::string& cause) {
  throw SqlError("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
                 "The example of `" + call.name + "` is malformed. " + cause);
}

}  // namespace minispark::sql
