#pragma once

#include "executor/rdd/group_table.h"
#include "executor/rdd/overflow_buffer.h"

namespace minispark::internal {

// With `kAllLeft`, left rows without a partner are kept, and likewise `kAllRight`.
template <class K, class V, class W, bool kAllLeft, bool kAllRight>
using JoinedRow = std::pair<K, std::pair<std::conditional_t<kAllRight, std::optional<V>, V>,
                                         std::conditional_t<kAllLeft, std::optional<W>, W>>>;

// Joins parents that are partitioned alike: it holds the right one in a table and streams the left.
// Rows come in the left's order; right rows without a partner follow, as their keys first came.
//
// If the table is refused memory, both sides are grouped on disk. Rows carry their places there, so
// that a last sort can give the same order.
template <class K, class V, class W, bool kAllLeft, bool kAllRight>
class JoinKernel : public Source<JoinedRow<K, V, W, kAllLeft, kAllRight>> {
  using Left = std::pair<K, V>;
  using Right = std::pair<K, W>;
  using Out = JoinedRow<K, V, W, kAllLeft, kAllRight>;
  using Values = typename Out::second_type;

 public:
  explicit JoinKernel(KernelArgs& args)
      : Source<Out>(args),
        left_(args.Parent<Source<Left>>(0)),
        right_(args.Parent<Source<Right>>(1)) {}

  void Compute(TaskContext& task, int partition, Sink<Out>& sink) const override {
    std::optional<GroupTable<K>> table(std::in_place, task, this->node(), 1);
    std::optional<SpilledGroups> spill;
    uint64_t place = kFirstRightPlace;
    const auto add = [&](std::span<const Right> rows) {
      if (table && table->Add(0, rows)) return;
      if (table) {
        place += table->size();
        StartSpilling(*table, spill.emplace(task, 2));
        table.reset();
      }
      SpillRows(*spill, kRightSide, rows, place);
    };
    right_.ForEachBatch(task, partition,
                        [&](std::span<const Right> rows) { ForEachStep(rows, add); });

    Batcher<Out> out(task, sink);
    if (table) {
      Probe(task, partition, *table, out);
    } else {
      JoinOnDisk(task, partition, *spill, out);
    }
  }

 private:
  static constexpr int kRightSide = 0;
  static constexpr int kLeftSide = 1;
  static constexpr uint64_t kFirstRightPlace = uint64_t{1} << 63;
  static constexpr size_t kSmallGroupBytes = 256;

  // A left row, or none, and the right rows of its key. A large group is stored once, apart, so
  // that the disk holds the inputs and not their product.
  struct Match {
    std::string_view key;
    std::optional<V> left;
    uint64_t partners = 0;
    std::string_view small_group;
    Extent large_group;
  };

  void Probe(TaskContext& task, int partition, GroupTable<K>& table, Batcher<Out>& out) const {
    constexpr uint32_t kNoGroup = -1;
    table.Gather();
    std::vector<bool> matched(kAllRight ? table.size() : 0);
    const auto probe = [&](std::span<const Left> rows) {
      std::array<uint32_t, GroupTable<K>::Table::kStep> groups;
      uint32_t* next = groups.data();
      table.numbers().Find(rows, [&](const Left&, const uint32_t* group) {
        *next++ = group != nullptr ? *group : kNoGroup;
        if (group != nullptr) table.Prefetch(*group);
      });
      for (size_t i = 0; i < rows.size(); ++i) {
        const auto& [key, value] = rows[i];
        if (groups[i] == kNoGroup) {
          if constexpr (kAllLeft) out.Add(key, Values(value, std::nullopt));
          continue;
        }
        if constexpr (kAllRight) matched[groups[i]] = true;
        for (W partner : table.template GroupOf<W>(0, groups[i])) {
          out.Add(key, Values(value, std::move(partner)));
        }
      }
    };
    left_.ForEachBatch(task, partition, [&](std::span<const Left> rows) {
      ForEachStep(rows, probe);
      out.Flush();
    });

    if constexpr (kAllRight) {
      std::vector<std::pair<uint32_t, K>> lonely;
      table.numbers().ForEach([&](K&& key, uint32_t group, uint64_t) {
        if (!matched[group]) lonely.emplace_back(group, std::move(key));
      });
      std::ranges::sort(lonely, {}, &std::pair<uint32_t, K>::first);
      for (const auto& [group, key] : lonely) {
        for (W value : table.template GroupOf<W>(0, group)) {
          out.Add(key, Values(std::nullopt, std::move(value)));
        }
      }
      out.Flush();
    }
  }

