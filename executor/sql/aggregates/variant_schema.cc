// schema_of_variant_agg.
#include "executor/sql/aggregates/summaries.h"
#include "executor/sql/functions/variant/schema.h"

namespace minispark::sql {
namespace {

struct VariantSchema {
  using State = Type;

  explicit VariantSchema(const AggregateCall&) {}

  static void Add(State& state, const Vector& values, int row) {
    state = MergeSchemas(state, SchemaOf(Variant(values.data<Text>()[row].view())));
  }

  static void Write(const State& state, ByteWriter& out) {
    if (!state.is(TypeId::kNull)) WriteType(out, state);
  }

  static void Merge(State& state, std::string_view bytes) {
    ByteReader in(bytes);
    Type other;
    Read(in, other);
    state = MergeSchemas(state, other);
  }

  static void Finish(const State& state, VectorBuilder& out) {
    std::string text;
    PrintSchema(state, text);
    out.AppendText(text);
  }

  static int64_t HeldBy(const State& state) {
    int64_t bytes = BytesOf(state.children());
    for (const Field& child : state.children()) bytes += HeldBy(child.type);
    return bytes;
  }
};

}  // namespace

AggregatorPtr MakeVariantSchema(const AggregateCall& call) {
  return std::make_unique<Summaries<VariantSchema>>(call);
}

}  // namespace minispark::sql
