#include "common/columnar/builder.h"
#include "common/config.h"
#include "common/letters.h"
#include "common/sql_settings.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/nested.h"
#include "executor/sql/functions/regex.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

const Schema& PartsOf(Binding& call, size_t place = 0) {
  return call.ExpectNested(place, TypeId::kMap).children();
}

// Every function that makes keys passes its maps through this one.
ExprPtr ResolveUniqueKeys(Binding& call) {
  const Type& key = PartsOf(call)[0].type;
  if (Contains(key, TypeId::kMap) || Contains(key, TypeId::kVariant)) {
    call.name = "map";
    call.Mismatch("INVALID_MAP_KEY_TYPE", "a key cannot hold a map or a variant");
  }
  const std::string policy = Lower(call.config.Text(settings::kMapKeyDedupPolicy));
  if (policy != "exception" && policy != "last_win") {
    throw SqlError("INVALID_CONF_VALUE.OUT_OF_RANGE_OF_OPTIONS",
                   "spark.sql.mapKeyDedupPolicy must be EXCEPTION or LAST_WIN.");
  }
  call.args.push_back(MakeBoolean(policy == "last_win"));
  return call.MakeStrict(call.type(0));
}

// If the last wins, a key keeps its first place.
Vector UniqueKeys(Call& call) {
  if (call.args[1].At<int8_t>(0) == 0) return CheckMapKeys(call.args[0]);
  const Lists maps(call.args[0]);
  const Vector keys = KeysOf(maps.items());
  const std::vector<uint32_t> order = maps.SortedItems(keys);
  const std::vector<uint32_t> owners = maps.Owners();
  std::vector<uint32_t> values(order.size(), kNoRow);
  uint32_t first = kNoRow;
  for (const uint32_t item : order) {
    const bool repeats = first != kNoRow && owners[first] == owners[item] && !keys.IsNull(item) &&
                         keys.data<Text>()[first] == keys.data<Text>()[item];
    if (!repeats) first = item;
    values[first] = item;
  }
  const Lists last(
      WithItems(call.type, maps.vector, {maps.items(), TakeOrNull(maps.items(1), values)}));
  return CheckMapKeys(
      last.Filter(call.NewResult(), [&](int, uint32_t item) { return values[item] != kNoRow; }));
}

ExprPtr ResolveFromArrays(Binding& call) {
  const Type key = call.ExpectNested(0, TypeId::kArray).children()[0].type;
  const Field value = call.ExpectNested(1, TypeId::kArray).children()[0];
  return call.Resolve("$unique_keys",
                      {call.MakeStrict(Type::Map(key, value.type, value.nullable))});
}

Vector FromArrays(Call& call) {
  const Zipped zipped(call.args, call.NewResult());
  for (int row = 0; row < call.rows; ++row) {
    if (zipped.lists.IsNull(row) ||
        call.args[0].At<Range>(row).size == call.args[1].At<Range>(row).size)
      continue;
    throw SqlError("INVALID_PARAMETER_VALUE.LENGTH",
                   "`map_from_arrays` needs as many values as keys.");
  }
  return WithItems(call.type, zipped.lists, zipped.items);
}

ExprPtr MakeMap(Binding& call) {
  if (call.args.size() % 2 != 0)
    throw SqlError("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`map` takes pairs of a key and a value.");
  Exprs sides[2];
  for (size_t i = 0; i < call.args.size(); ++i) sides[i % 2].push_back(call.args[i]);
  return call.Resolve("map_from_arrays",
                      {call.Resolve("array", sides[0]), call.Resolve("array", sides[1])});
}

ExprPtr ResolveFromEntries(Binding& call) {
  const Type entry = call.ExpectNested(0, TypeId::kArray).children()[0].type;
  if (!entry.is(TypeId::kStruct) || entry.children().size() != 2)
    call.Reject(0, "an array of structs with two fields");
  const Schema& fields = entry.children();
  return call.Resolve("$unique_keys",
                      {call.Make(Type::Map(fields[0].type, fields[1].type, fields[1].nullable))});
}

Vector FromEntries(Call& call) {
  const Lists entries(call.args[0]);
  ListPicker out(call.NewResult());
  out.ForEachRow([&](int row) {
    HasNullItem(entries.vector, row) ? out.SetNull(row)
                                     : out.AddAll(entries.begin(row), entries.end(row));
  });
  return out.Finish({FieldOf(entries.items(), 0), FieldOf(entries.items(), 1)});
}

