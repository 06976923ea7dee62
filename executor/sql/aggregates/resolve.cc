// The table of aggregate and window functions, and the rules for their types. A rule may rename its
// call. That is also how one carries ANSI mode: without it, `sum` becomes `wrapping_sum`.
#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "executor/sql/aggregates/aggregates.h"
#include "executor/sql/aggregates/hyperloglog.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/decimal.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

AggregateCall Done(const Binding& call, const Type& type, bool nullable = true) {
  return {call.name, call.args, type, nullable};
}

AggregateCall Count(Binding& call) { return Done(call, TypeId::kLong, false); }

AggregateCall CountIf(Binding& call) {
  call.Expect(0, TypeId::kBoolean);
  call.args = {call.Resolve("case", {call.args[0], MakeBoolean(true)})};
  return Count(call);
}

AggregateCall SumOrAverage(Binding& call) {
  const bool average = call.name.ends_with("avg");
  if (call.type(0).is(TypeId::kTimestamp)) call.args[0] = call.Cast(call.args[0], TypeId::kDouble);
  if (!IsInterval(call.type(0)) && call.ExpectNumber(0).is_floating())
    call.Expect(0, TypeId::kDouble);
  const Type& type = call.type(0);
  if (IsInterval(type)) return Done(call, average ? type.id() : type);
  const bool decimal = type.is(TypeId::kDecimal);
  if (!call.ansi() && !call.name.starts_with("try_") && !type.is_floating()) {
    call.name = (decimal || average ? "try_" : "wrapping_") + call.name;
  }
  if (!decimal) return Done(call, average || type.is_floating() ? TypeId::kDouble : TypeId::kLong);
  return Done(call, average ? BoundedDecimal(type.precision() + 4, type.scale() + 4)
                            : BoundedDecimal(type.precision() + 10, type.scale()));
}

AggregateCall ByOrder(Binding& call) {
  call.ExpectOrderable(call.args.size() - 1);
  return Done(call, call.type(0));
}

AggregateCall OfBooleans(Binding& call) {
  call.Expect(0, TypeId::kBoolean);
  return Done(call, TypeId::kBoolean);
}

AggregateCall OfBits(Binding& call) {
  if (!call.type(0).is_integral()) call.Reject(0, "an integer");
  return Done(call, call.type(0));
}

AggregateCall OneRow(Binding& call) {
  if (call.args.size() > 1) call.ExpectConstant(1, TypeId::kBoolean);
  return Done(call, call.type(0));
}

AggregateCall OfDoubles(Binding& call) {
  for (size_t i = 0; i < call.args.size(); ++i) call.Expect(i, TypeId::kDouble);
  if (call.name == "corr" && !call.ansi()) call.name = "try_corr";
  return Done(call, TypeId::kDouble);
}

AggregateCall Collect(Binding& call) {
  if (call.name == "collect_set" && Contains(call.type(0), TypeId::kMap)) {
    call.Mismatch("UNSUPPORTED_INPUT_TYPE", "a set cannot hold maps");
  }
  return Done(call, Type::Array(call.type(0), false), false);
}

// Throws unless the argument is a constant within the bounds.
double ExpectWithin(Binding& call, size_t place, TypeId type, double least, double most) {
  const Value& value = call.ExpectConstant(place, type);
  const std::string argument = "argument " + std::to_string(place + 1);
  if (value.is_null()) call.Mismatch("UNEXPECTED_NULL", argument + " cannot be NULL");
  const double number =
      type == TypeId::kDouble ? value.real() : static_cast<double>(value.integer());
  if (number >= least && number <= most) return number;
  call.Mismatch("VALUE_OUT_OF_RANGE",
                absl::StrFormat("%s must be from %.10g to %.10g", argument, least, most));
}

// `value`, or NULL wherever one of `tested` is.
ExprPtr UnlessNull(const Binding& call, const Exprs& tested, const ExprPtr& value) {
  Exprs tests;
  for (const ExprPtr& expr : tested) tests.push_back(call.Resolve("isnotnull", {expr}));
  return call.Resolve("case", {MakeAnd(std::move(tests)), value, NullLiteral(value->type)});
}

AggregateCall CountDistinct(Binding& call) {
  const double error =
      call.args.size() > 1 ? ExpectWithin(call, 1, TypeId::kDouble, 0.0003, 0.39) : 0.05;
  const ExprPtr value = call.args[0];
  call.args = {UnlessNull(call, {value}, call.Resolve("xxhash64", {value})),
               IntLiteral(static_cast<int32_t>(std::ceil(2 * std::log2(1.106 / error))))};
  return Count(call);
}

