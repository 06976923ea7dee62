#pragma once

#include "common/serialization/hash.h"
#include "executor/rdd/view_guard.h"

namespace minispark::internal {

// How a table holds a number as a key. All zero marks an empty slot.
struct WordKey {
  // Moves the one key that looks empty from zero to a number that hardly occurs.
  static constexpr uint64_t kBias = 0x8E3779B97F4A7C15;

  bool empty() const { return biased == 0; }
  uint64_t Hash() const { return HashWord(biased ^ kBias); }

  uint64_t biased = 0;
};

// How a table holds any other key, as bytes: up to 15 inline, else as a digest and a pointer to the
// length and the bytes.
struct BytesKey : ShortText {
  bool empty() const { return high == 0; }
  bool is_long() const { return high >> 56 == 0xFF; }
  uint64_t Hash() const { return ShortText{is_long() ? 0 : low, high}.Hash(); }

  std::string_view bytes() const {
    if (!is_long()) return view();
    const auto* stored = std::bit_cast<const char*>(low);
    return {stored + sizeof(uint32_t), ByteReader({stored, sizeof(uint32_t)}).Get<uint32_t>()};
  }
};

// An open-addressing table from keys to combiners, within the task's memory budget. It works on
// steps of rows: it hashes them all and prefetches their slots before it probes for any.
template <class K, class C>
class CombineTable {
 public:
  static constexpr size_t kStep = 256;

  // Tables that feed each other need different seeds, or the order of one clogs the other.
  CombineTable(TaskContext& task, uint64_t seed)
      : multiplier_(HashWord(seed) | 1), reservation_(task.memory) {
    Rehash(kMinSlots);
  }
  CombineTable(const CombineTable&) = delete;
  CombineTable& operator=(const CombineTable&) = delete;
  ~CombineTable() { DestroyValues(); }

  // Call before each `Add`. On false, memory is refused: empty the table first.
  [[nodiscard]] bool MakeRoom() {
    size_t slots = slots_.size();
    if (size_ + kStep > slots / 2) slots *= slots < kFastGrowthSlots ? 4 : 2;
    // While the table grows, the old slots are held too.
    const size_t slot_count = slots == slots_.size() ? slots : slots + slots_.size();
    const int64_t needed = slot_count * sizeof(Slot) + text_.used() + heap_bytes_;
    if (needed > reservation_.bytes() && !reservation_.TryResize(needed + kReserveAhead)) {
      if (size_ > 0 && needed > kReserveAhead) return false;
      reservation_.Resize(needed);
    }
    if (slots != slots_.size()) Rehash(slots);
    return true;
  }

  // Takes at most `kStep` rows. `create(value)` starts a key's combiner, and `merge(combiner,
  // value)` adds to it.
  template <class V, class Create, class Merge>
  void Add(std::span<const std::pair<K, V>> rows, Create&& create, Merge&& merge) {
    std::array<Probe, kStep> probes;
    Slot* const slots = slots_.data();
    const size_t mask = slots_.size() - 1;
    const uint64_t multiplier = multiplier_;
    const int shift = shift_;
    for (size_t i = 0; i < rows.size(); ++i) {
      const Key key = KeyOf(rows[i].first);
      probes[i] = {key, key.Hash() * multiplier >> shift};
      __builtin_prefetch(&slots[probes[i].index], 1);
    }
    for (size_t i = 0; i < rows.size(); ++i) {
      const Key key = probes[i].key;
      size_t index = probes[i].index;
      if constexpr (Number<K>) {
        if (key.empty()) [[unlikely]] {
          AddUnderEmptyKey(rows[i].second, create, merge);
          continue;
        }
      }
      while (true) {
        Slot& slot = slots[index];
        if (Matches(slot.key, key, rows[i].first)) [[likely]] {
          Update(slot.value, rows[i].second, merge);
          break;
        }
        if (slot.key.empty()) {
          const Key stored = Stored(key, rows[i].first);
          new (&slot.value) C(create(rows[i].second));
          slot.key = stored;
          heap_bytes_ += HeapBytes(slot.value);
          ++size_;
          break;
        }
        index = (index + 1) & mask;
      }
    }
  }

