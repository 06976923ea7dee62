#include "executor/sql/operators/id_tables.h"

#include <bit>
#include <vector>

#include "common/columnar/keys.h"
#include "common/serialization/hash.h"

namespace minispark::sql {
namespace {

// A smaller table is in the cache anyway.
constexpr size_t kPrefetchedSlots = 32 << 10;
constexpr size_t kPrefetchedKeys = 128 << 10;
constexpr size_t kPrefetchedPlaces = 128 << 10;
// An array is used while it has at most this many places for each key, or is small.
constexpr uint64_t kDirectPlacesPerKey = 16;
constexpr uint64_t kSmallDirectPlaces = 8 << 10;

std::vector<uint64_t> HashesOf(const Text* texts, size_t count) {
  std::vector<uint64_t> hashes(count);
  for (size_t i = 0; i < count; ++i) hashes[i] = HashOf(texts[i]);
  return hashes;
}

}  // namespace

void IdSlots::Reserve(size_t keys) {
  if (2 * keys < slots_.size()) return;
  // While the table is small, larger steps save most of the moving.
  const size_t size = std::bit_ceil(2 * keys + 1) << (slots_.size() > 0 && keys < kPrefetchedSlots);
  const DenseArray<uint64_t> old =
      std::exchange(slots_, DenseArray<uint64_t>(size, /*zeroed=*/true));
  // Gathered first, since whether a slot is taken is hard to foresee.
  size_t taken = 0;
  for (const uint64_t slot : std::span(old.data(), old.size())) {
    old[taken] = slot;
    taken += slot != 0;
  }
  for (const uint64_t slot : std::span(old.data(), taken))
    Find(slot, [](uint32_t) { return false; }) = slot;
}

void IdSlots::Prefetch(std::span<const uint64_t> hashes, const void* keys, size_t key_bytes) const {
  if (slots_.size() < kPrefetchedSlots) return;
  const size_t mask = slots_.size() - 1;
  for (const uint64_t hash : hashes) __builtin_prefetch(&slots_[(hash >> 32) & mask], 0, 2);
  if (slots_.size() < kPrefetchedKeys) return;
  for (const uint64_t hash : hashes) {
    const uint64_t slot = slots_[(hash >> 32) & mask];
    const size_t id = (slot ^ hash) >> 32 == 0 ? IdIn(slot) : 0;
    __builtin_prefetch(static_cast<const char*>(keys) + id * key_bytes, 0, 2);
  }
}

// Gives the new size. With a `kWidth` of 0 the width is the table's.
template <size_t kWidth, bool kInserts>
size_t WordTable::Probe(const uint64_t* words, std::span<uint32_t> ids, size_t size) const {
  const size_t width = kWidth == 0 ? width_ : kWidth;
  std::vector<uint64_t> hashes(ids.size());
  for (size_t row = 0; row < ids.size(); ++row) {
    for (size_t i = 0; i < width; ++i)
      hashes[row] = internal::HashWord(hashes[row] + words[row * width + i]);
  }
  uint64_t* keys = keys_.data();
  slots_.Prefetch(hashes, keys, width * sizeof *keys);
  for (size_t row = 0; row < ids.size(); ++row) {
    const uint64_t* key = words + row * width;
    uint64_t& slot = slots_.Find(hashes[row], [&](uint32_t id) {
      uint64_t difference = 0;
      for (size_t i = 0; i < width; ++i) difference |= key[i] ^ keys[id * width + i];
      return difference == 0;
    });
    if (kInserts && slot == 0) {
      for (size_t i = 0; i < width; ++i) keys[size * width + i] = key[i];
      slot = IdSlots::SlotFor(hashes[row], size++);
    }
    ids[row] = IdSlots::IdIn(slot);
  }
  return size;
}

void WordTable::ChooseForm(std::span<const uint64_t> words) {
  int64_t least = least_;
  int64_t most = most_;
  for (const uint64_t word : words) {
    least = std::min(least, static_cast<int64_t>(word));
    most = std::max(most, static_cast<int64_t>(word));
  }
  least_ = least;
  most_ = most;
  if (least - direct_base_ < direct_.size() && most - direct_base_ < direct_.size() &&
      least - direct_base_ <= most - direct_base_)
    return;

  const uint64_t spread = static_cast<uint64_t>(most) - static_cast<uint64_t>(least);
  const bool was_direct = direct_.size() > 0;
  // An array must be twice as dense to be taken up as to be kept, so the forms do not alternate.
  const uint64_t places =
      std::max(kSmallDirectPlaces, kDirectPlacesPerKey * (size_ + words.size()));
  const bool is_direct = spread < (was_direct ? places : places / 2);
  if (!is_direct && !was_direct) return;
  slots_ = {};
  direct_ = {};
  std::vector<uint32_t> ids(size_);
  if (is_direct) {
    // Keys mostly grow, so most of the room to spare is above them.
    direct_ = DenseArray<uint32_t>(2 * spread + 64, /*zeroed=*/true);
    direct_base_ = least - spread / 4;
    for (uint32_t id = 0; id < size_; ++id) direct_[keys_[id] - direct_base_] = id + 1;
  } else {
    slots_.Reserve(size_);
    Probe<1, true>(keys_.data(), ids, 0);
  }
}

void WordTable::InsertDirectly(const uint64_t* words, std::span<uint32_t> ids) {
  uint32_t* const places = direct_.data();
  uint64_t* const keys = keys_.data();
  const uint64_t base = direct_base_;
  uint32_t size = size_;
  if (direct_.size() >= kPrefetchedPlaces) {
    for (size_t row = 0; row < ids.size(); ++row) __builtin_prefetch(&places[words[row] - base], 1);
  }
  // Without branches, since whether a key is new is hard to foresee.
  for (size_t row = 0; row < ids.size(); ++row) {
    uint32_t& place = places[words[row] - base];
    const bool is_new = place == 0;
    keys[size] = words[row];
    size += is_new;
    place += is_new * size;
    ids[row] = place - 1;
  }
  size_ = size;
}

void WordTable::Insert(const uint64_t* words, std::span<uint32_t> ids) {
  if (ids.empty()) return;
  keys_.Resize((size_ + ids.size()) * width_);
  if (width_ == 1) ChooseForm({words, ids.size()});
  if (direct_.size() > 0) return InsertDirectly(words, ids);
  slots_.Reserve(size_ + ids.size());
  size_ = width_ == 1   ? Probe<1, true>(words, ids, size_)
          : width_ == 2 ? Probe<2, true>(words, ids, size_)
                        : Probe<0, true>(words, ids, size_);
}

WordTable WordTable::Widened(size_t width) const {
  std::vector<uint64_t> words(size_ * width);
  for (size_t id = 0; id < size_; ++id)
    std::copy_n(&keys_[id * width_], width_, &words[id * width]);
  std::vector<uint32_t> ids(size_);
  WordTable wider(width);
  wider.Insert(words.data(), ids);
  return wider;
}

void WordTable::Find(const uint64_t* words, std::span<uint32_t> ids) const {
  if (!slots_.empty()) {
    width_ == 1   ? Probe<1, false>(words, ids, size_)
    : width_ == 2 ? Probe<2, false>(words, ids, size_)
                  : Probe<0, false>(words, ids, size_);
    return;
  }
  for (size_t row = 0; row < ids.size(); ++row) {
    const bool within = size_ > 0 && words[row] - direct_base_ < direct_.size();
    ids[row] = within ? direct_[words[row] - direct_base_] - 1 : kNoId;
  }
}

void TextTable::Insert(const Text* texts, std::span<uint32_t> ids) {
  size_t size = texts_.size();
  texts_.Resize(size + ids.size());
  slots_.Reserve(texts_.size());
  const std::vector<uint64_t> hashes = HashesOf(texts, ids.size());
  slots_.Prefetch(hashes, texts_.data(), sizeof(Text));
  for (size_t row = 0; row < ids.size(); ++row) {
    const Text& text = texts[row];
    uint64_t& slot = slots_.Find(hashes[row], [&](uint32_t id) { return texts_[id] == text; });
    if (slot == 0) {
      texts_[size] = text.is_inline() ? text : Text(bytes_.Copy(text.view()));
      slot = IdSlots::SlotFor(hashes[row], size++);
    }
    ids[row] = IdSlots::IdIn(slot);
  }
  texts_.Resize(size);
}

void TextTable::Find(const Text* texts, std::span<uint32_t> ids) const {
  if (slots_.empty()) return std::fill(ids.begin(), ids.end(), kNoId);
  const std::vector<uint64_t> hashes = HashesOf(texts, ids.size());
  slots_.Prefetch(hashes, texts_.data(), sizeof(Text));
  for (size_t row = 0; row < ids.size(); ++row) {
    ids[row] = IdSlots::IdIn(
        slots_.Find(hashes[row], [&](uint32_t id) { return texts_[id] == texts[row]; }));
  }
}

}  // namespace minispark::sql
