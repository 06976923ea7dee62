#include <algorithm>

#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/nested.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

// Every comparison is one of two tests, perhaps with its sides swapped or its result inverted.
void Compare(const Vector& a, const Vector& b, bool less, bool invert, Vector& result) {
  const Vector left = Comparable(a);
  const Vector right = Comparable(b);
  auto* out = result.mutable_data<int8_t>();
  VisitComparable(left, [&]<class T>(T) {
    if (less) {
      MapPairs<T, T>(left, right, out,
                     [=](const T& x, const T& y) { return SqlLess(x, y) != invert; });
    } else {
      MapPairs<T, T>(left, right, out, [](const T& x, const T& y) { return SqlEqual(x, y); });
    }
  });
}

template <bool kLess, bool kSwap, bool kInvert>
Vector Comparison(Call& call) {
  Vector result = call.NewResult();
  Compare(call.args[kSwap], call.args[!kSwap], kLess, kInvert, result);
  return result;
}

Vector NullSafeEqual(Call& call) {
  Vector result = Vector::Flat(call.type, call.rows);
  Compare(call.args[0], call.args[1], false, false, result);
  if (call.args[0].nulls() == nullptr && call.args[1].nulls() == nullptr) return result;
  for (int row = 0; row < call.rows; ++row) {
    const int nulls = call.args[0].IsNull(row) + call.args[1].IsNull(row);
    if (nulls > 0) result.mutable_data<int8_t>()[row] = nulls == 2;
  }
  return result;
}

template <bool kWanted>
Vector TestNull(Call& call) {
  const uint8_t* __restrict nulls = call.args[0].nulls();
  if (nulls == nullptr) return Vector::Constant(call.type, Value::Integer(!kWanted), call.rows);
  Vector result = Vector::Flat(call.type, call.rows);
  uint8_t* __restrict out = result.mutable_data<uint8_t>();
  for (int row = 0, rows = call.rows; row < rows; ++row) out[row] = nulls[row] ^ !kWanted;
  return result;
}

Vector Not(Call& call) {
  return MapAll<uint8_t, uint8_t>(call, [](uint8_t truth) { return truth ^ 1; });
}

struct InList {
  // Ascending, and without NULLs.
  Vector sorted;
  bool has_null = false;
};

InList InListOf(const Expr& in) {
  std::vector<Value> values;
  for (const ExprPtr& item : std::span(in.args).subspan(1)) {
    if (!item->value.is_null()) values.push_back(item->value);
  }
  const bool has_null = values.size() + 1 < in.args.size();
  const Vector items =
      Vector::Constant(Type::Array(in.args[0]->type), Value::Items(std::move(values)), 1).child(0);
  const Vector keys = KeysOf(items);
  std::vector<uint32_t> order = Ascending(items.size());
  std::ranges::sort(order, {}, [&](uint32_t item) { return keys.data<Text>()[item].view(); });
  return {Comparable(items).Take(order), has_null};
}

template <class T>
void FindInList(const T* __restrict values, int rows, std::span<const T> list,
                uint8_t* __restrict out) {
  constexpr size_t kLongestScanned = 16;
  if (list.size() <= kLongestScanned) {
    std::memset(out, 0, rows);
    for (const T item : list) {
      for (int row = 0; row < rows; ++row) out[row] |= SqlEqual(values[row], item);
    }
    return;
  }
  for (int row = 0; row < rows; ++row) {
    const T* first = list.data();
    for (size_t size = list.size(); size > 1; size -= size / 2) {
      first += SqlLess(values[row], first[size / 2]) ? 0 : size / 2;
    }
    out[row] = SqlEqual(values[row], *first);
  }
}

// For a list of literals, which it reads from the expression. It gets only the first argument.
Vector In(Call& call) {
  const InList& list = call.Remembered("", [&](std::string_view) { return InListOf(*call.expr); });
  const Vector values = Comparable(call.args[0]);
  Vector result = call.NewResult();
  auto* out = result.mutable_data<uint8_t>();
  VisitComparable(values, [&]<class T>(T) {
    FindInList<T>(values.data<T>(), call.rows,
                  {list.sorted.data<T>(), static_cast<size_t>(list.sorted.size())}, out);
  });
  if (!list.has_null) return result;
  uint8_t* nulls = result.mutable_nulls();
  for (int row = 0; row < call.rows; ++row) nulls[row] |= out[row] ^ 1;
  return result;
}

// Whether the cast keeps values apart and in order.
bool KeepsOrder(const Type& from, const Type& to) {
  if (from.is(TypeId::kDate)) return IsDatetime(to);
  if (to.is(TypeId::kDouble)) return from.is_numeric() && WidthOf(from.layout()) <= 4;
  if (!from.is_numeric() || from.is_floating() || !to.is_numeric() || to.is_floating())
    return false;
  return to.scale() >= from.scale();
}

