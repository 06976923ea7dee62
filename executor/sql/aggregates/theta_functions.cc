// The theta_ aggregates and functions.
#include <cmath>

#include "executor/sql/aggregates/cells.h"
#include "executor/sql/aggregates/hyperloglog.h"
#include "executor/sql/aggregates/summaries.h"
#include "executor/sql/aggregates/theta_sketch.h"
#include "executor/sql/functions/cast.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

size_t MostHashes(Int128 bits) {
  if (bits >= 4 && bits <= 26) return size_t{1} << bits;
  throw SqlError("THETA_INVALID_LG_NOM_ENTRIES",
                 "The lgNomEntries of a theta sketch must be from 4 to 26.");
}

class Sketches {
 public:
  using State = std::optional<ThetaSketch>;

  explicit Sketches(const AggregateCall& call)
      : takes_values_(call.function == "theta_sketch_agg"),
        intersects_(call.function == "theta_intersection_agg"),
        most_(intersects_ ? SIZE_MAX : MostHashes(call.args[1]->value.integer())) {}

  void Add(State& state, const Vector& values, int row) {
    if (!takes_values_) return Merge(state, values.data<Text>()[row].view());
    if (!state) state.emplace();
    state->Add(HashedBytes(values, row), most_);
  }

  void Write(State state, ByteWriter& out) const {
    if (!state) return;
    state->Settle(most_);
    state->Write(out);
  }

  void Merge(State& state, std::string_view bytes) const {
    ThetaSketch other = ThetaSketch::Read(bytes);
    if (state) return intersects_ ? state->Intersect(other) : state->Unite(other, most_);
    state = std::move(other);
  }

  void Finish(const State& state, VectorBuilder& out) const {
    ByteWriter bytes;
    Write(state.value_or(ThetaSketch()), bytes);
    out.AppendText(bytes.view());
  }

  static int64_t HeldBy(const State& state) { return state ? state->bytes() : 0; }

 private:
  std::string_view HashedBytes(const Vector& values, int row) {
    scratch_.Clear();
    if (values.type().is(TypeId::kDouble)) {
      const double number = values.data<double>()[row];
      scratch_.Put(std::isnan(number) ? std::numeric_limits<double>::quiet_NaN() : number + 0.0);
    } else if (values.type().is(TypeId::kArray)) {
      const Vector& items = values.child(0);
      const auto [first, count] = values.data<Range>()[row];
      for (int item = static_cast<int>(first); item < first + count; ++item) {
        const std::string_view bytes = BytesOfValue(items, item, scratch_);
        scratch_.Append(items.IsNull(item) ? std::string(bytes.size(), 0) : bytes);
      }
    } else {
      return BytesOfValue(values, row, scratch_);
    }
    return scratch_.view();
  }

  const bool takes_values_;
  const bool intersects_;
  const size_t most_;
  ByteWriter scratch_;
};

Binary Written(Call& call, const ThetaSketch& sketch) {
  auto& bytes = call.State<ByteWriter>();
  bytes.Clear();
  sketch.Write(bytes);
  return {bytes.view()};
}

int64_t Estimate(Binary sketch) {
  return Saturate<int64_t>(std::round(ThetaSketch::Read(sketch.bytes).Estimate()));
}

Binary Unite(Call& call, Binary first, Binary second, int32_t bits) {
  ThetaSketch sketch = ThetaSketch::Read(first.bytes);
  sketch.Unite(ThetaSketch::Read(second.bytes), MostHashes(bits));
  sketch.Settle(MostHashes(bits));
  return Written(call, sketch);
}

template <void (ThetaSketch::*kOperation)(const ThetaSketch&)>
Binary Combine(Call& call, Binary first, Binary second) {
  ThetaSketch sketch = ThetaSketch::Read(first.bytes);
  (sketch.*kOperation)(ThetaSketch::Read(second.bytes));
  return Written(call, sketch);
}

}  // namespace

AggregateCall ResolveThetaAggregate(Binding& call) {
  const Type type = call.type(0);
  const Type item = type.is(TypeId::kArray) ? type.children()[0].type : Type();
  if (call.name != "theta_sketch_agg") {
    call.Expect(0, TypeId::kBinary);
  } else if (type.is_integral() || type.is_floating() || type.is(TypeId::kNull)) {
    call.Expect(0, type.is_floating() ? TypeId::kDouble : TypeId::kLong);
  } else if (!type.is(TypeId::kString) && !type.is(TypeId::kBinary) && !item.is(TypeId::kInt) &&
             !item.is(TypeId::kLong)) {
    call.Reject(0,
                "an integer, a FLOAT, a DOUBLE, a string, a binary, or an array of INT or BIGINT");
  }
  if (call.args.size() == 1) call.args.push_back(IntLiteral(kDefaultSketchBits));
  MostHashes(call.ExpectConstant(1, TypeId::kInt).integer());
  return {call.name, call.args, TypeId::kBinary, false};
}

AggregatorPtr MakeThetaSketch(const AggregateCall& call) {
  return std::make_unique<Summaries<Sketches>>(call);
}

void RegisterThetaFunctions(FunctionRegistry& registry) {
  registry.AddScalar<Estimate>("theta_sketch_estimate");
  registry.AddScalar<Unite>("theta_union").Default(IntLiteral(kDefaultSketchBits));
  registry.AddScalar<Combine<&ThetaSketch::Intersect>>("theta_intersection");
  registry.AddScalar<Combine<&ThetaSketch::Subtract>>("theta_difference");
}

}  // namespace minispark::sql
