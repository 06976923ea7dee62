// GroupByKey and CoGroup, on parents that are partitioned alike.
#pragma once

#include "executor/rdd/group_table.h"

namespace minispark::internal {

template <class... V>
struct GroupsOf {
  using type = std::tuple<Group<V>...>;
};
template <class V>
struct GroupsOf<V> {
  using type = Group<V>;
};
template <class V, class W>
struct GroupsOf<V, W> {
  using type = std::pair<Group<V>, Group<W>>;
};

template <class K, class... V>
using GroupedRow = std::pair<K, typename GroupsOf<V...>::type>;

template <class K, class... V>
class GroupKernel : public Source<GroupedRow<K, V...>> {
  using Out = GroupedRow<K, V...>;
  using Groups = typename Out::second_type;
  static constexpr int kSides = sizeof...(V);
  static_assert(kSides <= 256);

 public:
  explicit GroupKernel(KernelArgs& args) : Source<Out>(args), parents_(args.parents) {}

  void Compute(TaskContext& task, int partition, Sink<Out>& sink) const override {
    State state;
    state.table.emplace(task, this->node(), kSides);
    int side = 0;
    (AddSide<V>(task, partition, side++, state), ...);
    Batcher<Out> out(task, sink);
    if (state.table) {
      GiveGroups(*state.table, out, std::index_sequence_for<V...>());
    } else {
      GiveGroups(*state.spill, out, std::index_sequence_for<V...>());
    }
  }

 private:
  // The table, until memory is refused.
  struct State {
    std::optional<GroupTable<K>> table;
    std::optional<SpilledGroups> spill;
  };

  template <class Value>
  void AddSide(TaskContext& task, int partition, int side, State& state) const {
    using In = std::pair<K, Value>;
    SpillKeys<K> keys;
    const auto add = [&](std::span<const In> rows) {
      if (state.table && state.table->Add(side, rows)) return;
      if (state.table) StartSpilling(task, state);
      for (const In& row : rows) {
        state.spill->Add(keys.Encode(row.first), side,
                         [&](ByteWriter& out) { Write(out, row.second); });
      }
    };
    static_cast<const Source<In>*>(parents_[side])
        ->ForEachBatch(task, partition, [&](std::span<const In> rows) { ForEachStep(rows, add); });
  }

  static void StartSpilling(TaskContext& task, State& state) {
    state.spill.emplace(task, kSides);
    state.table->Spill([&](std::string_view key, int side, uint32_t, std::string_view value) {
      state.spill->Add(key, side, [&](ByteWriter& out) { out.Append(value); });
    });
    state.table.reset();
  }

  template <size_t... kSide>
  static void GiveGroups(GroupTable<K>& table, Batcher<Out>& out, std::index_sequence<kSide...>) {
    table.Gather();
    // Keys come in another order than their numbers, so their groups are fetched ahead.
    std::vector<std::pair<K, uint32_t>> ahead;
    const auto give = [&] {
      for (auto& [key, group] : ahead) {
        out.Add(std::move(key), Groups(table.template GroupOf<V>(kSide, group)...));
      }
      ahead.clear();
    };
    table.numbers().ForEachInOrder([&](K&& key, uint32_t group) {
      table.Prefetch(group);
      ahead.emplace_back(std::move(key), group);
      if (ahead.size() == 64) give();
    });
    give();
    out.Flush();
  }

  template <size_t... kSide>
  static void GiveGroups(SpilledGroups& spill, Batcher<Out>& out, std::index_sequence<kSide...>) {
    spill.Finish(
        [&](std::string_view key, std::span<const ValueRun> runs) {
          out.Add(SpillKeys<K>::Decode(key),
                  Groups(Group<V>(runs[kSide].count, runs[kSide].bytes)...));
        },
        [&] { out.Flush(); });
  }

  const std::vector<const Kernel*> parents_;
};

}  // namespace minispark::internal
