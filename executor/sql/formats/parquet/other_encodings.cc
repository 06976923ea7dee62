#include "executor/sql/formats/parquet/other_encodings.h"

#include <parquet/encoding.h>
#include <parquet/exception.h>
#include <parquet/schema.h>

#include <array>

namespace minispark::sql {
namespace {

template <class Physical>
void Decode(parquet::Decoder& decoder, int count, size_t fixed_width, ByteWriter& out) {
  auto& typed = dynamic_cast<parquet::TypedDecoder<Physical>&>(decoder);
  std::array<typename Physical::c_type, 1024> block;
  while (count > 0) {
    const int size = typed.Decode(block.data(), std::min<int>(count, block.size()));
    if (size <= 0) ThrowShortPage();
    count -= size;
    const std::span values(block.data(), size);
    if constexpr (std::is_same_v<Physical, parquet::ByteArrayType>) {
      for (const parquet::ByteArray& value : values) {
        out.Put(value.len);
        out.Append({reinterpret_cast<const char*>(value.ptr), value.len});
      }
    } else if constexpr (std::is_same_v<Physical, parquet::FLBAType>) {
      for (const parquet::FLBA& value : values) {
        out.Append({reinterpret_cast<const char*>(value.ptr), fixed_width});
      }
    } else {
      out.Append({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    }
  }
}

auto DecodeFor(parquet::Type::type physical) {
  switch (physical) {
    case parquet::Type::BOOLEAN:
      return Decode<parquet::BooleanType>;
    case parquet::Type::INT32:
      return Decode<parquet::Int32Type>;
    case parquet::Type::INT64:
      return Decode<parquet::Int64Type>;
    case parquet::Type::INT96:
      return Decode<parquet::Int96Type>;
    case parquet::Type::FLOAT:
      return Decode<parquet::FloatType>;
    case parquet::Type::DOUBLE:
      return Decode<parquet::DoubleType>;
    case parquet::Type::BYTE_ARRAY:
      return Decode<parquet::ByteArrayType>;
    default:
      return Decode<parquet::FLBAType>;
  }
}

}  // namespace

PageBytes ToPlain(const parquet::ColumnDescriptor& leaf, const PageHeader& header,
                  std::string_view values, int count) try {
  const auto out = std::make_shared<ByteWriter>();
  if (count > 0) {
    if (header.encoding < 0 || header.encoding >= parquet::Encoding::UNDEFINED) {
      throw DamagedData("A page has the unknown encoding " + std::to_string(header.encoding) + ".");
    }
    const std::unique_ptr<parquet::Decoder> decoder = parquet::MakeDecoder(
        leaf.physical_type(), static_cast<parquet::Encoding::type>(header.encoding), &leaf);
    decoder->SetData(header.values, reinterpret_cast<const uint8_t*>(values.data()),
                     static_cast<int>(values.size()));
    out->Reserve(values.size() + sizeof(int64_t) * std::min(count, 1 << 20));
    DecodeFor(leaf.physical_type())(*decoder, count, leaf.type_length(), *out);
  }
  out->Reserve(PageBytes::kPadding);
  return {out, out->view()};
} catch (const parquet::ParquetException& error) {
  throw DamagedData(error.what());
}

}  // namespace minispark::sql
