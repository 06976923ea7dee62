#include "executor/sql/aggregates/kll_sketch.h"

#include <algorithm>
#include <cmath>

#include "common/columnar/sql_error.h"
#include "common/serialization/hash.h"

namespace minispark::sql {
namespace {

using Item = KllSketch::Item;

constexpr uint8_t kEmpty = 1;
constexpr uint8_t kSingle = 4;
constexpr uint8_t kFullWords = 5;
constexpr size_t kMostLevels = 61;

struct Preamble {
  uint8_t words = 2;
  uint8_t version = 1;
  uint8_t family = 15;
  uint8_t flags = 0;
  uint16_t width = 0;
  uint8_t least_room = KllSketch::kLeastWidth;
  uint8_t unused = 0;
};

[[noreturn]] void FailSketch(const char* problem = "are no KLL sketch of this type") {
  throw SqlError("KLL_INVALID_INPUT_SKETCH_BUFFER", std::string("These bytes ") + problem + ".");
}

template <class T>
T Next(ByteReader& in) {
  if (in.remaining() < sizeof(T)) FailSketch();
  return in.Get<T>();
}

Item NextItem(ByteReader& in, TypeId type) {
  if (type == TypeId::kLong) return Next<int64_t>(in);
  const double real = type == TypeId::kFloat ? Next<float>(in) : Next<double>(in);
  if (std::isnan(real)) FailSketch();
  return real;
}

void PutItem(Item item, TypeId type, ByteWriter& out) {
  if (type == TypeId::kLong) return out.Put(static_cast<int64_t>(item));
  type == TypeId::kFloat ? out.Put(static_cast<float>(item)) : out.Put(static_cast<double>(item));
}

}  // namespace

KllSketch::KllSketch(int width) : width_(width), least_width_(width) { SetLevels(1); }

// Each level has two thirds of the room of the one above.
size_t KllSketch::RoomOf(size_t level) const {
  constexpr size_t kDeepest = 30;
  const size_t depth = std::min(levels_.size() - 1 - level, kDeepest);
  uint64_t divisor = 1;
  for (size_t i = 0; i < depth; ++i) divisor *= 3;
  return std::max<size_t>(kLeastWidth,
                          ((static_cast<uint64_t>(width_) << (depth + 1)) / divisor + 1) / 2);
}

void KllSketch::SetLevels(size_t count) {
  if (count > kMostLevels) FailSketch("stand for too many values");
  levels_.resize(count);
  room_ = 0;
  for (size_t level = 0; level < count; ++level) room_ += RoomOf(level);
}

KllSketch KllSketch::Read(std::string_view bytes, TypeId type) {
  ByteReader in(bytes);
  const auto head = Next<Preamble>(in);
  if (head.family != Preamble().family || head.version > 2 || head.least_room != kLeastWidth ||
      head.width < kLeastWidth)
    FailSketch();
  KllSketch sketch(head.width);
  if ((head.flags & kSingle) != 0) sketch.Add(NextItem(in, type));
  if (head.words == kFullWords) {
    const auto count = Next<uint64_t>(in);
    sketch.least_width_ = Next<uint16_t>(in);
    sketch.SetLevels(std::max(1, Next<uint16_t>(in) % 256));
    // Where each level would start in an array that ends with the last.
    std::vector<size_t> starts(sketch.levels() + 1, sketch.room_);
    for (size_t level = 0; level < sketch.levels(); ++level) starts[level] = Next<uint32_t>(in);
    sketch.least_ = NextItem(in, type);
    sketch.most_ = NextItem(in, type);
    if (!std::ranges::is_sorted(starts)) FailSketch();
    for (size_t level = 0; level < sketch.levels(); ++level) {
      std::vector<Item>& items = sketch.levels_[level];
      while (items.size() < starts[level + 1] - starts[level]) items.push_back(NextItem(in, type));
      std::ranges::sort(items);
      sketch.retained_ += items.size();
      sketch.count_ += items.size() << level;
    }
    if (sketch.count_ != count) FailSketch();
  }
  if (!in.empty()) FailSketch();
  return sketch;
}

void KllSketch::Write(TypeId type, ByteWriter& out) const {
  Preamble head{.width = static_cast<uint16_t>(width_)};
  if (count_ <= 1) {
    head.version += count_;
    head.flags = count_ == 0 ? kEmpty : kSingle;
    out.Put(head);
    if (count_ == 1) PutItem(least_, type, out);
    return;
  }
  head.words = kFullWords;
  out.Put(head);
  out.Put(count_);
  out.Put(static_cast<uint16_t>(least_width_));
  out.Put(static_cast<uint16_t>(levels()));
  size_t start = room_ - retained_;
  for (const std::vector<Item>& items : levels_)
    out.Put(static_cast<uint32_t>(std::exchange(start, start + items.size())));
  PutItem(least_, type, out);
  PutItem(most_, type, out);
  for (const std::vector<Item>& items : levels_) {
    for (const Item item : items) PutItem(item, type, out);
  }
}

void KllSketch::Add(Item item) {
  if (std::isnan(item)) return;
  least_ = count_ == 0 ? item : std::min(least_, item);
  most_ = count_ == 0 ? item : std::max(most_, item);
  levels_[0].push_back(item);
  ++count_;
  ++retained_;
  Compact();
}

void KllSketch::Merge(const KllSketch& other) {
  if (other.count_ == 0) return;
  least_ = count_ == 0 ? other.least_ : std::min(least_, other.least_);
  most_ = count_ == 0 ? other.most_ : std::max(most_, other.most_);
  if (other.levels() > 1) least_width_ = std::min(least_width_, other.least_width_);
  SetLevels(std::max(levels(), other.levels()));
  for (size_t level = 0; level < other.levels(); ++level) {
    levels_[level].insert(levels_[level].end(), other.levels_[level].begin(),
                          other.levels_[level].end());
    std::ranges::sort(levels_[level]);
  }
  count_ += other.count_;
  retained_ += other.retained_;
  Compact();
}

void KllSketch::Compact() {
  while (retained_ > room_) {
    size_t level = 0;
    while (levels_[level].size() < RoomOf(level)) ++level;
    if (level + 1 == levels()) SetLevels(level + 2);
    std::vector<Item>& items = levels_[level];
    std::vector<Item>& above = levels_[level + 1];
    std::ranges::sort(items);
    // A coin decides which half goes on. It falls the same way when a task runs again.
    const size_t stays = items.size() % 2;
    const auto middle = std::ssize(above);
    for (size_t i = stays + (internal::HashWord(count_ * kMostLevels + level) >> 63);
         i < items.size(); i += 2)
      above.push_back(items[i]);
    std::inplace_merge(above.begin(), above.begin() + middle, above.end());
    retained_ -= items.size() / 2;
    items.resize(stays);
  }
}

void KllSketch::CheckNotEmpty() const {
  if (count_ == 0) FailSketch("are a sketch of no values, which has no ranks or quantiles");
}

Item KllSketch::Quantile(double rank) const {
  CheckNotEmpty();
  if (rank == 0) return least_;
  std::vector<std::pair<Item, uint64_t>> weighted;
  for (size_t level = 0; level < levels(); ++level) {
    for (const Item item : levels_[level]) weighted.emplace_back(item, uint64_t{1} << level);
  }
  std::ranges::sort(weighted);
  // So that 0.07 of 100 values is 7 of them, and not a hair more.
  constexpr double kTolerance = 1e-7;
  const double wanted = rank * static_cast<double>(count_) - kTolerance;
  uint64_t passed = 0;
  for (const auto& [item, weight] : weighted) {
    passed += weight;
    if (static_cast<double>(passed) >= wanted && rank < 1) return item;
  }
  return most_;
}

double KllSketch::Rank(Item item) const {
  CheckNotEmpty();
  uint64_t at_most = 0;
  for (size_t level = 0; level < levels(); ++level)
    at_most += static_cast<uint64_t>(
                   std::ranges::count_if(levels_[level], [&](Item kept) { return kept <= item; }))
               << level;
  return static_cast<double>(at_most) / static_cast<double>(count_);
}

}  // namespace minispark::sql
