// The kll_ aggregates and functions. The end of a name says the type of the sketch's items.
#include "absl/strings/str_format.h"
#include "executor/sql/aggregates/kll_sketch.h"
#include "executor/sql/aggregates/summaries.h"
#include "executor/sql/display.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

using Item = KllSketch::Item;

TypeId ItemTypeOf(std::string_view function) {
  return function.ends_with("bigint")  ? TypeId::kLong
         : function.ends_with("float") ? TypeId::kFloat
                                       : TypeId::kDouble;
}

Item ItemOf(const Value& value, TypeId type) {
  return type == TypeId::kLong ? static_cast<Item>(static_cast<int64_t>(value.integer()))
                               : value.real();
}

Value ValueOf(Item item, TypeId type) {
  return type == TypeId::kLong ? Value::Integer(static_cast<int64_t>(item))
                               : Value::Real(static_cast<double>(item));
}

class Sketches {
 public:
  using State = std::optional<KllSketch>;

  explicit Sketches(const AggregateCall& call) : type_(ItemTypeOf(call.function)) {
    if (call.args.size() > 1) width_ = static_cast<int>(call.args[1]->value.integer());
  }

  void Add(State& state, const Vector& values, int row) const {
    if (values.type().is(TypeId::kBinary)) return Merge(state, values.data<Text>()[row].view());
    if (!state) state.emplace(width_.value_or(KllSketch::kDefaultWidth));
    state->Add(type_ == TypeId::kLong    ? static_cast<Item>(values.data<int64_t>()[row])
               : type_ == TypeId::kFloat ? values.data<float>()[row]
                                         : values.data<double>()[row]);
  }

  void Write(const State& state, ByteWriter& out) const {
    if (state) state->Write(type_, out);
  }

  void Merge(State& state, std::string_view bytes) const {
    const KllSketch other = KllSketch::Read(bytes, type_);
    if (!state) state.emplace(width_.value_or(other.width()));
    state->Merge(other);
  }

  void Finish(const State& state, VectorBuilder& out) const {
    ByteWriter bytes;
    Write(state.value_or(KllSketch(width_.value_or(KllSketch::kDefaultWidth))), bytes);
    out.AppendText(bytes.view());
  }

  static int64_t HeldBy(const State& state) { return state ? state->bytes() : 0; }

 private:
  const TypeId type_;
  std::optional<int> width_;
};

// What a function gives for a sketch, and for its second argument or each element of that.
using Answer = Value (*)(KllSketch& sketch, const Value& argument, TypeId type);

Value Count(KllSketch& sketch, const Value&, TypeId) { return Value::Integer(sketch.count()); }

Value Summary(KllSketch& sketch, const Value&, TypeId type) {
  std::string text = absl::StrFormat("KLL sketch of %s: k %d, %d values, %d retained in %d levels",
                                     Type(type).ToString(), sketch.width(), sketch.count(),
                                     sketch.retained(), sketch.levels());
  if (sketch.count() > 0)
    text += ", from " + Display(ValueOf(sketch.Quantile(0), type), type) + " to " +
            Display(ValueOf(sketch.Quantile(1), type), type);
  return Value::Bytes(std::move(text));
}

Value Merged(KllSketch& sketch, const Value& other, TypeId type) {
  sketch.Merge(KllSketch::Read(other.bytes(), type));
  ByteWriter bytes;
  sketch.Write(type, bytes);
  return Value::Bytes(std::string(bytes.view()));
}

Value Quantile(KllSketch& sketch, const Value& rank, TypeId type) {
  if (rank.real() >= 0 && rank.real() <= 1) return ValueOf(sketch.Quantile(rank.real()), type);
  throw SqlError("KLL_SKETCH_INVALID_QUANTILE_RANGE",
                 "The rank of a quantile must be from 0.0 to 1.0.");
}

Value Rank(KllSketch& sketch, const Value& item, TypeId type) {
  return Value::Real(sketch.Rank(ItemOf(item, type)));
}

template <Answer kAnswer>
Vector AnswerEach(Call& call) {
  const TypeId type = ItemTypeOf(call.expr->name);
  VectorBuilder out(call.type);
  for (int row = 0; row < call.rows; ++row) {
    if (call.args.front().IsNull(row) || call.args.back().IsNull(row)) {
      out.AppendNull();
      continue;
    }
    KllSketch sketch = KllSketch::Read(call.args[0].At<Text>(row).view(), type);
    const Value argument = call.args.size() > 1 ? call.args[1].ValueAt(row) : Value();
    if (!call.type.is(TypeId::kArray)) {
      out.Append(kAnswer(sketch, argument, type));
      continue;
    }
    for (const Value& element : argument.items())
      out.child(0).Append(element.is_null() ? element : kAnswer(sketch, element, type));
    out.EndNested();
  }
  return out.Finish();
}

template <TypeId kResult>
ExprPtr OfSketches(Binding& call) {
  for (size_t place = 0; place < call.args.size(); ++place) call.Expect(place, TypeId::kBinary);
  return call.MakeStrict(kResult);
}

template <bool kGivesRank>
ExprPtr OfSketchAndNumbers(Binding& call) {
  const bool many = call.type(1).is(TypeId::kArray);
  const auto type_of = [&](bool is_rank) {
    const Type one = is_rank ? TypeId::kDouble : ItemTypeOf(call.name);
    return many ? Type::Array(one) : one;
  };
  call.Expect(0, TypeId::kBinary);
  call.Expect(1, type_of(!kGivesRank));
  return call.MakeStrict(type_of(kGivesRank));
}

}  // namespace

AggregateCall ResolveKllAggregate(Binding& call) {
  const TypeId type = call.name.starts_with("kll_merge") ? TypeId::kBinary : ItemTypeOf(call.name);
  const Type& given = call.type(0);
  const bool loses_nothing = type == TypeId::kLong
                                 ? given.is_integral()
                                 : type == TypeId::kDouble && given.is(TypeId::kFloat);
  if (!given.is(type) && !given.is(TypeId::kNull) && !loses_nothing)
    call.Reject(0, "of the type " + Type(type).ToString());
  call.Expect(0, type);
  if (call.args.size() > 1) {
    const Int128 width = call.ExpectConstant(1, TypeId::kInt).integer();
    if (width < KllSketch::kLeastWidth || width > UINT16_MAX)
      call.Mismatch("TYPE_CHECK_FAILURE_WITH_HINT", "k must be from 8 to 65535");
  }
  return {call.name, call.args, TypeId::kBinary, false};
}

AggregatorPtr MakeKllSketch(const AggregateCall& call) {
  return std::make_unique<Summaries<Sketches>>(call);
}

void RegisterKllFunctions(FunctionRegistry& registry) {
  for (const char* type : {"bigint", "float", "double"}) {
    const auto add = [&](const char* verb, size_t args, Function::Rule rule, Kernel kernel) {
      registry.Add(absl::StrFormat("kll_sketch_%s_%s", verb, type).c_str(), args, args, rule,
                   kernel);
    };
    add("get_n", 1, OfSketches<TypeId::kLong>, AnswerEach<Count>);
    add("to_string", 1, OfSketches<TypeId::kString>, AnswerEach<Summary>);
    add("merge", 2, OfSketches<TypeId::kBinary>, AnswerEach<Merged>);
    add("get_quantile", 2, OfSketchAndNumbers<false>, AnswerEach<Quantile>);
    add("get_rank", 2, OfSketchAndNumbers<true>, AnswerEach<Rank>);
  }
}

}  // namespace minispark::sql
