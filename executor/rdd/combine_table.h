#pragma once

#include "executor/rdd/table_keys.h"
#include "executor/rdd/view_guard.h"
#include "executor/shuffle/record_sorter.h"

namespace minispark::internal {

// An open-addressing table from keys to combiners, within the task's memory budget. It works on
// steps of rows: it hashes them all and prefetches their slots before it probes for any. While
// integer keys lie close together, a key's low bits are its slot, so none collide.
template <class K, class C>
class CombineTable {
 public:
  static constexpr size_t kStep = 256;
  template <class V>
  using Step = std::span<const std::pair<K, V>>;

  // Tables that feed each other need different seeds, or the order of one clogs the other.
  CombineTable(TaskContext& task, uint64_t seed)
      : multiplier_(HashWord(seed) | 1), reservation_(task.memory) {
    Rehash({kMinSlots, false});
  }
  CombineTable(const CombineTable&) = delete;
  CombineTable& operator=(const CombineTable&) = delete;
  ~CombineTable() { DestroyValues(); }

  // Call before adding these rows. The caller holds `other_bytes` under the same reservation. On
  // false, memory is refused: empty the table first.
  template <class V>
  [[nodiscard]] bool MakeRoom(Step<V> rows, int64_t other_bytes = 0) {
    if constexpr (kMayBeDense) TrackRange(rows);
    return Reserve(other_bytes);
  }

  // Takes at most `kStep` rows. `create(row)` starts a key's combiner, and `merge(combiner, row)`
  // adds to it.
  template <class V, class Create, class Merge>
  void Add(Step<V> rows, Create&& create, Merge&& merge) {
    ForEachSlot(rows, [&](const auto& row, Key key, Slot& slot, bool found) {
      if (found) [[likely]] {
        heap_bytes_ -= HeapBytes<false>(slot.value);
        merge(slot.value, row);
        heap_bytes_ += HeapBytes<false>(slot.value);
      } else {
        const Key stored = Stored(key, row.first);
        new (&slot.value) C(create(row));
        slot.key = stored;
        if (key.empty()) [[unlikely]] {
          has_empty_key_ = true;
        }
        ++size_;
        heap_bytes_ += HeapBytes(slot.value);
      }
    });
  }

  // Takes at most `kStep` rows, and calls `visit(row, C* or null)` for each.
  template <class V, class Visit>
  void Find(Step<V> rows, Visit&& visit) {
    if constexpr (kMayBeDense) {
      const size_t mask = dense_ ? slots_.size() - 1 : 0;
      for (const auto& row : rows) __builtin_prefetch(&slots_[KeyWord(row.first) & mask]);
    }
    ForEachSlot(rows, [&](const auto& row, Key, Slot& slot, bool found) {
      visit(row, found ? &slot.value : nullptr);
    });
  }

  // Calls `visit(K&& key, C& combiner, uint64_t hash)`. Views are valid until `Clear`.
  template <class Visit>
  void ForEach(Visit&& visit) {
    ForEachEntry([&](Slot& slot) { visit(Decode(slot.key), slot.value, slot.key.Hash()); });
  }

  // Calls `visit(K&& key, C& combiner)` by rising rank.
  template <class Visit>
  void ForEachInOrder(Visit&& visit) {
    const auto visit_slot = [&](Slot& slot) { visit(Decode(slot.key), slot.value); };
    if (dense_ && !has_empty_key_) {
      const size_t first = lowest_ & (slots_.size() - 1);
      ForEachFilled(slots_.subspan(first), visit_slot);
      ForEachFilled(slots_.first(first), visit_slot);
      return;
    }
    const PageBuffer memory(size_ * sizeof(RankedItem));
    const std::span<RankedItem> items(reinterpret_cast<RankedItem*>(memory.data()), size_);
    size_t count = 0;
    ForEachEntry([&](Slot& slot) { items[count++] = {&slot, RankOf(slot.key)}; });
    SortByRank(items);
    for (size_t i = 0; i < count; ++i) {
      __builtin_prefetch(items[std::min(i + 16, count - 1)].item);
      if constexpr (!Number<K>)
        static_cast<Slot*>(items[std::min(i + 8, count - 1)].item)->key.Prefetch();
      visit_slot(*static_cast<Slot*>(items[i].item));
    }
  }

