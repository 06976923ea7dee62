#pragma once

#include "common/columnar/builder.h"
#include "executor/sql/aggregates/aggregates.h"

namespace minispark::sql {

// An aggregate whose state is an object that travels as bytes. Its first argument's NULLs do not
// count. A `Kind` is made of the call, and has:
//
//   State                            At first that of no rows
//   Prepare(args, rows)              If it needs more than the first argument, for each batch
//   Add(state, values, row)
//   Write(state, ByteWriter&)        Nothing for no rows
//   Merge(state, bytes)              Of what `Write` gave, if that was not nothing
//   Finish(state, VectorBuilder&)
//   HeldBy(state)                    Its bytes on the heap
template <class Kind>
class Summaries final : public Aggregator {
 public:
  explicit Summaries(const AggregateCall& call) : kind_(call), type_(call.type) {}

  std::vector<Type> StateTypes() const override { return {TypeId::kBinary}; }
  void GrowTo(size_t groups) override { states_.resize(std::max(groups, states_.size())); }

  void Clear() override {
    states_ = std::vector<State>();
    held_bytes_ = 0;
  }

  void Add(std::span<const Vector> args, const uint32_t* groups, int rows) override {
    if constexpr (requires { kind_.Prepare(args, rows); }) kind_.Prepare(args, rows);
    const Vector values = args[0].Flatten();
    Update(values.nulls(), groups, rows,
           [&](State& state, int row) { kind_.Add(state, values, row); });
  }

  void Merge(std::span<const Vector> states, const uint32_t* groups, int rows) override {
    Update(nullptr, groups, rows, [&](State& state, int row) {
      const std::string_view bytes = states[0].At<Text>(row).view();
      if (!bytes.empty()) kind_.Merge(state, bytes);
    });
  }

  std::vector<Vector> States(size_t first_group, int count) const override {
    VectorBuilder out(TypeId::kBinary);
    ByteWriter bytes;
    for (const State& state : std::span(states_).subspan(first_group, count)) {
      bytes.Clear();
      kind_.Write(state, bytes);
      out.AppendText(bytes.view());
    }
    return {out.Finish()};
  }

  Vector Results(size_t first_group, int count) const override {
    VectorBuilder out(type_);
    for (const State& state : std::span(states_).subspan(first_group, count))
      kind_.Finish(state, out);
    return out.Finish();
  }

  int64_t bytes() const override { return BytesOf(states_) + held_bytes_; }

 private:
  using State = typename Kind::State;

  template <class Change>
  void Update(const uint8_t* nulls, const uint32_t* groups, int rows, const Change& change) {
    ForEachPresent(nulls, groups, rows, [&](int row, uint32_t group) {
      State& state = states_[group];
      held_bytes_ -= Kind::HeldBy(state);
      change(state, row);
      held_bytes_ += Kind::HeldBy(state);
    });
  }

  Kind kind_;
  const Type type_;
  std::vector<State> states_;
  int64_t held_bytes_ = 0;
};

// For a `Kind` whose state travels as it is.
struct PlainBytes {
  using State = std::string;

  static void Write(const State& state, ByteWriter& out) { out.Append(state); }
  static int64_t HeldBy(const State& state) { return static_cast<int64_t>(state.capacity()); }
};

}  // namespace minispark::sql
