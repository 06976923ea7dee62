// Tables that number distinct keys from 0, in the order in which they first come. Their const
// methods are thread-safe.
#pragma once

#include <span>

#include "common/columnar/text.h"
#include "executor/memory/arena.h"
#include "executor/sql/operators/dense_array.h"

namespace minispark::sql {

inline constexpr uint32_t kNoId = UINT32_MAX;

// Open addressing. A slot holds half of a key's hash and its id, so that most wrong keys are passed
// over without being read.
class IdSlots {
 public:
  // Keeps the table at most half full.
  void Reserve(size_t keys);
  int64_t bytes() const { return slots_.bytes(); }
  bool empty() const { return slots_.size() == 0; }

  // Also fetches the keys that those slots name, which lie `key_bytes` apart.
  void Prefetch(std::span<const uint64_t> hashes, const void* keys, size_t key_bytes) const;

  // The slot that has the key's id, or the empty one where it belongs.
  template <class IsKey>
  uint64_t& Find(uint64_t hash, IsKey is_key) const {
    const size_t mask = slots_.size() - 1;
    for (size_t place = (hash >> 32) & mask;; place = (place + 1) & mask) {
      uint64_t& slot = slots_[place];
      if (slot == 0 || ((slot ^ hash) >> 32 == 0 && is_key(IdIn(slot)))) return slot;
    }
  }

  // An empty slot gives kNoId.
  static uint32_t IdIn(uint64_t slot) { return static_cast<uint32_t>(slot) - 1; }
  static uint64_t SlotFor(uint64_t hash, uint32_t id) { return (hash >> 32 << 32) | (id + 1); }

 private:
  DenseArray<uint64_t> slots_;
};

// For keys of a fixed number of words. Single words that lie close together index an array instead.
class WordTable {
 public:
  explicit WordTable(size_t width) : width_(width) {}

  // `words` holds the keys one after another.
  void Insert(const uint64_t* words, std::span<uint32_t> ids);
  void Find(const uint64_t* words, std::span<uint32_t> ids) const;

  // The same table, with zero words after each key.
  WordTable Widened(size_t width) const;

  size_t size() const { return size_; }
  int64_t bytes() const { return keys_.bytes() + slots_.bytes() + direct_.bytes(); }

 private:
  void ChooseForm(std::span<const uint64_t> words);
  void InsertDirectly(const uint64_t* words, std::span<uint32_t> ids);
  template <size_t kWidth, bool kInserts>
  size_t Probe(const uint64_t* words, std::span<uint32_t> ids, size_t size) const;

  size_t width_;
  size_t size_ = 0;
  DenseArray<uint64_t> keys_;
  IdSlots slots_;
  // While it is not empty: each key's id plus one, from `direct_base_` on.
  DenseArray<uint32_t> direct_;
  uint64_t direct_base_ = 0;
  int64_t least_ = INT64_MAX;
  int64_t most_ = INT64_MIN;
};

// It copies the text.
class TextTable {
 public:
  void Insert(const Text* texts, std::span<uint32_t> ids);
  void Find(const Text* texts, std::span<uint32_t> ids) const;

  size_t size() const { return texts_.size(); }
  int64_t bytes() const {
    return texts_.bytes() + slots_.bytes() + static_cast<int64_t>(bytes_.used());
  }

 private:
  DenseArray<Text> texts_;
  IdSlots slots_;
  Arena bytes_;
};

}  // namespace minispark::sql