  // Keeps the slots for more rows, unless they are to be freed.
  void Clear(bool free_slots = false) {
    DestroyValues();
    has_empty_key_ = false;
    text_.Clear();
    size_ = heap_bytes_ = 0;
    lowest_ = std::numeric_limits<int64_t>::max();
    highest_ = std::numeric_limits<int64_t>::min();
    if (free_slots) {
      slots_ = {};
      Rehash({kMinSlots, false});
    } else {
      std::memset(static_cast<void*>(slots_.data()), 0, slots_.size_bytes());
    }
    reservation_.Resize(slots_.size_bytes());
  }

  // The rows that the next step may have. Memory is checked between steps, so large combiners call
  // for short ones.
  size_t step_rows() const {
    if constexpr (!OwnsHeap<C>) return kStep;
    const size_t fitting = kReserveAhead * size_ / std::max<int64_t>(1, heap_bytes_);
    return std::clamp<size_t>(fitting, 1, kStep);
  }

  size_t size() const { return size_; }
  // For the text that combiners view.
  Arena& text() { return text_; }

 private:
  using Key = std::conditional_t<Number<K>, WordKey, BytesKey>;
  // The value is constructed only while the key is not empty.
  struct Slot {
    Key key;
    C value;
  };
  struct Probe {
    Probe() {}  // Leaves an array of these unfilled.
    Probe(Key probe_key, size_t slot_index) : key(probe_key), index(slot_index) {}
    union {
      Key key;
    };
    size_t index;
  };
  struct Layout {
    bool operator==(const Layout&) const = default;
    size_t slots;
    bool dense;
  };

  static constexpr bool kMayBeDense = Number<K> && !std::is_floating_point_v<K>;
  static constexpr size_t kMinSlots = 4 * kStep;
  static constexpr size_t kFastGrowthSlots = (2 << 20) / sizeof(Slot);
  static constexpr int64_t kReserveAhead = 256 << 10;
  // Past this, comparing a long key would wait for memory.
  static constexpr int64_t kCachedTextBytes = 1 << 20;

  template <class V>
  void TrackRange(Step<V> rows) {
    // Most steps lie within the range, and signs tell that faster than comparisons do.
    uint64_t signs = lowest_ > highest_ ? ~uint64_t{0} : 0;
    const size_t mask = dense_ ? slots_.size() - 1 : 0;
    for (const auto& row : rows) {
      const uint64_t word = KeyWord(row.first);
      signs |= (word - lowest_) | (highest_ - word);
      // Here rather than in `Add`, so that the arithmetic hides in the wait for memory.
      __builtin_prefetch(&slots_[word & mask], 1);
    }
    if (signs >> 63 == 0) return;
    for (const auto& row : rows) {
      lowest_ = std::min<int64_t>(lowest_, KeyWord(row.first));
      highest_ = std::max<int64_t>(highest_, KeyWord(row.first));
    }
  }

  // What the next step needs. Dense is chosen if it takes at most `spread` times the slots.
  Layout NextLayout(size_t spread) const {
    const size_t entries = size_ + kStep;
    const uint64_t range = static_cast<uint64_t>(highest_) - static_cast<uint64_t>(lowest_);
    if (dense_ ? range < slots_.size() - 1 : entries <= slots_.size() / 2) {
      return {slots_.size(), dense_};
    }
    size_t hashed = std::max(kMinSlots, std::bit_ceil(2 * entries));
    if (hashed < kFastGrowthSlots) hashed *= 2;
    if (kMayBeDense && range < hashed * spread) {
      return {std::max<size_t>(kMinSlots, std::bit_ceil(range + 2)), true};
    }
    return {hashed, false};
  }