  static void StartSpilling(GroupTable<K>& table, SpilledGroups& spill) {
    table.Spill([&](std::string_view key, int, uint32_t group, std::string_view value) {
      spill.Add(key, kRightSide, [&](ByteWriter& out) {
        out.Put(kFirstRightPlace + group);
        out.Append(value);
      });
    });
  }

  template <class Row>
  static void SpillRows(SpilledGroups& spill, int side, std::span<const Row> rows,
                        uint64_t& place) {
    SpillKeys<K> keys;
    for (const Row& row : rows) {
      spill.Add(keys.Encode(row.first), side, [&](ByteWriter& out) {
        out.Put(place++);
        Write(out, row.second);
      });
    }
  }

  void JoinOnDisk(TaskContext& task, int partition, SpilledGroups& spill, Batcher<Out>& out) const {
    uint64_t left_place = 0;
    left_.ForEachBatch(task, partition, [&](std::span<const Left> rows) {
      SpillRows(spill, kLeftSide, rows, left_place);
    });

    SortedRunWriter in_order(task, KeyOrder(), SortedRunWriter::kSpill);
    OverflowBuffer large_groups(task);
    ByteWriter row;
    const auto pair_up = [&](std::string_view key_bytes, std::span<const ValueRun> runs) {
      const Group<std::pair<uint64_t, V>> lefts(runs[kLeftSide].count, runs[kLeftSide].bytes);
      const ValueRun& rights = runs[kRightSide];
      if ((lefts.empty() && !kAllRight) || (rights.count == 0 && !kAllLeft)) return;
      Match match{.key = key_bytes, .partners = rights.count};
      if (rights.bytes.size() <= (lefts.size() > 1 ? kSmallGroupBytes : 64 * kSmallGroupBytes)) {
        match.small_group = rights.bytes;
      } else {
        match.large_group = {large_groups.size(), rights.bytes.size()};
        large_groups.Append(rights.bytes);
      }
      const auto add = [&](uint64_t place) {
        row.Clear();
        row.Put(__builtin_bswap64(place));
        Write(row, match);
        in_order.Add(row.view().substr(0, sizeof place), row.view());
      };
      if (lefts.empty()) add(ByteReader(rights.bytes).Get<uint64_t>());
      for (auto [place, value] : lefts) {
        match.left.emplace(std::move(value));
        add(place);
      }
    };
    spill.Finish(pair_up, [] {});

    large_groups.Seal();
    in_order.Merge([&](std::span<const SortRecord> records, std::span<const uint64_t> order) {
      for (const uint64_t index : order) {
        Expand(Deserialize<Match>(records[index].row().substr(sizeof(uint64_t))), large_groups,
               out);
      }
      out.Flush();
    });
  }

  static void Expand(const Match& match, OverflowBuffer& large_groups, Batcher<Out>& out) {
    const K key = SpillKeys<K>::Decode(match.key);
    const bool large = match.large_group.length > 0;
    const Group<std::pair<uint64_t, W>> partners(
        match.partners, large ? large_groups.Read(match.large_group) : match.small_group);
    if constexpr (kAllLeft) {
      if (partners.empty()) out.Add(key, Values(*match.left, std::nullopt));
    }
    for (auto [place, partner] : partners) {
      if constexpr (kAllRight) {
        out.Add(key, Values(match.left, std::move(partner)));
      } else {
        out.Add(key, Values(*match.left, std::move(partner)));
      }
    }
    if (large && HasViews<W>) out.Flush();
  }

  const Source<Left>& left_;
  const Source<Right>& right_;
};

}  // namespace minispark::internal
