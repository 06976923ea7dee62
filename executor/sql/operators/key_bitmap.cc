#include "executor/sql/operators/key_bitmap.h"

#include <bit>

namespace minispark::sql {
namespace {

constexpr uint64_t kAlwaysSuitedPlaces = 1 << 21;
constexpr uint64_t kPlacesPerRow = 256;
constexpr uint64_t kMostPlaces = 1 << 28;

// Calls `visit(const T* values, const uint8_t* nulls)`.
template <class Visit>
void VisitKeys(const Vector& keys, Visit visit) {
  const Vector flat = keys.Flatten();
  VisitLayout(flat.type().layout(), [&]<class T>(T) {
    if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(int64_t))
      visit(flat.data<T>(), flat.nulls());
  });
}

uint64_t SpreadOf(KeyBounds bounds) {
  return static_cast<uint64_t>(bounds.most) - static_cast<uint64_t>(bounds.least);
}

}  // namespace

void Include(const Vector& keys, std::optional<KeyBounds>& bounds) {
  VisitKeys(keys, [&](const auto* values, const uint8_t* nulls) {
    int64_t least = bounds ? bounds->least : INT64_MAX;
    int64_t most = bounds ? bounds->most : INT64_MIN;
    for (int row = 0, rows = keys.size(); row < rows; ++row) {
      if (nulls != nullptr && nulls[row] != 0) continue;
      least = std::min<int64_t>(least, values[row]);
      most = std::max<int64_t>(most, values[row]);
    }
    if (least <= most) bounds = {least, most};
  });
}

bool KeyBitmap::Suits(KeyBounds bounds, int64_t rows) {
  return SpreadOf(bounds) < std::clamp(kPlacesPerRow * rows, kAlwaysSuitedPlaces, kMostPlaces);
}

KeyBitmap::KeyBitmap(KeyBounds bounds)
    : least_(bounds.least),
      places_((SpreadOf(bounds) + 32) / 32 * 32),
      words_(places_ / 32 + 1, /*zeroed=*/true) {}

void KeyBitmap::Add(const Vector& keys) {
  VisitKeys(keys, [&](const auto* values, const uint8_t* nulls) {
    for (int row = 0, rows = keys.size(); row < rows; ++row) {
      const uint64_t place = values[row] - least_;
      if (place < places_ && (nulls == nullptr || nulls[row] == 0))
        words_[place / 32].bits |= 1U << (place % 32);
    }
  });
}

int KeyBitmap::Select(const Vector& keys, uint32_t* out) const {
  int count = 0;
  VisitKeys(keys, [&, words = words_.data(), least = least_, places = places_](
                      const auto* values, const uint8_t* nulls) {
    size_t selected = 0;
    for (int row = 0, rows = keys.size(); row < rows; ++row) {
      const uint64_t place = std::min(values[row] - least, places);
      out[selected] = row;
      selected +=
          (words[place / 32].bits >> (place % 32)) & (nulls == nullptr ? 1 : nulls[row] ^ 1);
    }
    count = static_cast<int>(selected);
  });
  return count;
}

size_t KeyBitmap::Number() {
  uint32_t members = 0;
  for (Word& word : std::span(words_.data(), words_.size())) {
    word.members_before = std::exchange(members, members + std::popcount(word.bits));
  }
  return members;
}

void KeyBitmap::IdsOf(const Vector& keys, Indexes members, uint32_t* ids) const {
  VisitKeys(keys, [&](const auto* values, const uint8_t*) {
    for (size_t i = 0; i < members.size(); ++i) {
      const uint64_t place = values[members[i]] - least_;
      const Word word = words_[place / 32];
      ids[i] = word.members_before + std::popcount(word.bits & ((1U << (place % 32)) - 1));
    }
  });
}

}  // namespace minispark::sql
