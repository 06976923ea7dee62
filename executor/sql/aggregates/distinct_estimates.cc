// approx_count_distinct and the hll_ functions.
#include <bit>
#include <cmath>

#include "executor/sql/aggregates/cells.h"
#include "executor/sql/aggregates/hyperloglog.h"
#include "executor/sql/aggregates/summaries.h"
#include "executor/sql/functions/cast.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

// The state is the registers.
class DistinctEstimate : public PlainBytes {
 public:
  explicit DistinctEstimate(const AggregateCall& call)
      : bits_(static_cast<int>(call.args[1]->value.integer())) {}

  void Add(State& state, const Vector& hashes, int row) const {
    if (state.empty()) state.resize(size_t{1} << bits_);
    const uint64_t hash = hashes.data<uint64_t>()[row];
    char& rank = state[hash >> (64 - bits_)];
    rank = std::max(rank,
                    static_cast<char>(std::min(std::countl_zero(hash << bits_), 64 - bits_) + 1));
  }

  static void Merge(State& state, std::string_view other) {
    state.resize(other.size());
    for (size_t i = 0; i < other.size(); ++i) state[i] = std::max(state[i], other[i]);
  }

  static void Finish(const State& state, VectorBuilder& out) {
    out.AppendElement<int64_t>(state.empty() ? 0 : std::llround(EstimateFromRegisters(state)));
  }

 private:
  const int bits_;
};

// The second argument is the sketch's bits, or for a union whether those may differ.
class Sketch {
 public:
  using State = std::optional<HllSketch>;

  explicit Sketch(const AggregateCall& call)
      : unites_(call.function == "hll_union_agg"),
        may_differ_(unites_ && call.args[1]->value.integer() != 0),
        bits_(unites_ ? kDefaultSketchBits : static_cast<int>(call.args[1]->value.integer())) {}

  void Add(State& state, const Vector& values, int row) {
    const std::string_view bytes = BytesOfValue(values, row, scratch_);
    if (unites_) return Merge(state, bytes);
    if (!state) state.emplace(bits_);
    state->Add(bytes);
  }

  static void Write(const State& state, ByteWriter& out) {
    if (state) state->Write(out);
  }

  void Merge(State& state, std::string_view bytes) const {
    if (state) return state->Merge(HllSketch::Read(bytes), may_differ_);
    state = HllSketch::Read(bytes);
  }

  void Finish(const State& state, VectorBuilder& out) const {
    ByteWriter bytes;
    state.value_or(HllSketch(bits_)).Write(bytes);
    out.AppendText(bytes.view());
  }

  static int64_t HeldBy(const State& state) { return state ? state->bytes() : 0; }

 private:
  const bool unites_;
  const bool may_differ_;
  const int bits_;
  ByteWriter scratch_;
};

int64_t Estimate(Binary sketch) {
  return Saturate<int64_t>(std::round(HllSketch::Read(sketch.bytes).Estimate()));
}

Binary Unite(Call& call, Binary first, Binary second, bool may_differ) {
  HllSketch sketch = HllSketch::Read(first.bytes);
  sketch.Merge(HllSketch::Read(second.bytes), may_differ);
  auto& bytes = call.State<ByteWriter>();
  bytes.Clear();
  sketch.Write(bytes);
  return {bytes.view()};
}

}  // namespace

AggregatorPtr MakeDistinctEstimate(const AggregateCall& call) {
  return std::make_unique<Summaries<DistinctEstimate>>(call);
}

AggregatorPtr MakeHllSketch(const AggregateCall& call) {
  return std::make_unique<Summaries<Sketch>>(call);
}

void RegisterHllFunctions(FunctionRegistry& registry) {
  registry.AddScalar<Estimate>("hll_sketch_estimate");
  registry.AddScalar<Unite>("hll_union").Default(MakeBoolean(false));
}

}  // namespace minispark::sql
