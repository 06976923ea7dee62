#include "executor/sql/formats/parquet/page_levels.h"

#include <array>
#include <bit>

namespace minispark::sql {
namespace {

[[noreturn]] void ThrowDamagedLevels() {
  throw DamagedData("A page's list of NULLs or of repetitions is damaged.");
}

int WidthFor(int most) { return std::bit_width(static_cast<unsigned>(most)); }

// Removes one kind of levels from the start of the page. Only version 2 has a `size` for them.
std::string_view TakeLevels(std::string_view& page, const PageHeader& header, size_t size,
                            int encoding, int most) {
  size_t begin = 0;
  if (header.kind == PageHeader::kData && most > 0) {
    if (encoding == PageHeader::kRle) {
      begin = sizeof(uint32_t);
      size = LoadAs<uint32_t>(page.data());
    } else if (encoding == PageHeader::kBitPacked) {
      size = (int64_t{header.values} * WidthFor(most) + 7) / 8;
    } else {
      ThrowDamagedLevels();
    }
  }
  if (begin + size > page.size()) ThrowDamagedLevels();
  return std::exchange(page, page.substr(begin + size)).substr(begin, size);
}

// The oldest writers pack levels without runs, and from the highest bit of each byte.
void UnpackOld(const char* packed, int64_t first, int count, int width, uint32_t* out) {
  for (int i = 0; i < count; ++i) {
    const int64_t bit = (first + i) * width;
    const uint32_t bytes = __builtin_bswap32(LoadAs<uint32_t>(packed + bit / 8));
    out[i] = bytes << bit % 8 >> (32 - width);
  }
}

void Append(const std::vector<uint8_t>& levels, int usual, const RowSet& entries,
            std::vector<uint8_t>& out) {
  out.resize(out.size() + entries.count, usual);
  if (levels.empty()) return;
  const uint8_t* __restrict from = levels.data();
  uint8_t* __restrict to = out.data() + out.size() - entries.count;
  ForEachRow(entries, [=](int i, int64_t entry) { to[i] = from[entry]; });
}

}  // namespace

std::string_view PageLevels::Load(const PageHeader& header, std::string_view page) {
  entries_ = header.values;
  Decode(TakeLevels(page, header, header.repetition_bytes, header.repetition_encoding,
                    leaf_.repetition),
         header.repetition_encoding, leaf_.repetition, 0, levels_.repetition);
  if (leaf_.repetition > 0) levels_.repetition.resize(entries_);
  Decode(TakeLevels(page, header, header.definition_bytes, header.definition_encoding,
                    leaf_.definition),
         header.definition_encoding, leaf_.definition, leaf_.definition, levels_.definition);
  CountValues();
  return page;
}

void PageLevels::Decode(std::string_view bytes, int encoding, int most, int usual,
                        std::vector<uint8_t>& out) {
  constexpr int kBlock = 2048;
  out.clear();
  if (most == 0) return;
  const bool has_runs = encoding == PageHeader::kRle;
  decoder_.Reset(bytes, WidthFor(most));
  if (has_runs && decoder_.StartsWithRun(usual, entries_)) return;
  std::array<uint32_t, kBlock + HybridDecoder::kSlack> block;
  for (int64_t first = 0; first < entries_; first += kBlock) {
    const int count = static_cast<int>(std::min<int64_t>(kBlock, entries_ - first));
    has_runs ? decoder_.Read({first, count}, block.data())
             : UnpackOld(bytes.data(), first, count, WidthFor(most), block.data());
    uint32_t highest = 0;
    for (int i = 0; i < count; ++i) highest = std::max(highest, block[i]);
    if (highest > most) ThrowDamagedLevels();
    out.insert(out.end(), block.begin(), block.begin() + count);
  }
}

void PageLevels::CountValues() {
  values_ = entries_;
  if (levels_.definition.empty()) return;
  if (values_before_.size() <= entries_) values_before_.resize(size_t{1} + entries_);
  const int defined = leaf_.definition;
  uint32_t* before = values_before_.data();
  uint32_t count = 0;
  for (const uint8_t level : levels_.definition) *++before = count += level == defined ? 1 : 0;
  values_ = static_cast<int>(count);
}

void PageLevels::AppendTo(Levels& out, const RowSet& entries) const {
  Append(levels_.repetition, 0, entries, out.repetition);
  Append(levels_.definition, leaf_.definition, entries, out.definition);
}

}  // namespace minispark::sql
