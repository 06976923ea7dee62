#include <optional>

#include "executor/sql/formats/parquet/column_reader.h"
#include "executor/sql/formats/parquet/hybrid_decoder.h"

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

class FlatColumn : public ColumnReader {
 public:
  FlatColumn(StoredFile& file, const ParquetFooter& footer, int group, int column)
      : type_(footer.schema[column].type),
        width_(WidthOf(type_.layout())),
        column_(footer.columns[column]),
        chunk_(footer.groups[group].chunks[column]),
        group_rows_(footer.groups[group].rows),
        pages_(file, chunk_) {}

  Vector Read(const RowSet& rows) override {
    Vector out;
    for (int done = 0; done < rows.count;) {
      if (rows[done] >= page_end_) LoadPageOf(rows[done]);
      if (done == 0) {
        out = keeps_codes() ? Vector::Dictionary(dictionary_, rows.count)
                            : Vector::Flat(type_, rows.count);
      } else if (out.is_dictionary() && !keeps_codes()) {
        // The writer's dictionary was full at this page.
        std::fill(out.mutable_codes() + done, out.mutable_codes() + rows.count, 0);
        out = out.Flatten();
        if (out.nulls() != nullptr) std::memset(out.mutable_nulls() + done, 0, rows.count - done);
      }
      const RowSet part = rows.From(done).Within(page_begin_, page_end_);
      ReadFromPage(part, out, done);
      done += part.count;
    }
    return out;
  }

 private:
  bool is_text() const { return column_.form.kind == PlainForm::Kind::kText; }
  bool keeps_codes() const {
    return is_text() && page_has_codes_ && (!page_has_nulls_ || dictionary_.nulls() != nullptr);
  }

  void LoadDictionary() {
    if (!dictionary_page_) throw DamagedData("Its dictionary is missing.");
    dictionary_bytes_ = pages_.Load(*dictionary_page_);
    const int size = dictionary_page_->header.values;
    if (int64_t{size} * (is_text() ? 4 : column_.form.width) > dictionary_bytes_.bytes.size()) {
      throw DamagedData("Its dictionary ends before its last entry.");
    }
    dictionary_size_ = size;
    entries_ = dictionary_bytes_.bytes.data();
    if (column_.form.IsVerbatim(type_.layout())) return;
    // The code of a NULL is that of an entry after the others.
    const bool adds_null = is_text() && (chunk_.bounds.may_have_nulls || size == 0);
    dictionary_ = Vector::Flat(type_, size + (adds_null ? 1 : 0));
    PlainDecoder(column_.form, type_.layout(), dictionary_bytes_.bytes)
        .Read({0, size}, dictionary_.mutable_data<char>());
    if (adds_null) {
      dictionary_.mutable_data<Text>()[size] = Text{};
      dictionary_.mutable_nulls()[size] = 1;
    }
    if (is_text()) dictionary_.KeepAlive(dictionary_bytes_.owner);
    entries_ = dictionary_.data<char>();
  }

  void LoadPageOf(int64_t row) {
    StoredPage page;
    while (row >= page_end_) {
      page = pages_.Next();
      if (page.header.kind == PageHeader::kDictionary) dictionary_page_ = page;
      if (!page.header.is_data()) continue;
      page_begin_ = page_end_;
      page_end_ += page.header.values;
    }
    if (page_end_ > group_rows_) throw DamagedData("Its pages hold more rows than the row group.");
    page_has_codes_ = page.header.has_codes();
    if (page_has_codes_ && entries_ == nullptr) LoadDictionary();
    page_ = {};
    page_ = pages_.Load(page);
    std::string_view values = ReadLevels(page.header, page_.bytes);
    if (page_has_codes_) {
      // A page of NULLs may lack even the width.
      const int width = values.empty() ? 0 : static_cast<uint8_t>(values[0]);
      codes_.Reset(values.substr(values.empty() ? 0 : 1), width);
    } else if (page.header.encoding == PageHeader::kPlain) {
      plain_ = PlainDecoder(column_.form, type_.layout(), values);
    } else {
      throw DamagedData("A page has an encoding that the footer does not list.");
    }
  }