  bool Reserve(int64_t other_bytes) {
    for (const size_t spread : {16, 0}) {
      const Layout next = NextLayout(spread);
      const bool same = next == Layout{slots_.size(), dense_};
      // The old slots are held while the table grows, and a list of the entries in the end.
      const size_t passing =
          std::max(same ? 0 : next.slots * sizeof(Slot), size_ * sizeof(RankedItem));
      const int64_t needed =
          slots_.size_bytes() + passing + text_.used() + heap_bytes_ + other_bytes;
      if (needed > reservation_.bytes() && !reservation_.TryResize(needed + kReserveAhead)) {
        if (spread > 0) continue;
        if (size_ > 0 && needed > kReserveAhead) return false;
        reservation_.Resize(needed);
      }
      if (!same) {
        Rehash(next);
        reservation_.Resize(slots_.size_bytes() + text_.used() + heap_bytes_ + other_bytes);
      }
      break;
    }
    return true;
  }

  // Calls `visit(row, key, slot, found)` with the slot that holds each row's key, or would.
  template <class V, class Visit>
  [[gnu::always_inline]] void ForEachSlot(Step<V> rows, Visit&& visit) {
    Slot* const slots = slots_.data();
    const size_t mask = slots_.size() - 1;
    if constexpr (kMayBeDense) {
      if (dense_) {
        for (const auto& row : rows) {
          const Key key = KeyOf(row.first);
          Slot& slot = slots[key.empty() ? mask + 1 : key.word() & mask];
          visit(row, key, slot, key.empty() ? has_empty_key_ : slot.key.biased == key.biased);
        }
        return;
      }
    }
    std::array<Probe, kStep> probes;
    const uint64_t multiplier = multiplier_;
    const int shift = shift_;
    for (size_t i = 0; i < rows.size(); ++i) {
      const Key key = KeyOf(rows[i].first);
      probes[i] = {key, key.Hash() * multiplier >> shift};
      __builtin_prefetch(&slots[probes[i].index], 1);
    }
    if constexpr (!Number<K>) {
      if (text_.used() > kCachedTextBytes) {
        for (size_t i = 0; i < rows.size(); ++i) slots[probes[i].index].key.Prefetch();
      }
    }
    for (size_t i = 0; i < rows.size(); ++i) {
      const Key key = probes[i].key;
      size_t index = probes[i].index;
      bool found = true;
      if (Number<K> && key.empty()) [[unlikely]] {
        index = mask + 1;
        found = has_empty_key_;
      } else {
        while (!Matches(slots[index].key, key, rows[i].first)) {
          found = !slots[index].key.empty();
          if (!found) break;
          index = (index + 1) & mask;
        }
      }
      visit(rows[i], key, slots[index], found);
    }
  }

  // Valid until the next call.
  std::string_view BytesOf(const K& key) {
    if constexpr (Text<K>) {
      return key;
    } else {
      scratch_.Clear();
      Write<true>(scratch_, key);
      return scratch_.view();
    }
  }

  [[gnu::always_inline]] Key KeyOf(const K& key) {
    if constexpr (Number<K>) {
      return {KeyWord(key) ^ WordKey::kBias};
    } else {
      const std::string_view bytes = BytesOf(key);
      return {bytes.size() <= ShortText::kMaxSize ? ShortText::Of(bytes) : DigestOfLongText(bytes)};
    }
  }

  [[gnu::always_inline]] bool Matches(const Key& held, const Key& probe, const K& key) {
    if constexpr (Number<K>) {
      return held.biased == probe.biased;
    } else {
      if (((held.low ^ probe.low) | (held.high ^ probe.high)) == 0) return true;
      return probe.is_long() && held.high == probe.high && held.bytes() == BytesOf(key);
    }
  }