// The result is the least of the most frequent values, whether or not that was asked for.
AggregateCall Mode(Binding& call) {
  if (call.args.size() > 1) call.ExpectConstant(1, TypeId::kBoolean);
  call.ExpectOrderable(0);
  call.args = {call.args[0], MakeBoolean(false)};
  return Done(call, call.type(0));
}

AggregateCall NeedsOrder(Binding& call) {
  throw SqlError("INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING",
                 "`" + call.name + "` needs WITHIN GROUP (ORDER BY ...).");
}

AggregateCall ListAgg(Binding& call) {
  const TypeId type = call.type(0).is(TypeId::kBinary) ? TypeId::kBinary : TypeId::kString;
  if (call.args.size() == 1) call.args.push_back(NullLiteral());
  call.Expect(0, type);
  call.ExpectConstant(1, type);
  return Done(call, type);
}

AggregateCall Histogram(Binding& call) {
  if (!IsDatetime(call.type(0)) && !IsInterval(call.type(0))) call.ExpectNumber(0);
  ExpectWithin(call, 1, TypeId::kInt, 2, INT32_MAX);
  return Done(call, Type::Array(Type::Struct({{"x", call.type(0)}, {"y", TypeId::kDouble}})));
}

// Integers become BIGINT.
void ExpectIntegerOrBytes(Binding& call) {
  if (call.type(0).is_integral() || call.type(0).is(TypeId::kNull))
    return call.Expect(0, TypeId::kLong);
  if (!call.type(0).is(TypeId::kString) && !call.type(0).is(TypeId::kBinary))
    call.Reject(0, "an integer, a string or a binary");
}

AggregateCall CountMinSketch(Binding& call) {
  ExpectIntegerOrBytes(call);
  const double error = ExpectWithin(call, 1, TypeId::kDouble, 1e-6, INT32_MAX);
  const double confidence = ExpectWithin(call, 2, TypeId::kDouble, 1e-9, 1 - 1e-9);
  if (call.ExpectConstant(3, TypeId::kLong).is_null())
    call.Mismatch("UNEXPECTED_NULL", "the seed cannot be NULL");
  call.args[1] = IntLiteral(static_cast<int32_t>(std::ceil(-std::log2(1 - confidence))));
  call.args[2] = IntLiteral(static_cast<int32_t>(std::ceil(2 / error)));
  return Done(call, TypeId::kBinary, false);
}

AggregateCall OfBitmaps(Binding& call) {
  call.Expect(0, call.name == "bitmap_construct_agg" ? TypeId::kLong : TypeId::kBinary);
  return Done(call, TypeId::kBinary, false);
}

AggregateCall OfVariants(Binding& call) {
  if (!call.type(0).is(TypeId::kVariant)) call.Reject(0, "a variant");
  return Done(call, TypeId::kString, false);
}

AggregateCall NewSketch(Binding& call) {
  ExpectIntegerOrBytes(call);
  if (call.args.size() == 1) call.args.push_back(IntLiteral(kDefaultSketchBits));
  const Int128 bits = call.ExpectConstant(1, TypeId::kInt).integer();
  if (bits < HllSketch::kLeastBits || bits > HllSketch::kMostBits)
    throw SqlError("HLL_INVALID_LG_K", "The lgConfigK of `hll_sketch_agg` must be from 4 to 21.");
  return Done(call, TypeId::kBinary, false);
}

AggregateCall UniteSketches(Binding& call) {
  call.Expect(0, TypeId::kBinary);
  if (call.args.size() == 1) call.args.push_back(MakeBoolean(false));
  call.ExpectConstant(1, TypeId::kBoolean);
  return Done(call, TypeId::kBinary, false);
}

