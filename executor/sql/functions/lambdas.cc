// The functions that take a lambda. Each runs it once for all items of a batch where it can.
#include <algorithm>

#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/nested.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

using Types = std::vector<Type>;

Type ElementType(Binding& call, size_t place = 0) {
  return call.ExpectNested(place, TypeId::kArray).children()[0].type;
}

Types ElementAndIndex(Binding& call, size_t) { return {ElementType(call), TypeId::kInt}; }
Types Element(Binding& call, size_t) { return {ElementType(call)}; }
Types TwoElements(Binding& call, size_t place) {
  return {ElementType(call), ElementType(call, place - 1)};
}

Types KeyAndValue(Binding& call, size_t) {
  const Schema& parts = call.ExpectNested(0, TypeId::kMap).children();
  return {parts[0].type, parts[1].type};
}

Type CommonKey(Binding& call) {
  const std::optional<Type> key = WiderType(call.ExpectNested(0, TypeId::kMap).children()[0].type,
                                            call.ExpectNested(1, TypeId::kMap).children()[0].type,
                                            /*ansi=*/true);
  if (!key) call.Mismatch("MAP_ZIP_WITH_DIFF_TYPES", "the keys have no common type");
  return *key;
}

Types KeyAndTwoValues(Binding& call, size_t place) {
  if (place < 2) return {};
  return {CommonKey(call), call.type(0).children()[1].type, call.type(1).children()[1].type};
}

Types StateAndElement(Binding& call, size_t place) {
  if (place < 2) return {};
  return place == 2 ? Types{call.type(1), ElementType(call)} : Types{call.type(1)};
}

const Expr& BodyOf(const Binding& call, size_t place) {
  if (call.args[place]->kind != Expr::Kind::kLambda) call.Reject(place, "a lambda");
  return *call.args[place]->args[0];
}

// Casts the lambda's result, which must be a bare NULL or have that type but for field names.
void ExpectBody(Binding& call, size_t place, const Type& type) {
  const Type& own = BodyOf(call, place).type;
  if (NamedLike(own, type) != type && !own.is(TypeId::kNull)) {
    call.Mismatch("UNEXPECTED_INPUT_TYPE",
                  "the lambda must give " + type.ToString() + ", and it gives " + own.ToString());
  }
  const auto lambda = std::make_shared<Expr>(*call.args[place]);
  lambda->args[0] = call.Cast(lambda->args[0], type);
  call.args[place] = lambda;
}

// The lambda at place 1, for each item: with its index for an array, and its value for a map.
Vector RunOnItems(Call& call, const Lists& lists) {
  const std::vector<uint32_t> owners = lists.Owners();
  std::vector<Vector> parameters = {lists.items()};
  if (lists.vector.type().is(TypeId::kMap)) {
    parameters.push_back(lists.items(1));
  } else {
    auto* indexes = parameters.emplace_back(Vector::Flat(TypeId::kInt, lists.items().size()))
                        .mutable_data<uint32_t>();
    for (uint32_t item = 0; item < owners.size(); ++item)
      indexes[item] = item - lists.begin(owners[item]);
  }
  return call.lambdas->Run(1, parameters, owners);
}

bool IsTrue(const Vector& truths, uint32_t item) {
  return !truths.IsNull(item) && truths.At<int8_t>(item) != 0;
}

// For `transform` and `zip_with`.
ExprPtr ResolveToArray(Binding& call) {
  const Expr& body = BodyOf(call, call.args.size() - 1);
  for (size_t i = 0; i + 1 < call.args.size(); ++i) ElementType(call, i);
  return call.Make(Type::Array(body.type, body.nullable));
}

Vector Transform(Call& call) {
  const Lists lists(call.args[0]);
  return WithItems(call.type, lists.vector, {RunOnItems(call, lists)});
}

Vector ZipWith(Call& call) {
  const Zipped zipped(std::span(call.args).first(2), call.NewResult());
  return WithItems(call.type, zipped.lists, {call.lambdas->Run(2, zipped.items, zipped.owners)});
}

template <size_t kPart>
ExprPtr ResolveTransformMap(Binding& call) {
  const Expr& body = BodyOf(call, 1);
  Schema parts = call.ExpectNested(0, TypeId::kMap).children();
  parts[kPart] = {"", body.type, body.nullable};
  const ExprPtr maps = call.Make(WithChildren(call.type(0), std::move(parts)));
  return kPart == 0 ? call.Resolve("$unique_keys", {maps}) : maps;
}

Vector TransformKeys(Call& call) {
  const Lists lists(call.args[0]);
  return WithItems(call.type, lists.vector, {RunOnItems(call, lists), lists.items(1)});
}

Vector TransformValues(Call& call) {
  const Lists lists(call.args[0]);
  return WithItems(call.type, lists.vector, {lists.items(), RunOnItems(call, lists)});
}

