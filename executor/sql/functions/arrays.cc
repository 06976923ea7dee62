#include <algorithm>

#include "executor/sql/functions/call_helpers.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/nested.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/utf8.h"

namespace minispark::sql {
namespace {

const Field& ElementOf(Binding& call, size_t place = 0) {
  return call.ExpectNested(place, TypeId::kArray).children()[0];
}

// Gives the array at place 0 and the value at `place` one element type.
void MatchElement(Binding& call, size_t place) {
  const Field element = ElementOf(call);
  const std::optional<Type> common = WiderType(element.type, call.type(place), call.ansi());
  if (!common || (element.type.is(TypeId::kString) != call.type(place).is(TypeId::kString) &&
                  !element.type.is(TypeId::kNull) && !call.type(place).is(TypeId::kNull))) {
    call.Mismatch("ARRAY_FUNCTION_DIFF_TYPES", "the value must be of the type of the elements");
  }
  call.args[0] = call.Cast(call.args[0], Type::Array(*common, element.nullable));
  call.args[place] = call.Cast(call.args[place], *common);
}

ExprPtr ResolveArray(Binding& call) {
  const Type element = call.UnifyAll();
  return call.Make(Type::Array(element, std::ranges::any_of(call.args, &Expr::nullable)), false);
}

Vector MakeArray(Call& call) {
  ListPicker out(Vector::Flat(call.type, call.rows));
  CheckItemCount(Int128{call.rows} * call.args.size());
  out.ForEachRow([&](int row) {
    for (size_t i = 0; i < call.args.size(); ++i) out.Add(i * call.rows + row);
  });
  return out.Finish({call.args.empty() ? Vector::Nulls(TypeId::kNull, 0) : Concatenate(call.args)});
}

ExprPtr ResolveSize(Binding& call) {
  if (call.name == "array_size" || !call.type(0).is(TypeId::kMap)) ElementOf(call);
  const ExprPtr size = call.MakeStrict(TypeId::kInt);
  return call.ansi() || call.name == "array_size"
             ? size
             : call.Resolve("coalesce", {size, IntLiteral(-1)});
}

Vector Size(Call& call) {
  return MapAll<Range, int32_t>(call, [](Range range) { return range.size; });
}

// For "get_item", which counts from 0, and "element_at", which counts from 1 or from the end.
ExprPtr ResolveItem(Binding& call) {
  if (call.name == "get_item" && call.type(1).is(TypeId::kString) && IsConstant(*call.args[1])) {
    const Type& owner = call.type(0).is(TypeId::kArray) ? ElementOf(call).type : call.type(0);
    if (owner.is(TypeId::kStruct)) return call.Resolve("get_field", call.args);
  }
  if (call.type(0).is(TypeId::kMap)) return call.Resolve("$map_value", call.args);
  if (call.name == "get_item" && !call.type(0).is(TypeId::kArray)) {
    throw SqlError("INVALID_EXTRACT_BASE_FIELD_TYPE",
                   "Cannot take an item from a value of the type " + call.type(0).ToString() + ".");
  }
  call.Expect(1, TypeId::kLong);
  return call.Make(Type(ElementOf(call).type));
}

template <bool kFromOne>
Vector Item(Call& call) {
  std::vector<uint32_t> indexes(call.rows, kNoRow);
  for (int row = 0; row < call.rows; ++row) {
    if (call.args[0].IsNull(row) || call.args[1].IsNull(row)) continue;
    const Range range = call.args[0].At<Range>(row);
    const int64_t given = call.args[1].At<int64_t>(row);
    if (kFromOne && given == 0)
      throw SqlError("INVALID_INDEX_OF_ZERO", "element_at counts from 1, or from -1.");
    const int64_t index = !kFromOne ? given : given > 0 ? given - 1 : range.size + given;
    if (index >= 0 && index < range.size) {
      indexes[row] = index;
    } else {
      call.Fail(kFromOne ? "INVALID_ARRAY_INDEX_IN_ELEMENT_AT" : "INVALID_ARRAY_INDEX",
                "The index " + std::to_string(given) + " is outside an array of " +
                    std::to_string(range.size) + " elements");
    }
  }
  return TakeItems(call.args[0], 0, std::move(indexes));
}

template <TypeId kResult>
ExprPtr ResolveSearch(Binding& call) {
  if (call.type(1).is(TypeId::kNull) && kResult == TypeId::kBoolean)
    call.Mismatch("NULL_TYPE", "the value cannot be a bare NULL");
  MatchElement(call, 1);
  call.ExpectOrderable(1);
  return call.Make(kResult == TypeId::kArray ? call.type(0) : kResult);
}

Vector ContainsValue(Call& call) {
  const std::vector<uint32_t> indexes = FindItems(call.args[0], call.args[1]);
  Vector result = call.NewResult();
  for (int row = 0; row < call.rows; ++row) {
    const bool found = indexes[row] != kNoRow;
    result.mutable_data<int8_t>()[row] = found;
    if (!found && HasNullItem(call.args[0], row)) result.mutable_nulls()[row] = 1;
  }
  return result;
}

Vector Position(Call& call) {
  const std::vector<uint32_t> indexes = FindItems(call.args[0], call.args[1]);
  Vector result = call.NewResult();
  for (int row = 0; row < call.rows; ++row)
    result.mutable_data<int64_t>()[row] = indexes[row] == kNoRow ? 0 : indexes[row] + 1;
  return result;
}

Vector Remove(Call& call) {
  const Lists lists(call.args[0]);
  const Vector keys = KeysOf(lists.items());
  const Vector unwanted = KeysOf(call.args[1]);
  return lists.Filter(call.NewResult(), [&](int row, uint32_t item) {
    return keys.IsNull(item) || keys.data<Text>()[item] != unwanted.data<Text>()[row];
  });
}

ExprPtr ResolveSame(Binding& call) {
  ElementOf(call);
  return call.MakeStrict(call.type(0));
}

ExprPtr ResolveOrdered(Binding& call) {
  call.ExpectOrderable(0);
  return ResolveSame(call);
}

ExprPtr ResolveCompact(Binding& call) {
  return call.MakeStrict(Type::Array(ElementOf(call).type, false));
}

Vector Compact(Call& call) {
  const Lists lists(call.args[0]);
  return lists.Filter(call.NewResult(),
                      [&](int, uint32_t item) { return !lists.items().IsNull(item); });
}

// Its arguments are the array, whether it ascends, and whether NULLs come first.
Vector Sort(Call& call) {
  const Lists lists(call.args[0]);
  const SortOrder order{call.args[1].At<int8_t>(0) == 0, call.args[2].At<int8_t>(0) != 0};
  const Vector keys = Comparable(lists.items()).Flatten();
  return WithItems(call.type, lists.vector, {lists.items().Take(lists.SortedItems(keys, order))});
}

ExprPtr SortArray(Binding& call) {
  if (call.args.size() == 1) call.args.push_back(MakeBoolean(true));
  call.ExpectConstant(1, TypeId::kBoolean);
  return call.Resolve("$sort", {call.args[0], call.args[1], call.args[1]});
}

ExprPtr ResolveExtreme(Binding& call) {
  call.ExpectOrderable(0);
  return call.Make(Type(ElementOf(call).type));
}

template <bool kGreatest>
Vector Extreme(Call& call) {
  return TakeItems(call.args[0], 0, FindExtremes(call.args[0], kGreatest));
}

ExprPtr ResolveReverse(Binding& call) {
  return call.type(0).is(TypeId::kArray) ? ResolveSame(call) : call.MakeByOverload();
}

Vector Reverse(Call& call) {
  ListPicker out(call.NewResult());
  out.ForEachRow([&](int row) {
    const Range range = call.args[0].At<Range>(row);
    for (uint32_t i = range.size; i > 0; --i) out.Add(range.offset + i - 1);
  });
  return out.Finish({call.args[0].child(0)});
}

ExprPtr ResolveSlice(Binding& call) {
  call.Expect(1, TypeId::kInt);
  call.Expect(2, TypeId::kInt);
  return ResolveSame(call);
}

Vector Slice(Call& call) {
  Vector result = call.NewResult();
  for (int row = 0; row < call.rows; ++row) {
    if (result.IsNull(row)) continue;
    const Range range = call.args[0].At<Range>(row);
    const int64_t start = call.args[1].At<int32_t>(row);
    const int64_t length = call.args[2].At<int32_t>(row);
    if (start == 0)
      throw SqlError("INVALID_PARAMETER_VALUE.START", "`slice` counts from 1, or from -1.");
    if (length < 0)
      throw SqlError("INVALID_PARAMETER_VALUE.LENGTH", "`slice` cannot have a negative length.");
    const int64_t first = start > 0 ? start - 1 : range.size + start;
    if (first < 0 || first >= range.size) continue;
    result.mutable_data<Range>()[row] = {
        static_cast<uint32_t>(range.offset + first),
        static_cast<uint32_t>(std::min(length, range.size - first))};
  }
  result.SetChildren({call.args[0].child(0)});
  return result;
}

ExprPtr ResolveFlatten(Binding& call) {
  if (!ElementOf(call).type.is(TypeId::kArray)) call.Reject(0, "an array of arrays");
  return call.Make(ElementOf(call).type, call.args[0]->nullable || ElementOf(call).nullable);
}

Vector Flatten(Call& call) {
  const Lists outer(call.args[0]);
  const Lists inner(outer.items());
  Vector result = call.NewResult();
  for (int row = 0; row < call.rows; ++row) {
    if (outer.size(row) == 0) continue;
    const uint32_t begin = inner.begin(outer.begin(row));
    result.mutable_data<Range>()[row] = {begin, inner.end(outer.end(row) - 1) - begin};
    if (HasNullItem(outer.vector, row)) result.mutable_nulls()[row] = 1;
  }
  result.SetChildren({inner.items()});
  return result;
}

ExprPtr AppendOrPrepend(Binding& call) {
  MatchElement(call, 1);
  call.args[1] = call.Resolve("array", {call.args[1]});
  if (call.name == "array_prepend") std::swap(call.args[0], call.args[1]);
  return call.Resolve("concat", call.args);
}

ExprPtr ResolveInsert(Binding& call) {
  MatchElement(call, 2);
  call.Expect(1, TypeId::kInt);
  return call.Make(Type::Array(call.type(2)));
}

// A place beyond either end is reached by NULLs.
Vector Insert(Call& call) {
  const Lists lists(call.args[0]);
  ListPicker out(NullWherever(call, {0, 1}));
  out.ForEachRow([&](int row) {
    const int64_t place = call.args[1].At<int32_t>(row);
    if (place == 0)
      throw SqlError("INVALID_INDEX_OF_ZERO", "`array_insert` counts from 1, or from -1.");
    const int64_t size = lists.size(row);
    const int64_t index = place > 0 ? place - 1 : size + place + 1;
    const uint32_t split = lists.begin(row) + std::clamp<int64_t>(index, 0, size);
    out.AddAll(lists.begin(row), split);
    out.AddCopies(kNoRow, index - size);
    out.Add(lists.items().size() + row);
    out.AddCopies(kNoRow, -index);
    out.AddAll(split, lists.end(row));
  });
  return out.Finish({Concatenate(std::vector{lists.items(), call.args[2]})});
}

ExprPtr ResolveRepeat(Binding& call) {
  call.Expect(1, TypeId::kInt);
  return call.Make(Type::Array(call.type(0), call.args[0]->nullable), call.args[1]->nullable);
}

Vector Repeat(Call& call) {
  ListPicker out(NullWherever(call, {1}));
  out.ForEachRow([&](int row) { out.AddCopies(row, call.args[1].At<int32_t>(row)); });
  return out.Finish({call.args[0]});
}

ExprPtr ResolveZip(Binding& call) {
  Schema fields;
  for (size_t i = 0; i < call.args.size(); ++i) {
    const Expr& array = *call.args[i];
    std::string name = array.kind == Expr::Kind::kColumn ? array.name
                       : array.IsCall("get_field")       ? array.args[1]->value.bytes()
                                                         : std::to_string(i);
    fields.push_back({std::move(name), ElementOf(call, i).type});
  }
  return call.MakeStrict(Type::Array(Type::Struct(std::move(fields)), false));
}

Vector Zip(Call& call) {
  const Zipped zipped(call.args, call.NewResult());
  const Vector structs = MakeStructs(call.type.children()[0].type, zipped.items,
                                     static_cast<int>(zipped.owners.size()));
  return WithItems(call.type, zipped.lists, {structs});
}

ExprPtr ResolveJoin(Binding& call) {
  ElementOf(call);
  call.Expect(0, Type::Array(TypeId::kString));
  for (size_t i = 1; i < call.args.size(); ++i) call.Expect(i, TypeId::kString);
  return call.MakeStrict(TypeId::kString);
}

Vector Join(Call& call) {
  const Vector& items = call.args[0].child(0);
  return WriteTexts(call, call.NewResult(), [&](int row, std::string& out) {
    const Range range = call.args[0].At<Range>(row);
    bool is_first = true;
    for (uint32_t item = range.offset; item < range.offset + range.size; ++item) {
      const bool is_null = items.IsNull(item);
      if (is_null && call.args.size() < 3) continue;
      if (!std::exchange(is_first, false)) out += call.args[1].At<Text>(row).view();
      out += (is_null ? call.args[2].At<Text>(row) : items.At<Text>(item)).view();
      CheckTextSize(std::ssize(out));
    }
  });
}

}  // namespace

void RegisterArrayFunctions(FunctionRegistry& registry) {
  registry.Add("array", 0, Function::kAny, ResolveArray, MakeArray);
  registry.Add("size", 1, 1, ResolveSize, Size);
  registry.Add("array_size", 1, 1, ResolveSize, Size);
  registry.Add("get_item", 2, 2, ResolveItem, Item<false>);
  registry.Add("element_at", 2, 2, ResolveItem, Item<true>);
  registry.Add("array_contains", 2, 2, ResolveSearch<TypeId::kBoolean>, ContainsValue);
  registry.Add("array_position", 2, 2, ResolveSearch<TypeId::kLong>, Position);
  registry.Add("array_remove", 2, 2, ResolveSearch<TypeId::kArray>, Remove);
  registry.Add("array_compact", 1, 1, ResolveCompact, Compact);
  registry.Add("$sort", 3, 3, ResolveOrdered, Sort);
  registry.Add("sort_array", 1, 2, SortArray);
  registry.Add("array_min", 1, 1, ResolveExtreme, Extreme<false>);
  registry.Add("array_max", 1, 1, ResolveExtreme, Extreme<true>);
  registry.Add("reverse", 1, 1, ResolveReverse, Reverse);
  registry.Add("slice", 3, 3, ResolveSlice, Slice);
  registry.Add("flatten", 1, 1, ResolveFlatten, Flatten);
  registry.Add("array_append", 2, 2, AppendOrPrepend);
  registry.Add("array_prepend", 2, 2, AppendOrPrepend);
  registry.Add("array_insert", 3, 3, ResolveInsert, Insert);
  registry.Add("array_repeat", 2, 2, ResolveRepeat, Repeat);
  registry.Add("arrays_zip", 1, Function::kAny, ResolveZip, Zip);
  registry.Add("array_join", 2, 3, ResolveJoin, Join);
  registry.AddAlias("cardinality", "size");
  registry.AddTry("get", "get_item");
  registry.AddTry("try_element_at", "element_at");
}

}  // namespace minispark::sql
