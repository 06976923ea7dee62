// Arrow parses these only on its way to decompressing the page into a buffer of its own.
#include "executor/sql/formats/parquet/page_header.h"

#include "executor/sql/formats/stored_values.h"

namespace minispark::sql {
namespace {

[[noreturn]] void ThrowDamagedHeader() { throw DamagedData("A page's header is damaged."); }

// Thrift's compact protocol. Past its end, the input reads as zeros, which end every struct.
class ThriftReader {
 public:
  enum Type { kTrue = 1, kFalse, kByte, kI16, kI32, kI64, kDouble, kBinary, kList, kStruct = 12 };

  explicit ThriftReader(std::string_view bytes) : bytes_(bytes) {}

  uint64_t position() const { return position_; }
  bool is_cut_short() const { return position_ > bytes_.size(); }

  // Calls `visit(id, number)` for each number or boolean, and `enter(id)` for each struct, which
  // is to read or to skip it.
  template <class Visit, class Enter>
  void ReadStruct(Visit visit, Enter enter) {
    if (++depth_ > kMaxDepth) ThrowDamagedHeader();
    int64_t id = 0;
    for (uint8_t tag = Byte(); tag != 0; tag = Byte()) {
      id = tag >> 4 != 0 ? id + (tag >> 4) : Signed();
      const int type = tag & 0xF;
      if (type == kStruct) {
        enter(id);
      } else if (type == kTrue || type == kFalse || type == kI32) {
        visit(id, type == kI32 ? Signed() : type == kTrue);
      } else {
        Skip(type);
      }
    }
    --depth_;
  }

  void Skip(int type) {
    if (type == kStruct) {
      ReadStruct([](int64_t, int) {}, [&](int64_t) { Skip(kStruct); });
    } else if (type >= kI16 && type <= kI64) {
      Unsigned();
    } else if (type == kBinary) {
      const uint32_t size = Unsigned();
      position_ += size;
    } else if (type == kList) {
      const uint8_t tag = Byte();
      if ((tag & 0xF) == kList) ThrowDamagedHeader();
      uint64_t count = tag >> 4 == 0xF ? Unsigned() : tag >> 4;
      for (; count > 0 && !is_cut_short(); --count) Skip(tag & 0xF);
    } else if (type >= kTrue && type <= kDouble) {
      position_ += type == kDouble ? sizeof(double) : 1;
    } else if (!is_cut_short()) {
      ThrowDamagedHeader();
    }
  }

 private:
  static constexpr int kMaxDepth = 16;

  uint8_t Byte() { return position_++ < bytes_.size() ? bytes_[position_ - 1] : 0; }
  uint64_t Unsigned() {
    uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint8_t byte = Byte();
      number |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return number;
    }
    ThrowDamagedHeader();
  }
  int Signed() {
    const uint32_t zigzag = Unsigned();
    return static_cast<int>(zigzag >> 1 ^ -(zigzag & 1));
  }

  const std::string_view bytes_;
  uint64_t position_ = 0;
  int depth_ = 0;
};

void ReadDetails(ThriftReader& in, int64_t field, PageHeader& header) {
  constexpr int kOfData = 5;
  constexpr int kOfDictionary = 7;
  constexpr int kOfDataV2 = 8;
  if (field != kOfData && field != kOfDictionary && field != kOfDataV2) {
    return in.Skip(ThriftReader::kStruct);
  }
  in.ReadStruct(
      [&](int64_t id, int number) {
        if (id == 1) header.values = number;
        if (id == (field == kOfDataV2 ? 4 : 2)) header.encoding = number;
        if (field == kOfData && id == 3) header.definition_encoding = number;
        if (field == kOfData && id == 4) header.repetition_encoding = number;
        if (field != kOfDataV2) return;
        if (id == 5) header.definition_bytes = number;
        if (id == 6) header.repetition_bytes = number;
        if (id == 7) header.is_compressed = number != 0;
      },
      [&](int64_t) { in.Skip(ThriftReader::kStruct); });
}

}  // namespace

std::optional<PageHeader> PageHeader::Parse(std::string_view bytes) {
  ThriftReader in(bytes);
  PageHeader header;
  in.ReadStruct(
      [&](int64_t id, int number) {
        if (id == 1) header.kind = number;
        if (id == 2) header.uncompressed_bytes = number;
        if (id == 3) header.stored_bytes = number;
        if (id == 4) header.checksum = number;
      },
      [&](int64_t id) { ReadDetails(in, id, header); });
  if (in.is_cut_short()) return std::nullopt;
  header.header_bytes = static_cast<int>(in.position());
  if (header.values < 0 || header.repetition_bytes < 0 || header.definition_bytes < 0 ||
      int64_t{header.repetition_bytes} + header.definition_bytes >
          std::min(header.stored_bytes, header.uncompressed_bytes)) {
    ThrowDamagedHeader();
  }
  return header;
}

}  // namespace minispark::sql