ExprPtr ResolveZipMaps(Binding& call) {
  const Expr& body = BodyOf(call, 2);
  const Type key = CommonKey(call);
  for (size_t i = 0; i < 2; ++i) {
    call.args[i] = call.Cast(call.args[i], Type::Map(key, call.type(i).children()[1].type));
  }
  return call.Make(Type::Map(key, body.type, body.nullable),
                   call.args[0]->nullable || call.args[1]->nullable);
}

// The left map's keys come first, and then those that only the right has.
Vector ZipMaps(Call& call) {
  const Lists left(call.args[0]);
  const Lists right(call.args[1]);
  const Vector left_keys = KeysOf(left.items());
  const Vector right_keys = KeysOf(right.items());
  const std::vector<uint32_t> order = left.SortedItems(left_keys);
  const auto key_of = [&](uint32_t item) { return left_keys.data<Text>()[item].view(); };
  std::vector<uint32_t> keys;
  std::vector<uint32_t> lefts;
  std::vector<uint32_t> rights;
  std::vector<uint32_t> owners;
  ListPicker out(call.NewResult());
  out.ForEachRow([&](int row) {
    const size_t start = keys.size();
    const auto add = [&](uint32_t left_item, uint32_t right_item) {
      out.Add(keys.size());
      keys.push_back(left_item != kNoRow ? left_item : left_keys.size() + right_item);
      lefts.push_back(left_item);
      rights.push_back(right_item);
      owners.push_back(row);
    };
    for (uint32_t item = left.begin(row); item < left.end(row); ++item) add(item, kNoRow);
    const auto sorted = std::span(order).subspan(left.begin(row), left.size(row));
    for (uint32_t item = right.begin(row); item < right.end(row); ++item) {
      const std::string_view key = right_keys.data<Text>()[item].view();
      const auto match = std::ranges::lower_bound(sorted, key, {}, key_of);
      if (match == sorted.end() || key_of(*match) != key) {
        add(kNoRow, item);
      } else {
        rights[start + *match - left.begin(row)] = item;
      }
    }
  });
  const std::vector<Vector> parameters = {
      Concatenate(std::vector{left.items(), right.items()}).Take(keys),
      TakeOrNull(left.items(1), lefts), TakeOrNull(right.items(1), rights)};
  return out.FinishWith({parameters[0], call.lambdas->Run(2, parameters, owners)});
}

template <TypeId kInput>
ExprPtr ResolveFilter(Binding& call) {
  ExpectBody(call, 1, TypeId::kBoolean);
  return call.Make(call.ExpectNested(0, kInput));
}

Vector Filter(Call& call) {
  const Lists lists(call.args[0]);
  const Vector truths = RunOnItems(call, lists);
  return lists.Filter(call.NewResult(), [&](int, uint32_t item) { return IsTrue(truths, item); });
}

ExprPtr ResolveQuantifier(Binding& call) {
  ElementType(call);
  ExpectBody(call, 1, TypeId::kBoolean);
  return call.Make(TypeId::kBoolean);
}

// One TRUE decides `exists`, and one FALSE `forall`. A row's later items are then left alone, so
// they raise no errors.
template <bool kDecisive>
Vector Quantify(Call& call) {
  const Lists lists(call.args[0]);
  Vector result = call.NewResult();
  std::fill_n(result.mutable_data<int8_t>(), call.rows, !kDecisive);
  std::vector<uint32_t> rows = Ascending(call.rows);
  for (uint32_t index = 0;; ++index) {
    std::erase_if(rows, [&](uint32_t row) {
      return index >= lists.size(row) || result.data<int8_t>()[row] == kDecisive;
    });
    if (rows.empty()) return result;
    const Vector items = lists.ItemsAt(index, rows);
    const Vector truths = call.lambdas->Run(1, {&items, 1}, rows);
    for (uint32_t i = 0; i < rows.size(); ++i) {
      if (truths.IsNull(i)) {
        result.mutable_nulls()[rows[i]] = 1;
      } else if (IsTrue(truths, i) == kDecisive) {
        result.mutable_data<int8_t>()[rows[i]] = kDecisive;
        if (result.IsNull(rows[i])) result.mutable_nulls()[rows[i]] = 0;
      }
    }
  }
}

ExprPtr ResolveReduce(Binding& call) {
  ElementType(call);
  ExpectBody(call, 2, Type(call.type(1)));
  return call.Make(call.args.size() == 4 ? BodyOf(call, 3).type : BodyOf(call, 2).type);
}

