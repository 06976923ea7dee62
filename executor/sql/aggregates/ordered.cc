// WITHIN GROUP, and listagg.
#include <algorithm>

#include "common/columnar/sql_error.h"
#include "executor/sql/aggregates/summaries.h"

namespace minispark::sql {
namespace {

// The arguments are the value and the delimiter, and for each sort key that key and two literals:
// whether it descends, and whether NULLs come first.
class ListAgg {
 public:
  // Pairs of a sort key and a value.
  using State = ByteWriter;

  explicit ListAgg(const AggregateCall& call) : delimiter_(call.args[1]->value.bytes()) {
    for (size_t place = kFirstKey; place < call.args.size(); place += kArgsPerKey)
      orders_.push_back(
          {call.args[place + 1]->value.integer() != 0, call.args[place + 2]->value.integer() != 0});
  }

  void Prepare(std::span<const Vector> args, int rows) {
    std::vector<Vector> columns;
    for (size_t place = kFirstKey; place < args.size(); place += kArgsPerKey)
      columns.push_back(args[place]);
    if (!columns.empty()) keys_ = SortKeysOf(columns, orders_, rows);
  }

  void Add(State& state, const Vector& values, int row) const {
    state.PutText(orders_.empty() ? "" : keys_.data<Text>()[row].view());
    state.PutText(values.data<Text>()[row].view());
  }

  static void Write(const State& state, ByteWriter& out) { out.Append(state.view()); }
  static void Merge(State& state, std::string_view bytes) { state.Append(bytes); }
  static int64_t HeldBy(const State& state) { return static_cast<int64_t>(state.capacity()); }

  void Finish(const State& state, VectorBuilder& out) const {
    if (state.empty()) return out.AppendNull();
    using Entry = std::pair<std::string_view, std::string_view>;
    std::vector<Entry> entries;
    for (ByteReader in(state.view()); !in.empty();) {
      const std::string_view key = in.GetText();
      entries.emplace_back(key, in.GetText());
    }
    if (!orders_.empty()) std::ranges::stable_sort(entries, {}, &Entry::first);
    std::string text;
    for (const Entry& entry : entries) text.append(entry.second).append(delimiter_);
    out.AppendText({text.data(), text.size() - delimiter_.size()});
  }

 private:
  static constexpr size_t kFirstKey = 2;
  static constexpr size_t kArgsPerKey = 3;

  const std::string delimiter_;
  std::vector<SortOrder> orders_;
  Vector keys_;
};

[[noreturn]] void FailOrder(const std::string& subclass, const std::string& message) {
  throw SqlError("INVALID_WITHIN_GROUP_EXPRESSION." + subclass, message);
}

}  // namespace

AggregatorPtr MakeListAgg(const AggregateCall& call) {
  return std::make_unique<Summaries<ListAgg>>(call);
}

AggregateCall ResolveOrderedAggregate(const std::string& name, const Exprs& args,
                                      const std::vector<SortKey>& order, bool distinct,
                                      const Config& config) {
  if (name == "listagg" || name == "string_agg") {
    AggregateCall call = ResolveAggregate(name, args, config);
    for (const SortKey& key : order) {
      if (distinct && !IsSame(*key.expr, *args[0]))
        FailOrder("MISMATCH_WITH_DISTINCT_INPUT",
                  "With DISTINCT, `" + name + "` can be ordered only by its values.");
      call.args.insert(call.args.end(), {key.expr, MakeBoolean(key.order.descending),
                                         MakeBoolean(key.order.nulls_first)});
    }
    return call;
  }
  const bool is_mode = name == "mode";
  if (!is_mode && name != "percentile_cont" && name != "percentile_disc")
    throw SqlError("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
                   "`" + name + "` takes no WITHIN GROUP.");
  if (distinct)
    FailOrder("DISTINCT_UNSUPPORTED", "`" + name + "` takes no DISTINCT with WITHIN GROUP.");
  if (order.size() != 1 || (is_mode && !args.empty()))
    FailOrder("WRONG_NUM_ORDERINGS",
              "`" + name + "` takes its values from just one key of WITHIN GROUP.");
  if (!is_mode && args.size() != 1)
    throw SqlError("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`" + name + "` takes 1 argument.");
  AggregateCall call = is_mode ? ResolveAggregate("mode", {order[0].expr}, config)
                               : ResolveAggregate("percentile", {order[0].expr, args[0]}, config);
  if (name == "percentile_disc") call.function = name;
  call.args.back() = MakeBoolean(order[0].order.descending);
  return call;
}

}  // namespace minispark::sql
