#include "executor/sql/key_filter.h"

#include <bit>

#include "common/columnar/keys.h"
#include "executor/sql/operators/key_bitmap.h"
#include "executor/sql/stage_shared.h"

namespace minispark::sql {
namespace {

// Sets three bits of one word for each key, and has a word for every four keys.
class BloomSet {
 public:
  explicit BloomSet(int64_t rows) : words_(std::bit_ceil<size_t>(rows / 4 + 1), /*zeroed=*/true) {}

  void Add(const Vector& keys) {
    for (const uint64_t hash : HashesOf(keys)) WordOf(hash) |= BitsOf(hash);
  }

  int Select(const Vector& keys, uint32_t* out) const {
    const std::vector<uint64_t> hashes = HashesOf(keys);
    int count = 0;
    for (int row = 0; row < keys.size(); ++row) {
      out[count] = row;
      count += (BitsOf(hashes[row]) & ~WordOf(hashes[row])) == 0 && !keys.IsNull(row);
    }
    return count;
  }

 private:
  static std::vector<uint64_t> HashesOf(const Vector& keys) {
    std::vector<uint64_t> hashes(keys.size());
    HashRows({&keys, 1}, hashes);
    return hashes;
  }
  static uint64_t BitsOf(uint64_t hash) {
    return uint64_t{1} << (hash % 64) | uint64_t{1} << (hash / 64 % 64) |
           uint64_t{1} << (hash / 4096 % 64);
  }
  uint64_t& WordOf(uint64_t hash) const { return words_[(hash >> 32) & (words_.size() - 1)]; }

  DenseArray<uint64_t> words_;
};

template <class Set>
class SetFilter final : public KeyFilter {
 public:
  SetFilter(Set set, ShuffleReader& reader, int column) : set_(std::move(set)) {
    for (Frame frame; reader.Next(frame);) {
      for (ByteReader in(frame.payload()); !in.empty();) set_.Add(ReadOneColumn(in, column));
    }
  }

  int Select(const Vector& keys, uint32_t* out) const override { return set_.Select(keys, out); }

 private:
  // Of a serialized Batch.
  static Vector ReadOneColumn(ByteReader& in, size_t wanted) {
    in.Get<int>();
    Vector vector;
    for (size_t column = 0, count = in.GetVarint(); column < count; ++column) {
      column == wanted ? Read(in, vector) : SkipVector(in);
    }
    return vector;
  }

  Set set_;
};

}  // namespace

std::shared_ptr<const KeyFilter> KeyFilter::Get(TaskContext& task, const KeyFilterSpec& spec,
                                                int stage) {
  const auto build = [&](ShuffleReader& reader) -> std::shared_ptr<const KeyFilter> {
    if (spec.bounds && KeyBitmap::Suits(*spec.bounds, 16 * spec.source_rows)) {
      return std::make_shared<SetFilter<KeyBitmap>>(KeyBitmap(*spec.bounds), reader,
                                                    spec.source_column);
    }
    return std::make_shared<SetFilter<BloomSet>>(BloomSet(spec.source_rows), reader,
                                                 spec.source_column);
  };
  return std::static_pointer_cast<const KeyFilter>(
      ShareInStage(task, stage, spec.source_column, build));
}

}  // namespace minispark::sql