  // Gives what follows them.
  std::string_view ReadLevels(const PageHeader& header, std::string_view page) {
    size_t begin = header.repetition_bytes;
    size_t size = header.definition_bytes;
    if (header.kind == PageHeader::kData && column_.is_optional) {
      begin = sizeof(uint32_t);
      size = LoadAs<uint32_t>(page.data());
      if (header.level_encoding != PageHeader::kRle || begin + size > page.size()) {
        throw DamagedData("A page's list of NULLs is damaged.");
      }
    }
    page_has_nulls_ = false;
    if (column_.is_optional) {
      codes_.Reset(page.substr(begin, size), 1);
      if (!codes_.StartsWithRun(1, header.values)) CountValues(header.values);
    }
    return page.substr(begin + size);
  }

  void CountValues(int rows) {
    uint32_t* before = RoomFor(values_before_, size_t{1} + rows);
    codes_.Read({0, rows}, before + 1);
    for (int row = 0; row < rows; ++row) before[row + 1] += before[row];
    page_has_nulls_ = before[rows] != rows;
  }

  void ReadFromPage(const RowSet& rows, Vector& out, int at) {
    if (!page_has_nulls_) return ReadValues(rows, out, at);
    uint8_t* nulls = out.is_dictionary() ? RoomFor(nulls_, rows.count) : out.mutable_nulls() + at;
    uint32_t* picks = RoomFor(value_picks_, rows.count);
    const uint32_t* before = values_before_.data();
    int count = 0;
    ForEachRow(rows, [&](int i, int64_t row) {
      const uint32_t is_value = before[row + 1] - before[row];
      nulls[i] = 1 - is_value;
      picks[count] = before[row];
      count += static_cast<int>(is_value);
    });
    ReadValues(rows.picks != nullptr ? RowSet{0, count, picks} : RowSet{before[rows.first], count},
               out, at);
    if (out.is_dictionary()) {
      return Spread<sizeof(uint32_t)>(reinterpret_cast<char*>(out.mutable_codes() + at), count,
                                      nulls, rows.count,
                                      reinterpret_cast<const char*>(&dictionary_size_));
    }
    VisitWidth(width_, [&](auto width) {
      Spread<width>(out.mutable_data<char>() + at * width, count, nulls, rows.count, kZeros);
    });
  }

  void ReadValues(const RowSet& values, Vector& out, int at) {
    if (out.is_dictionary()) return ReadCodes(values, out.mutable_codes() + at);
    char* elements = out.mutable_data<char>() + at * width_;
    if (is_text()) out.KeepAlive(page_has_codes_ ? dictionary_bytes_.owner : page_.owner);
    if (!page_has_codes_) return plain_.Read(values, elements);
    uint32_t* codes = RoomFor(scratch_codes_, values.count);
    ReadCodes(values, codes);
    VisitWidth(width_,
               [&](auto width) { GatherEntries<width>(entries_, codes, values.count, elements); });
  }

  void ReadCodes(const RowSet& values, uint32_t* codes) {
    codes_.Read(values, codes);
    uint32_t most = 0;
#pragma GCC unroll 4
    for (int i = 0; i < values.count; ++i) most = std::max(most, codes[i]);
    if (values.count > 0 && most >= dictionary_size_) {
      throw DamagedData("A page refers to an entry that its dictionary lacks.");
    }
  }

  const Type type_;
  const size_t width_;
  const ParquetColumn& column_;
  const ParquetChunk& chunk_;
  const int64_t group_rows_;
  PageStream pages_;

  // The dictionary is loaded with the first page that needs it.
  std::optional<StoredPage> dictionary_page_;
  PageBytes dictionary_bytes_;
  uint32_t dictionary_size_ = 0;
  // Unset if the stored entries serve as they are.
  Vector dictionary_;
  const char* entries_ = nullptr;

  PageBytes page_;
  int64_t page_begin_ = 0;
  int64_t page_end_ = 0;
  bool page_has_codes_ = false;
  bool page_has_nulls_ = false;
  // For each row of a page with NULLs, and for its end.
  std::vector<uint32_t> values_before_;
  HybridDecoder codes_;
  PlainDecoder plain_;

  std::vector<uint32_t> scratch_codes_;
  std::vector<uint32_t> value_picks_;
  std::vector<uint8_t> nulls_;
};

}  // namespace

std::unique_ptr<ColumnReader> ReadFlatColumn(StoredFile& file, const ParquetFooter& footer,
                                             int group, int column) {
  return std::make_unique<FlatColumn>(file, footer, group, column);
}

}  // namespace minispark::sql
