#pragma once

#include <string_view>
#include <vector>

#include "common/columnar/type.h"

namespace minispark::sql {

// The quantile sketch of Karnin, Lang and Liberty, in the compact form of Apache DataSketches. An
// item of level h stands for 2^h values. A full level passes every other item on to the next.
class KllSketch {
 public:
  // It holds every BIGINT and every DOUBLE.
  using Item = long double;
  static constexpr int kLeastWidth = 8;
  static constexpr int kDefaultWidth = 200;

  // `width` is k, the room of the top level.
  explicit KllSketch(int width);
  // `type` is kLong, kFloat or kDouble. Throws KLL_INVALID_INPUT_SKETCH_BUFFER.
  static KllSketch Read(std::string_view bytes, TypeId type);
  void Write(TypeId type, ByteWriter& out) const;

  // NaN does not count.
  void Add(Item item);
  void Merge(const KllSketch& other);

  // These two throw if it is empty. Both count an item's own values in.
  Item Quantile(double rank) const;
  double Rank(Item item) const;

  int width() const { return width_; }
  uint64_t count() const { return count_; }
  size_t levels() const { return levels_.size(); }
  size_t retained() const { return retained_; }
  int64_t bytes() const { return static_cast<int64_t>(2 * retained_ * sizeof(Item)); }

 private:
  size_t RoomOf(size_t level) const;
  void SetLevels(size_t count);
  void Compact();
  void CheckNotEmpty() const;

  int width_;
  // Of all sketches that were merged into it after they had dropped items.
  int least_width_;
  uint64_t count_ = 0;
  Item least_ = 0;
  Item most_ = 0;
  // All but the first are sorted.
  std::vector<std::vector<Item>> levels_;
  size_t retained_ = 0;
  size_t room_ = 0;
};

}  // namespace minispark::sql