// All rows take their first step together, then their second, and so on.
Vector Reduce(Call& call) {
  const Lists lists(call.args[0]);
  std::vector<uint32_t> rows = Ascending(call.rows);
  std::erase_if(rows, [&](uint32_t row) { return lists.IsNull(row); });
  Vector states = call.args[1].Take(rows);
  std::vector<Vector> finished = {states.Take({})};
  std::vector<uint32_t> finished_rows;
  for (uint32_t index = 0; !rows.empty(); ++index) {
    std::vector<uint32_t> ending;
    std::vector<uint32_t> going_on;
    for (uint32_t i = 0; i < rows.size(); ++i) {
      const bool ends = index == lists.size(rows[i]);
      if (ends) finished_rows.push_back(rows[i]);
      if (!ends) rows[going_on.size()] = rows[i];
      (ends ? ending : going_on).push_back(i);
    }
    rows.resize(going_on.size());
    if (!ending.empty()) finished.push_back(states.Take(ending));
    states =
        call.lambdas->Run(2, std::vector{states.Take(going_on), lists.ItemsAt(index, rows)}, rows);
  }
  Vector results = Concatenate(finished);
  if (call.args.size() == 4) results = call.lambdas->Run(3, {&results, 1}, finished_rows);
  std::vector<uint32_t> places(call.rows, kNoRow);
  for (uint32_t i = 0; i < finished_rows.size(); ++i) places[finished_rows[i]] = i;
  return TakeOrNull(results, places);
}

ExprPtr ResolveSort(Binding& call) {
  if (call.args.size() == 1)
    return call.Resolve("$sort", {call.args[0], MakeBoolean(true), MakeBoolean(false)});
  ExpectBody(call, 1, TypeId::kInt);
  return call.Make(call.ExpectNested(0, TypeId::kArray));
}

// Two sorted runs of one row's items that lie side by side, and how far their merge has come.
struct Merge {
  uint32_t row;
  uint32_t left;
  uint32_t middle;
  uint32_t right;
  uint32_t end;
};

// All merges take each step together, so that the lambda runs on many pairs at once.
void RunMerges(Call& call, const Vector& items, std::vector<Merge> merges,
               std::vector<uint32_t>& order) {
  const std::vector<uint32_t> runs = order;
  while (!merges.empty()) {
    std::vector<uint32_t> rows(merges.size());
    std::vector<uint32_t> lefts(merges.size());
    std::vector<uint32_t> rights(merges.size());
    for (size_t i = 0; i < merges.size(); ++i) {
      rows[i] = merges[i].row;
      lefts[i] = runs[merges[i].left];
      rights[i] = runs[merges[i].right];
    }
    const Vector signs =
        call.lambdas->Run(1, std::vector{items.Take(rights), items.Take(lefts)}, rows);
    for (int i = 0; i < signs.size(); ++i) {
      if (signs.IsNull(i))
        throw SqlError("COMPARATOR_RETURNS_NULL", "The lambda of array_sort must give a number.");
      Merge& merge = merges[i];
      uint32_t* next = &order[merge.left + merge.right - merge.middle];
      *next = runs[signs.At<int32_t>(i) < 0 ? merge.right++ : merge.left++];
      // What remains of a right run is in its place already.
      if (merge.right == merge.end) std::copy(&runs[merge.left], &runs[merge.middle], next + 1);
    }
    std::erase_if(merges, [](const Merge& merge) {
      return merge.left == merge.middle || merge.right == merge.end;
    });
  }
}

// A merge sort, which stays within its range whatever the lambda answers.
Vector SortByLambda(Call& call) {
  const Lists lists(call.args[0]);
  std::vector<uint32_t> order = Ascending(lists.items().size());
  for (uint32_t run = 1;; run *= 2) {
    std::vector<Merge> merges;
    for (uint32_t row = 0; row < call.rows; ++row) {
      for (uint32_t left = lists.begin(row); left + run < lists.end(row); left += 2 * run) {
        merges.push_back(
            {row, left, left + run, left + run, std::min(left + 2 * run, lists.end(row))});
      }
    }
    if (merges.empty()) break;
    RunMerges(call, lists.items(), std::move(merges), order);
  }
  return WithItems(call.type, lists.vector, {lists.items().Take(order)});
}

}  // namespace

void RegisterLambdaFunctions(FunctionRegistry& registry) {
  registry.Add("transform", 2, 2, ResolveToArray, Transform).Lambda(ElementAndIndex);
  registry.Add("filter", 2, 2, ResolveFilter<TypeId::kArray>, Filter).Lambda(ElementAndIndex);
  registry.Add("exists", 2, 2, ResolveQuantifier, Quantify<true>).Lambda(Element);
  registry.Add("forall", 2, 2, ResolveQuantifier, Quantify<false>).Lambda(Element);
  registry.Add("aggregate", 3, 4, ResolveReduce, Reduce).Lambda(StateAndElement);
  registry.Add("zip_with", 3, 3, ResolveToArray, ZipWith).Lambda(TwoElements);
  registry.Add("array_sort", 1, 2, ResolveSort, SortByLambda).Lambda(TwoElements);
  registry.Add("map_filter", 2, 2, ResolveFilter<TypeId::kMap>, Filter).Lambda(KeyAndValue);
  registry.Add("transform_keys", 2, 2, ResolveTransformMap<0>, TransformKeys).Lambda(KeyAndValue);
  registry.Add("transform_values", 2, 2, ResolveTransformMap<1>, TransformValues)
      .Lambda(KeyAndValue);
  registry.Add("map_zip_with", 3, 3, ResolveZipMaps, ZipMaps).Lambda(KeyAndTwoValues);
  registry.AddAlias("reduce", "aggregate");
}

}  // namespace minispark::sql