// Gives all arguments the type `common`. But if all except `column` are constants that its own type
// holds exactly, they get that type: then no row is cast, and a scan can use its statistics.
void CastOperands(Binding& call, const Type& common, size_t column) {
  const Type own = call.type(column);
  const Binding tolerant{call.name, {}, call.config, OnError::kNull};
  bool narrows = own != common && KeepsOrder(own, common);
  Exprs narrowed = call.args;
  for (size_t i = 0; i < call.args.size(); ++i) {
    if (i == column) continue;
    const ExprPtr& wide = call.args[i] = Fold(call.Cast(call.args[i], common));
    narrows = narrows && wide->kind == Expr::Kind::kLiteral;
    if (!narrows) continue;
    narrowed[i] = tolerant.Cast(wide, own);
    narrows = tolerant.Cast(narrowed[i], common)->value == wide->value;
  }
  if (narrows) {
    call.args = std::move(narrowed);
  } else {
    call.args[column] = call.Cast(call.args[column], common);
  }
}

// Structs are compared by position.
void PrepareOperands(Binding& call) {
  call.ExpectOrderable(0);
  for (ExprPtr& arg : call.args) arg = call.Cast(arg, NamedLike(arg->type, call.type(0)));
}

ExprPtr ResolveComparison(Binding& call) {
  PrepareOperands(call);
  for (size_t i = 0; i < 2; ++i) {
    const bool equality = call.name == "=" || call.name == "<=>";
    if (equality && call.type(i).is(TypeId::kBoolean) && call.type(1 - i).is_numeric() &&
        !call.ansi()) {
      call.args[i] = call.Cast(call.args[i], call.type(1 - i));
    }
  }
  const std::optional<Type> common = OperandType(*call.args[0], *call.args[1], call.ansi());
  if (!common) call.Mismatch("BINARY_OP_DIFF_TYPES", "the operands have no common type");
  CastOperands(call, *common, IsConstant(*call.args[0]) ? 1 : 0);
  return MakeCall(call.name, TypeId::kBoolean, call.args);
}

ExprPtr ResolveIn(Binding& call) {
  // Even NULL is not in an empty list.
  if (call.args.size() == 1) return MakeBoolean(false);
  PrepareOperands(call);
  CastOperands(call, Binding(call).UnifyAll(), 0);
  return MakeCall(call.name, TypeId::kBoolean, call.args);
}

ExprPtr ResolveLogic(Binding& call) {
  for (size_t i = 0; i < call.args.size(); ++i) call.Expect(i, TypeId::kBoolean);
  return MakeCall(call.name, TypeId::kBoolean, call.args);
}

ExprPtr ResolveNullTest(Binding& call) { return MakeCall(call.name, TypeId::kBoolean, call.args); }

ExprPtr ResolveBetween(Binding& call) {
  return MakeAnd({call.Resolve(">=", {call.args[0], call.args[1]}),
                  call.Resolve("<=", {call.args[0], call.args[2]})});
}

ExprPtr ResolveExtreme(Binding& call) {
  const Type type = call.UnifyAll();
  call.ExpectOrderable(0);
  return call.Make(type, std::ranges::all_of(call.args, &Expr::nullable));
}

template <bool kGreatest>
Vector Extreme(Call& call) {
  const Vector all = Concatenate(call.args);
  const Vector keys = Comparable(all);
  std::vector<uint32_t> best = Ascending(call.rows);
  VisitComparable(keys, [&]<class T>(T) {
    const T* key = keys.data<T>();
    for (int item = call.rows, row = 0; item < all.size(); ++item) {
      uint32_t& old = best[row];
      row = row + 1 == call.rows ? 0 : row + 1;
      if (all.IsNull(item)) continue;
      const bool better = kGreatest ? SqlLess(key[old], key[item]) : SqlLess(key[item], key[old]);
      old = better || all.IsNull(old) ? item : old;
    }
  });
  return all.Take(best);
}

}  // namespace

void RegisterComparisons(FunctionRegistry& registry) {
  registry.Add("=", 2, 2, ResolveComparison, Comparison<false, false, false>);
  registry.Add("<", 2, 2, ResolveComparison, Comparison<true, false, false>);
  registry.Add(">", 2, 2, ResolveComparison, Comparison<true, true, false>);
  registry.Add(">=", 2, 2, ResolveComparison, Comparison<true, false, true>);
  registry.Add("<=", 2, 2, ResolveComparison, Comparison<true, true, true>);
  registry.Add("<=>", 2, 2, ResolveComparison, NullSafeEqual);
  registry.Add("!=", 2, 2,
               [](Binding& call) { return call.Resolve("not", {call.Resolve("=", call.args)}); });
  registry.Add("between", 3, 3, ResolveBetween);
  registry.Add("in", 1, Function::kAny, ResolveIn, In);
  registry.Add("and", 2, Function::kAny, ResolveLogic);
  registry.Add("or", 2, Function::kAny, ResolveLogic);
  registry.Add("not", 1, 1, ResolveLogic, Not);
  registry.Add("isnull", 1, 1, ResolveNullTest, TestNull<true>);
  registry.Add("isnotnull", 1, 1, ResolveNullTest, TestNull<false>);
  registry.Add("greatest", 2, Function::kAny, ResolveExtreme, Extreme<true>);
  registry.Add("least", 2, Function::kAny, ResolveExtreme, Extreme<false>);
  registry.AddAlias("==", "=");
  registry.AddAlias("<>", "!=");
  registry.AddAlias("!", "not");
  registry.AddAlias("equal_null", "<=>");
}

}  // namespace minispark::sql