AggregateCall Percentile(Binding& call) {
  if (call.args.size() == 1) call.args.push_back(DoubleLiteral(0.5));
  const bool is_exact = call.name == "percentile";
  if (is_exact) call.Expect(0, IsInterval(call.type(0)) ? call.type(0).id() : TypeId::kDouble);
  if (!IsDatetime(call.type(0)) && !IsInterval(call.type(0))) call.ExpectNumber(0);
  const bool many = call.type(1).is(TypeId::kArray);
  const Value wanted =
      call.ExpectConstant(1, many ? Type::Array(TypeId::kDouble) : TypeId::kDouble);
  for (const Value& fraction : many && !wanted.is_null() ? wanted.items() : std::vector{wanted}) {
    if (fraction.is_null()) call.Mismatch("UNEXPECTED_NULL", "a percentage cannot be NULL");
    if (!(fraction.real() >= 0 && fraction.real() <= 1)) {
      call.Mismatch("VALUE_OUT_OF_RANGE", "a percentage must be from 0.0 to 1.0");
    }
  }
  const Type type = call.type(0);
  const Type result = many ? Type::Array(type, false) : type;
  if (!is_exact) {
    if (call.args.size() == 2) call.args.push_back(IntLiteral(10'000));
    ExpectWithin(call, 2, TypeId::kLong, 1, INT32_MAX);
    return Done(call, result);
  }
  if (call.args.size() > 2) {
    call.Expect(2, TypeId::kLong);
    const Exprs pair = {call.args[0], call.args[2]};
    if (pair[1]->kind != Expr::Kind::kLiteral || pair[1]->value != Value::Integer(1))
      call.args[0] = UnlessNull(
          call, pair,
          call.Resolve("named_struct",
                       {StringLiteral("value"), pair[0], StringLiteral("frequency"), pair[1]}));
  }
  call.args = {call.args[0], call.args[1], MakeBoolean(false)};
  return Done(call, result);
}

void ExpectPositive(Binding& call, size_t place) {
  if (call.ExpectConstant(place, TypeId::kInt).integer() > 0) return;
  call.Mismatch("VALUE_OUT_OF_RANGE",
                "argument " + std::to_string(place + 1) + " must be positive");
}

// Spark lets the ranks name their sort keys, and ignores them.
AggregateCall Rank(Binding& call) { return {call.name, {}, TypeId::kInt, false}; }
AggregateCall Share(Binding& call) { return {call.name, {}, TypeId::kDouble, false}; }

AggregateCall Tile(Binding& call) {
  ExpectPositive(call, 0);
  return Done(call, TypeId::kInt, false);
}

AggregateCall Neighbour(Binding& call) {
  if (call.args.size() < 2) call.args.push_back(IntLiteral(1));
  if (call.args.size() < 3) call.args.push_back(NullLiteral());
  if (call.ExpectConstant(1, TypeId::kInt).is_null())
    call.Mismatch("UNEXPECTED_NULL", "the offset cannot be NULL");
  if (call.type(0).is(TypeId::kNull)) call.Expect(0, call.type(2));
  call.Expect(2, call.type(0));
  return Done(call, call.type(0));
}

AggregateCall NthValue(Binding& call) {
  ExpectPositive(call, 1);
  return Done(call, call.type(0));
}

struct Entry {
  // The first is the name under which it runs.
  std::vector<std::string_view> names;
  size_t least_args;
  size_t most_args;
  AggregateCall (*rule)(Binding&);
  // Null for a window function.
  AggregatorPtr (*make)(const AggregateCall&) = nullptr;
  // Whether the other names are functions of their own, rather than aliases of the first.
  bool keeps_name = false;
};

const std::vector<Entry>& Entries() {
  static const std::vector<Entry> kEntries = {
      {{"count"}, 0, Function::kAny, Count, MakeCount},
      {{"count", "count_if"}, 1, 1, CountIf, MakeCount},
      {{"count", "regr_count"}, 2, 2, Count, MakeCount},
      {{"sum", "try_sum", "try_avg"}, 1, 1, SumOrAverage, MakeSum, true},
      {{"avg", "mean"}, 1, 1, SumOrAverage, MakeSum},
      {{"min", "max"}, 1, 1, ByOrder, MakeFold, true},
      {{"min", "bool_and", "every"}, 1, 1, OfBooleans, MakeFold},
      {{"max", "bool_or", "any", "some"}, 1, 1, OfBooleans, MakeFold},
      {{"bit_and", "bit_or", "bit_xor"}, 1, 1, OfBits, MakeFold, true},
      {{"first", "first_value", "any_value"}, 1, 2, OneRow, MakeChooser},
      {{"last", "last_value"}, 1, 2, OneRow, MakeChooser},
      {{"min_by", "max_by"}, 2, 2, ByOrder, MakeChooser, true},
      {{"var_samp", "variance"}, 1, 1, OfDoubles, MakeMoments},
      {{"stddev_samp", "stddev", "std"}, 1, 1, OfDoubles, MakeMoments},
      {{"var_pop", "stddev_pop", "skewness", "kurtosis", "product"},
       1,
       1,
       OfDoubles,
       MakeMoments,
       true},
      {{"covar_pop", "covar_samp", "corr", "regr_avgx", "regr_avgy", "regr_sxx", "regr_sxy",
        "regr_syy", "regr_slope", "regr_intercept", "regr_r2"},
       2,
       2,
       OfDoubles,
       MakeMoments,
       true},
      {{"collect_list", "array_agg"}, 1, 1, Collect, MakeCollector},
      {{"collect_set"}, 1, 1, Collect, MakeCollector},
      {{"approx_count_distinct"}, 1, 2, CountDistinct, MakeDistinctEstimate},
      {{"hll_sketch_agg"}, 1, 2, NewSketch, MakeHllSketch},
      {{"hll_union_agg"}, 1, 2, UniteSketches, MakeHllSketch},
      {{"theta_sketch_agg", "theta_union_agg"}, 1, 2, ResolveThetaAggregate, MakeThetaSketch, true},
      {{"theta_intersection_agg"}, 1, 1, ResolveThetaAggregate, MakeThetaSketch},
      {{"kll_sketch_agg_bigint", "kll_sketch_agg_float", "kll_sketch_agg_double",
        "kll_merge_agg_bigint", "kll_merge_agg_float", "kll_merge_agg_double"},
       1,
       2,
       ResolveKllAggregate,
       MakeKllSketch,
       true},
      {{"count_min_sketch"}, 4, 4, CountMinSketch, MakeCountMinSketch},
      {{"histogram_numeric"}, 2, 2, Histogram, MakeHistogram},
      {{"bitmap_construct_agg", "bitmap_or_agg", "bitmap_and_agg"},
       1,
       1,
       OfBitmaps,
       MakeBitmap,
       true},
      {{"schema_of_variant_agg"}, 1, 1, OfVariants, MakeVariantSchema},
      {{"listagg", "string_agg"}, 1, 2, ListAgg, MakeListAgg},
      {{"percentile_cont", "percentile_disc"}, 1, 1, NeedsOrder, MakeCollector, true},
      {{"mode"}, 1, 2, Mode, MakeCollector},
      {{"percentile"}, 2, 3, Percentile, MakeCollector},
      {{"percentile", "median"}, 1, 1, Percentile, MakeCollector},
      {{"percentile_approx", "approx_percentile"}, 2, 3, Percentile, MakeApproximatePercentile},
      {{"row_number"}, 0, 0, Rank},
      {{"rank", "dense_rank"}, 0, Function::kAny, Rank, nullptr, true},
      {{"percent_rank"}, 0, Function::kAny, Share},
      {{"cume_dist"}, 0, 0, Share},
      {{"ntile"}, 1, 1, Tile},
      {{"lag", "lead"}, 1, 3, Neighbour, nullptr, true},
      {{"nth_value"}, 2, 2, NthValue},
  };
  return kEntries;
}

const Entry* FindEntry(std::string_view name) {
  for (const Entry& entry : Entries()) {
    if (std::ranges::count(entry.names, name) > 0) return &entry;
  }
  return nullptr;
}

}  // namespace

std::optional<FunctionKind> FindAggregateOrWindowFunction(const std::string& name) {
  const Entry* entry = FindEntry(name);
  if (entry == nullptr) return std::nullopt;
  return entry->make == nullptr ? FunctionKind::kWindow : FunctionKind::kAggregate;
}

std::vector<std::string> AggregateAndWindowFunctionNames() {
  std::vector<std::string> names;
  for (const Entry& entry : Entries()) {
    for (const std::string_view name : entry.names) {
      if (FindEntry(name) == &entry) names.emplace_back(name);
    }
  }
  return names;
}

AggregateCall ResolveWindowFunction(const std::string& name, Exprs args, const Config& config) {
  const Entry* entry = FindEntry(name);
  if (entry == nullptr)
    throw SqlError("UNRESOLVED_ROUTINE",
                   "There is no aggregate or window function `" + name + "`.");
  Binding call = Bind(name, std::move(args), config);
  call.CheckCount(entry->least_args, entry->most_args);
  if (!entry->keeps_name) call.name = entry->names[0];
  return entry->rule(call);
}

AggregateCall ResolveAggregate(const std::string& name, Exprs args, const Config& config) {
  if (FindAggregateOrWindowFunction(name) == FunctionKind::kWindow) {
    throw SqlError("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "`" + name + "` needs an OVER clause.");
  }
  return ResolveWindowFunction(name, std::move(args), config);
}

std::unique_ptr<Aggregator> Aggregator::For(const AggregateCall& call) {
  const Entry* entry = FindEntry(call.function);
  if (entry == nullptr) entry = FindEntry(call.function.substr(call.function.find('_') + 1));
  if (entry == nullptr || entry->make == nullptr) {
    throw Error("Internal error: " + call.function + " is not an aggregate function.");
  }
  return entry->make(call);
}

}  // namespace minispark::sql