template <size_t kPart>
ExprPtr ResolvePart(Binding& call) {
  return call.MakeStrict(Type::Array(PartsOf(call)[kPart].type));
}

template <size_t kPart>
Vector Part(Call& call) {
  return WithItems(call.type, call.args[0], {call.args[0].child(kPart)});
}

ExprPtr ResolveEntries(Binding& call) {
  return call.MakeStrict(Type::Array(Type::Struct(PartsOf(call)), false));
}

Vector Entries(Call& call) {
  const Vector& maps = call.args[0];
  return WithItems(call.type, maps,
                   {MakeStructs(call.type.children()[0].type, {maps.child(0), maps.child(1)},
                                maps.child(0).size())});
}

ExprPtr ResolveValue(Binding& call) {
  const Schema parts = PartsOf(call);
  const bool widens =
      parts[0].type.is(TypeId::kNull) || (parts[0].type.is_numeric() && call.type(1).is_numeric());
  const Type key = widens ? *WiderType(parts[0].type, call.type(1), call.ansi()) : parts[0].type;
  call.args[0] = call.Cast(call.args[0], Type::Map(key, parts[1].type));
  call.Expect(1, key);
  return call.Make(parts[1].type);
}

Vector ValueOfKey(Call& call) {
  return TakeItems(call.args[0], 1, FindItems(call.args[0], call.args[1]));
}

ExprPtr ContainsKey(Binding& call) {
  return call.Resolve("array_contains", {call.Resolve("map_keys", {call.args[0]}), call.args[1]});
}

ExprPtr Concat(Binding& call) {
  if (call.args.empty()) return call.Resolve("map", {});
  for (ExprPtr& arg : call.args) arg = call.Resolve("map_entries", {arg});
  return call.Resolve("map_from_entries", {call.Resolve("concat", call.args)});
}

ExprPtr ResolveFromText(Binding& call) {
  if (call.args.size() < 2) call.args.push_back(StringLiteral(","));
  if (call.args.size() < 3) call.args.push_back(StringLiteral(":"));
  call.Expect(2, TypeId::kString);
  call.args = {call.Resolve("split", {call.args[0], call.args[1]}), call.args[2]};
  return call.Resolve("$unique_keys",
                      {call.MakeStrict(Type::Map(TypeId::kString, TypeId::kString))});
}

// It gets the pairs, and the pattern that parts a key from its value.
Vector FromText(Call& call) {
  const Lists pairs(call.args[0]);
  VectorBuilder keys(TypeId::kString);
  VectorBuilder values(TypeId::kString);
  ListPicker out(call.NewResult());
  out.ForEachRow([&](int row) {
    Regex& regex = call.Remembered(call.args[1].At<Text>(row).view(),
                                   [](std::string_view text) { return Regex(text); });
    out.AddAll(pairs.begin(row), pairs.end(row));
    for (uint32_t item = pairs.begin(row); item < pairs.end(row); ++item) {
      const std::string_view pair = pairs.items().At<Text>(item).view();
      regex.Start(pair);
      const bool has_value = regex.Next();
      keys.AppendText({pair.data(), has_value ? regex.group(0).data() : pair.end()});
      has_value ? values.AppendText({regex.group(0).end(), pair.end()}) : values.AppendNull();
    }
  });
  return out.FinishWith({keys.Finish(), values.Finish()});
}

}  // namespace

void RegisterMapFunctions(FunctionRegistry& registry) {
  registry.Add("map", 0, Function::kAny, MakeMap);
  registry.Add("$unique_keys", 1, 1, ResolveUniqueKeys, UniqueKeys);
  registry.Add("map_from_arrays", 2, 2, ResolveFromArrays, FromArrays);
  registry.Add("map_from_entries", 1, 1, ResolveFromEntries, FromEntries);
  registry.Add("map_keys", 1, 1, ResolvePart<0>, Part<0>);
  registry.Add("map_values", 1, 1, ResolvePart<1>, Part<1>);
  registry.Add("map_entries", 1, 1, ResolveEntries, Entries);
  registry.Add("$map_value", 2, 2, ResolveValue, ValueOfKey);
  registry.Add("map_contains_key", 2, 2, ContainsKey);
  registry.Add("map_concat", 0, Function::kAny, Concat);
  registry.Add("str_to_map", 1, 3, ResolveFromText, FromText);
}

}  // namespace minispark::sql