  Key Stored(Key probe, const K& key) {
    if constexpr (!Number<K>) {
      if (probe.is_long()) {
        const std::string_view bytes = BytesOf(key);
        if (bytes.size() > kMaxRowBytes) ThrowRowTooLarge();
        const uint32_t size = bytes.size();
        char* stored = text_.Allocate(sizeof size + size);
        std::memcpy(stored, &size, sizeof size);
        std::memcpy(stored + sizeof size, bytes.data(), size);
        probe.low = reinterpret_cast<uintptr_t>(stored);
      }
    }
    return probe;
  }

  static K Decode(const Key& key) {
    if constexpr (Number<K>) {
      return KeyFromWord<K>(key.word());
    } else if constexpr (Text<K>) {
      return K(key.bytes());
    } else {
      return Deserialize<K>(key.bytes());
    }
  }

  static uint64_t RankOf(const Key& key) {
    if constexpr (Number<K>) {
      return RankOfWord(key.word());
    } else {
      return key.Hash();
    }
  }

  // Lists a stretch's filled slots without branching, since half are empty at random.
  template <class Visit>
  static void ForEachFilled(std::span<Slot> slots, Visit&& visit) {
    std::array<Slot*, kStep + 1> filled;
    for (size_t begin = 0; begin < slots.size(); begin += kStep) {
      size_t count = 0;
      for (Slot& slot : slots.subspan(begin, std::min(kStep, slots.size() - begin))) {
        filled[count] = &slot;
        count += !slot.key.empty();
      }
      if constexpr (!Number<K>) {
        for (size_t i = 0; i < count; ++i) filled[i]->key.Prefetch();
      }
      for (size_t i = 0; i < count; ++i) visit(*filled[i]);
    }
  }

  // The key that looks empty has a slot of its own, after the others.
  template <class Visit>
  void ForEachEntry(Visit&& visit) {
    if (has_empty_key_) visit(slots_.data()[slots_.size()]);
    ForEachFilled(slots_, visit);
  }

  void DestroyValues() {
    if constexpr (!std::is_trivially_destructible_v<C>) {
      ForEachEntry([](Slot& slot) { std::destroy_at(&slot.value); });
    }
  }

  // A hashed index is the top bits of a product, so both tables are walked from front to back.
  void Rehash(Layout layout) {
    const size_t count = layout.slots;
    PageBuffer memory((count + 1) * sizeof(Slot), /*zeroed=*/true);
    Slot* const slots = reinterpret_cast<Slot*>(memory.data());
    shift_ = 64 - std::countr_zero(count);
    dense_ = layout.dense;
    ForEachEntry([&](Slot& old) {
      size_t index = old.key.Hash() * multiplier_ >> shift_;
      if constexpr (kMayBeDense) index = dense_ ? old.key.word() & (count - 1) : index;
      while (!slots[index].key.empty()) index = (index + 1) & (count - 1);
      new (&slots[old.key.empty() ? count : index]) Slot(std::move(old));
      std::destroy_at(&old);
    });
    memory_ = std::move(memory);
    slots_ = {slots, count};
  }

  const uint64_t multiplier_;
  Reservation reservation_;
  PageBuffer memory_;
  std::span<Slot> slots_;
  int shift_ = 0;
  bool dense_ = false;
  bool has_empty_key_ = false;
  size_t size_ = 0;
  int64_t heap_bytes_ = 0;
  // Of integer keys.
  int64_t lowest_ = std::numeric_limits<int64_t>::max();
  int64_t highest_ = std::numeric_limits<int64_t>::min();
  Arena text_;
  ByteWriter scratch_;
};

// Calls `take(step)` on a batch's rows, a table's step at a time.
template <class T, class Take>
[[gnu::always_inline]] inline void ForEachStep(std::span<const T> rows, Take&& take) {
  constexpr size_t kStep = CombineTable<int, int>::kStep;
  for (size_t begin = 0; begin < rows.size(); begin += kStep) {
    take(rows.subspan(begin, std::min(kStep, rows.size() - begin)));
  }
}

}  // namespace minispark::internal
