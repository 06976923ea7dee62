#include "executor/sql/formats/parquet/chunk_decoder.h"

#include <parquet/metadata.h>
#include <parquet/schema.h>

#include "executor/sql/formats/parquet/other_encodings.h"

namespace minispark::sql {
namespace {

constexpr char kZeros[sizeof(Text)] = {};

template <size_t kWidth>
void GatherEntries(const char* __restrict entries, const uint32_t* __restrict codes, int count,
                   char* __restrict out) {
#pragma GCC unroll 4
  for (int i = 0; i < count; ++i) {
    std::memcpy(out + i * kWidth, entries + codes[i] * kWidth, kWidth);
  }
}

// Moves the first `values` elements apart, to the rows that are not NULL. The others get `filler`.
template <size_t kWidth>
void Spread(char* elements, int values, const uint8_t* nulls, int rows, const char* filler) {
  for (int row = rows - 1; row >= values; --row) {
    const char* from = nulls[row] != 0 ? filler : elements + --values * kWidth;
    std::memcpy(elements + row * kWidth, from, kWidth);
  }
}

template <class Visit>
void VisitWidth(size_t width, Visit visit) {
  if (width == 8) return visit(std::integral_constant<size_t, 8>());
  if (width == 4) return visit(std::integral_constant<size_t, 4>());
  if (width == 16) return visit(std::integral_constant<size_t, 16>());
  if (width == 2) return visit(std::integral_constant<size_t, 2>());
  visit(std::integral_constant<size_t, 1>());
}

template <class T>
T* RoomFor(std::vector<T>& scratch, size_t count) {
  if (scratch.size() < count + HybridDecoder::kSlack) scratch.resize(count + HybridDecoder::kSlack);
  return scratch.data();
}

}  // namespace

ChunkDecoder::ChunkDecoder(StoredFile& file, const ParquetFooter& footer, int group,
                           const ParquetColumn& leaf, bool keeps_dictionary)
    : footer_(footer),
      leaf_(leaf),
      chunk_(footer.groups[group].chunks[leaf.first_leaf]),
      width_(WidthOf(leaf.type.layout())),
      keeps_dictionary_(keeps_dictionary && is_text()),
      pages_(file, chunk_),
      entries_left_(leaf.repetition > 0 ? chunk_.entries : footer.groups[group].rows),
      levels_(leaf) {}

int ChunkDecoder::NextPage() {
  do {
    page_ = pages_.Next();
    if (page_.header.kind == PageHeader::kDictionary) dictionary_page_ = page_;
  } while (!page_.header.is_data() || page_.header.values == 0);
  if (page_.header.values > entries_left_) {
    throw DamagedData("Its pages hold more values than the row group.");
  }
  entries_left_ -= page_.header.values;
  return page_.header.values;
}

void ChunkDecoder::LoadDictionary() {
  if (!dictionary_page_ || leaf_.type.is(TypeId::kBoolean)) {
    throw DamagedData("Its dictionary is missing.");
  }
  dictionary_bytes_ = pages_.Load(*dictionary_page_);
  const int size = dictionary_page_->header.values;
  if (int64_t{size} * leaf_.form.width > dictionary_bytes_.bytes.size()) {
    throw DamagedData("Its dictionary ends before its last entry.");
  }
  dictionary_size_ = size;
  dictionary_elements_ = dictionary_bytes_.bytes.data();
  if (leaf_.form.IsVerbatim(leaf_.type.layout())) return;
  // The code of a NULL is that of an entry after the others.
  const bool adds_null = keeps_dictionary_ && (chunk_.bounds.may_have_nulls || size == 0);
  dictionary_ = Vector::Flat(leaf_.type, size + (adds_null ? 1 : 0));
  PlainDecoder(leaf_.form, leaf_.type.layout(), dictionary_bytes_.bytes)
      .Read({0, size}, dictionary_.mutable_data<char>());
  if (adds_null) {
    dictionary_.mutable_data<Text>()[size] = Text{};
    dictionary_.mutable_nulls()[size] = 1;
  }
  if (is_text()) dictionary_.KeepAlive(dictionary_bytes_.owner);
  dictionary_elements_ = dictionary_.data<char>();
}

void ChunkDecoder::LoadPage() {
  const PageHeader& header = page_.header;
  if (header.has_codes() && dictionary_elements_ == nullptr) LoadDictionary();
  page_bytes_ = {};
  page_bytes_ = pages_.Load(page_);
  std::string_view values = levels_.Load(header, page_bytes_.bytes);
  if (header.has_codes()) {
    // A page of NULLs may lack even the width.
    const int width = values.empty() ? 0 : static_cast<uint8_t>(values[0]);
    return codes_.Reset(values.substr(values.empty() ? 0 : 1), width);
  }
  if (header.encoding != PageHeader::kPlain || leaf_.type.is(TypeId::kBoolean)) {
    page_bytes_ = ToPlain(*footer_.metadata->schema()->Column(leaf_.first_leaf), header, values,
                          levels_.values());
    values = page_bytes_.bytes;
  }
  plain_ = PlainDecoder(leaf_.form, leaf_.type.layout(), values);
}

bool ChunkDecoder::keeps_codes() const {
  return keeps_dictionary_ && page_.header.has_codes() &&
         (!levels_.has_nulls() || dictionary_.nulls() != nullptr);
}

Vector ChunkDecoder::NewVector(int size) const {
  return keeps_codes() ? Vector::Dictionary(dictionary_, size) : Vector::Flat(leaf_.type, size);
}

void ChunkDecoder::Read(const RowSet& entries, Vector& out, int at) {
  if (out.is_dictionary() && !keeps_codes()) {
    // The writer's dictionary was full at this page.
    std::fill(out.mutable_codes() + at, out.mutable_codes() + out.size(), 0);
    out = out.Flatten();
    if (out.nulls() != nullptr) std::memset(out.mutable_nulls() + at, 0, out.size() - at);
  }
  if (leaf_.type.is(TypeId::kNull)) {
    std::memset(out.mutable_nulls() + at, 1, entries.count);
  } else {
    levels_.has_nulls() ? ReadWithNulls(entries, out, at) : ReadValues(entries, out, at);
  }
}

void ChunkDecoder::ReadWithNulls(const RowSet& entries, Vector& out, int at) {
  uint8_t* nulls = out.is_dictionary() ? RoomFor(nulls_, entries.count) : out.mutable_nulls() + at;
  uint32_t* picks = RoomFor(value_picks_, entries.count);
  const uint32_t* before = levels_.values_before();
  int count = 0;
  ForEachRow(entries, [&](int i, int64_t entry) {
    const uint32_t is_value = before[entry + 1] - before[entry];
    nulls[i] = 1 - is_value;
    picks[count] = before[entry];
    count += static_cast<int>(is_value);
  });
  ReadValues(
      entries.picks != nullptr ? RowSet{0, count, picks} : RowSet{before[entries.first], count},
      out, at);
  if (out.is_dictionary()) {
    return Spread<sizeof(uint32_t)>(reinterpret_cast<char*>(out.mutable_codes() + at), count, nulls,
                                    entries.count,
                                    reinterpret_cast<const char*>(&dictionary_size_));
  }
  VisitWidth(width_, [&](auto width) {
    Spread<width>(out.mutable_data<char>() + at * width, count, nulls, entries.count, kZeros);
  });
}

void ChunkDecoder::ReadValues(const RowSet& values, Vector& out, int at) {
  if (out.is_dictionary()) return ReadCodes(values, out.mutable_codes() + at);
  char* elements = out.mutable_data<char>() + at * width_;
  const bool has_codes = page_.header.has_codes();
  if (is_text()) out.KeepAlive(has_codes ? dictionary_bytes_.owner : page_bytes_.owner);
  if (!has_codes) return plain_.Read(values, elements);
  uint32_t* codes = RoomFor(scratch_codes_, values.count);
  ReadCodes(values, codes);
  VisitWidth(width_, [&](auto width) {
    GatherEntries<width>(dictionary_elements_, codes, values.count, elements);
  });
}

void ChunkDecoder::ReadCodes(const RowSet& values, uint32_t* codes) {
  codes_.Read(values, codes);
  uint32_t most = 0;
#pragma GCC unroll 4
  for (int i = 0; i < values.count; ++i) most = std::max(most, codes[i]);
  if (values.count > 0 && most >= dictionary_size_) {
    throw DamagedData("A page refers to an entry that its dictionary lacks.");
  }
}

}  // namespace minispark::sql