  // Calls `visit(K&& key, C& combiner, uint64_t hash)`. Views are valid until `Clear`.
  template <class Visit>
  void ForEach(Visit&& visit) {
    if constexpr (Number<K>) {
      if (under_empty_key_) visit(Decode(Key()), *under_empty_key_, Key().Hash());
    }
    ForEachFilled(slots_,
                  [&](Slot& slot) { visit(Decode(slot.key), slot.value, slot.key.Hash()); });
  }

  // Keeps the slots for more rows, unless they are to be freed.
  void Clear(bool free_slots = false) {
    DestroyValues();
    under_empty_key_.reset();
    text_.Clear();
    size_ = heap_bytes_ = 0;
    if (free_slots) {
      slots_ = {};
      Rehash(kMinSlots);
    } else {
      std::memset(static_cast<void*>(slots_.data()), 0, slots_.size_bytes());
    }
    reservation_.Resize(slots_.size_bytes());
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
    Probe() {}  // NOLINT(modernize-use-equals-default): leaves an array of these unfilled.
    Probe(Key probe_key, size_t slot_index) : key(probe_key), index(slot_index) {}
    union {
      Key key;
    };
    size_t index;
  };

  static constexpr size_t kMinSlots = 4 * kStep;
  static constexpr size_t kFastGrowthSlots = (2 << 20) / sizeof(Slot);
  static constexpr int64_t kReserveAhead = 256 << 10;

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
      return KeyFromWord<K>(key.biased ^ WordKey::kBias);
    } else if constexpr (Text<K>) {
      return K(key.bytes());
    } else {
      return Deserialize<K>(key.bytes());
    }
  }

  template <class V, class Merge>
  [[gnu::always_inline]] void Update(C& combiner, const V& value, Merge& merge) {
    if constexpr (OwnsHeap<C>) heap_bytes_ -= HeapBytes(combiner);
    merge(combiner, value);
    if constexpr (OwnsHeap<C>) heap_bytes_ += HeapBytes(combiner);
  }

  template <class V, class Create, class Merge>
  [[gnu::noinline]] void AddUnderEmptyKey(const V& value, Create& create, Merge& merge) {
    if (under_empty_key_) {
      Update(*under_empty_key_, value, merge);
    } else {
      heap_bytes_ += HeapBytes(under_empty_key_.emplace(create(value)));
      ++size_;
    }
  }

  // Lists a stretch's filled slots without branching, since half are empty at random.
  template <class Visit>
  static void ForEachFilled(std::span<Slot> slots, Visit&& visit) {
    std::array<Slot*, kStep + 1> filled;
    for (size_t begin = 0; begin < slots.size(); begin += kStep) {
      size_t count = 0;
      for (Slot& slot : slots.subspan(begin, kStep)) {
        filled[count] = &slot;
        count += !slot.key.empty();
      }
      for (size_t i = 0; i < count; ++i) visit(*filled[i]);
    }
  }

  void DestroyValues() {
    if constexpr (!std::is_trivially_destructible_v<C>) {
      ForEachFilled(slots_, [](Slot& slot) { std::destroy_at(&slot.value); });
    }
  }

  // An index is the top bits of a product, so both tables are walked from front to back.
  void Rehash(size_t count) {
    const PageBuffer old_memory = std::exchange(memory_, PageBuffer(count * sizeof(Slot), true));
    const std::span<Slot> old_slots =
        std::exchange(slots_, {reinterpret_cast<Slot*>(memory_.data()), count});
    shift_ = 64 - std::countr_zero(count);
    ForEachFilled(old_slots, [&](Slot& old) {
      size_t index = old.key.Hash() * multiplier_ >> shift_;
      while (!slots_[index].key.empty()) index = (index + 1) & (count - 1);
      new (&slots_[index]) Slot(std::move(old));
      std::destroy_at(&old);
    });
    reservation_.Resize(slots_.size_bytes() + text_.used() + heap_bytes_);
  }

  const uint64_t multiplier_;
  Reservation reservation_;
  PageBuffer memory_;
  std::span<Slot> slots_;
  int shift_ = 0;
  size_t size_ = 0;
  int64_t heap_bytes_ = 0;
  std::optional<C> under_empty_key_;
  Arena text_;
  ByteWriter scratch_;
};

}  // namespace minispark::internal
