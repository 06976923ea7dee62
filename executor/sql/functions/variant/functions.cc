// The functions that make variants and look into them.
#include "executor/sql/formats/json/document.h"
#include "executor/sql/functions/call_helpers.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"
#include "executor/sql/functions/variant/builder.h"
#include "executor/sql/functions/variant/casts.h"
#include "executor/sql/functions/variant/schema.h"

namespace minispark::sql {
namespace {

using View = std::string_view;

ExprPtr ResolveParse(Binding& call) {
  call.Expect(0, TypeId::kString);
  return call.MakeStrict(TypeId::kVariant);
}

struct JsonReader {
  JsonParser parser{
      JsonDialect{.single_quotes = false, .non_numeric_numbers = false, .trailing_text = true}};
  VariantBuilder builder;
};

Vector Parse(Call& call) {
  JsonParser& parser = call.State<JsonReader>().parser;
  VariantBuilder& builder = call.State<JsonReader>().builder;
  return MapRows<View>(call, [&](View text) {
    const JsonNode* root = parser.Parse(text);
    const std::optional<View> variant = root != nullptr ? builder.FromJson(*root) : std::nullopt;
    if (variant || call.on_error == OnError::kNull) return variant;
    throw SqlError(
        "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
        "parse_json cannot read " + Excerpt(text) + ". " +
            (root == nullptr ? parser.error()
                             : "It has the key " + Excerpt(builder.repeated_key()) + " twice.") +
            " Use try_parse_json to get NULL.");
  });
}

ExprPtr ResolveToObject(Binding& call) {
  if (!call.type(0).is_nested() || !FitsVariant(call.type(0), /*with_objects=*/true)) {
    call.Mismatch("CAST_WITHOUT_SUGGESTION",
                  "it takes a struct, an array or a map with strings as keys, without intervals");
  }
  return call.MakeStrict(TypeId::kVariant);
}

void ExpectVariant(Binding& call) {
  if (!call.type(0).is(TypeId::kNull) && !call.type(0).is(TypeId::kVariant)) {
    call.Reject(0, "a variant. Make one with parse_json");
  }
  call.args[0] = call.Cast(call.args[0], TypeId::kVariant);
}

// Such as $.a[0]['b c'].
class Path {
 public:
  explicit Path(View text) {
    Scanner in{text};
    bool is_valid = in.Take('$');
    while (is_valid && !in.done()) is_valid = TakeStep(in);
    if (is_valid) return;
    throw SqlError("INVALID_VARIANT_GET_PATH",
                   Excerpt(text) + " is not a path such as $.name[0]['other name'].");
  }

  std::optional<Variant> Follow(std::optional<Variant> at) const {
    for (const Step& step : steps_) {
      if (!at || at->type() != (step.index ? TypeId::kArray : TypeId::kStruct)) return std::nullopt;
      if (step.index && *step.index >= at->size()) return std::nullopt;
      at = step.index ? at->item(static_cast<uint32_t>(*step.index)) : at->Find(step.key);
    }
    return at;
  }

 private:
  struct Step {
    std::optional<int64_t> index;
    std::string key;
  };

  bool TakeStep(Scanner& in) {
    Step& step = steps_.emplace_back();
    const auto take_key = [&](View ends) {
      step.key = in.rest.substr(0, in.rest.find_first_of(ends));
      in.rest.remove_prefix(step.key.size());
    };
    if (in.Take('.')) {
      take_key(".[");
      return !step.key.empty();
    }
    if (!in.Take('[')) return false;
    for (const View quote : {"'", "\""}) {
      if (!in.Take(quote[0])) continue;
      take_key(quote);
      return in.Take(quote[0]) && in.Take(']');
    }
    step.index = in.TakeDigits(1, 10);
    return step.index && in.Take(']');
  }

  std::vector<Step> steps_;
};

// The type of a third argument is that of the result. The analyzer makes it from the type's name.
ExprPtr ResolveGet(Binding& call) {
  ExpectVariant(call);
  call.Expect(1, TypeId::kString);
  const Type type = call.args.size() == 3 ? call.type(2) : TypeId::kVariant;
  call.args.resize(2);
  if (!FitsVariant(type, /*with_objects=*/true)) {
    call.Mismatch("CAST_WITHOUT_SUGGESTION", "a variant cannot be cast to " + type.ToString());
  }
  return call.Make(WithNullableChildren(type));
}

Vector Get(Call& call) {
  Variants found = VariantsOf(call.args[0]);
  const Vector& paths = call.args[1];
  for (int row = 0; row < call.rows; ++row) {
    if (paths.IsNull(row)) {
      found[row].reset();
    } else {
      found[row] = call.Remembered(paths.At<Text>(row).view(), [](View text) { return Path(text); })
                       .Follow(found[row]);
    }
  }
  return CastVariants(found, call.type, call);
}

ExprPtr ResolveIsNull(Binding& call) {
  ExpectVariant(call);
  return call.Make(TypeId::kBoolean, false);
}

Vector IsNull(Call& call) {
  const Vector& input = call.args[0];
  Vector result = Vector::Flat(call.type, call.rows);
  for (int row = 0; row < call.rows; ++row) {
    result.mutable_data<int8_t>()[row] =
        !input.IsNull(row) && Variant(input.At<Text>(row).view()).type() == TypeId::kNull;
  }
  return result;
}

ExprPtr ResolveSchema(Binding& call) {
  ExpectVariant(call);
  return call.MakeStrict(TypeId::kString);
}

Vector Describe(Call& call) {
  return MapRows<View>(call, [&](View bytes) {
    PrintSchema(SchemaOf(Variant(bytes)), call.Scratch());
    return View(call.scratch);
  });
}

}  // namespace

void RegisterVariantFunctions(FunctionRegistry& registry) {
  registry.Add("parse_json", 1, 1, ResolveParse, Parse);
  registry.AddTry("try_parse_json", "parse_json");
  registry.Add("to_variant_object", 1, 1, ResolveToObject, ToVariants);
  registry.Add("variant_get", 2, 3, ResolveGet, Get);
  registry.AddTry("try_variant_get", "variant_get");
  registry.Add("is_variant_null", 1, 1, ResolveIsNull, IsNull);
  registry.Add("schema_of_variant", 1, 1, ResolveSchema, Describe);
}

}  // namespace minispark::sql
