#include "common/columnar/keys.h"

#include <algorithm>
#include <bit>

#include "common/serialization/hash.h"

namespace minispark::sql {
namespace {

constexpr uint64_t kNullHash = 0x6A09E667F3BCC908;

template <class T>
void PutBigEndian(T value, ByteWriter& out) {
  auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
  std::ranges::reverse(bytes);
  bytes[0] ^= static_cast<char>(0x80);
  out.Put(bytes);
}

// A zero byte is followed by 1, and the end is two zeros.
void PutEscaped(std::string_view text, ByteWriter& out) {
  for (size_t zero = 0; (zero = text.find('\0')) != std::string_view::npos;
       text.remove_prefix(zero + 1)) {
    out.Append(text.substr(0, zero + 1));
    out.Put(char{1});
  }
  out.Append(text);
  out.Put(uint16_t{0});
}

void WriteAscending(const Vector& vector, int row, ByteWriter& out) {
  const size_t children = vector.type().children().size();
  if (vector.type().is(TypeId::kStruct)) {
    for (size_t i = 0; i < children; ++i)
      WriteSortKey(vector.child(i), vector.EntryOf(row), {}, out);
    return;
  }
  VisitLayout(vector.type().layout(), [&]<class T>(T) {
    const T& value = vector.At<T>(row);
    if constexpr (IntegerElement<T>) {
      PutBigEndian(value, out);
    } else if constexpr (std::is_floating_point_v<T>) {
      const auto bits = static_cast<int64_t>(internal::KeyWord(value));
      PutBigEndian(bits < 0 ? bits ^ std::numeric_limits<int64_t>::max() : bits, out);
    } else if constexpr (std::is_same_v<T, Text>) {
      PutEscaped(value.view(), out);
    } else {
      for (uint32_t item = value.offset; item < value.offset + value.size; ++item) {
        for (size_t i = 0; i < children; ++i) WriteSortKey(vector.child(i), item, {}, out);
      }
      out.Put(char{0});
    }
  });
}

template <class T>
uint64_t WordOf(const T& value) {
  if constexpr (std::is_same_v<T, Text>) {
    return HashOf(value);
  } else if constexpr (std::is_same_v<T, Int128>) {
    return static_cast<uint64_t>(value) + internal::HashWord(value >> 64);
  } else if constexpr (std::is_same_v<T, Range>) {
    return 0;
  } else {
    return internal::KeyWord(value);
  }
}

}  // namespace

// The first byte is never 0, which ends an array.
void WriteSortKey(const Vector& vector, int row, SortOrder order, ByteWriter& out) {
  if (vector.IsNull(row)) return out.Put(order.nulls_first ? char{1} : char{3});
  out.Put(char{2});
  const size_t start = out.size();
  WriteAscending(vector, row, out);
  if (!order.descending) return;
  for (char& byte : std::span(out.data() + start, out.size() - start))
    byte = static_cast<char>(~byte);
}

Vector SortKeysOf(std::span<const Vector> columns, std::span<const SortOrder> orders, int rows) {
  const auto bytes = std::make_shared<ByteWriter>();
  std::vector<size_t> ends(rows);
  for (int row = 0; row < rows; ++row) {
    for (size_t i = 0; i < columns.size(); ++i) {
      WriteSortKey(columns[i], row, orders.empty() ? SortOrder() : orders[i], *bytes);
    }
    ends[row] = bytes->size();
  }
  bytes->Reserve(sizeof(Text));
  Vector keys = Vector::Flat(TypeId::kBinary, rows);
  for (size_t row = 0, begin = 0; row < rows; begin = ends[row++]) {
    keys.mutable_data<Text>()[row] = Text::OfPadded(bytes->data() + begin, ends[row] - begin);
  }
  keys.KeepAlive(bytes);
  return keys;
}

uint64_t HashOf(const Text& text) {
  if (!text.is_inline()) return Checksum(text.view());
  return internal::HashWord(internal::HashWord(text.low_word()) + text.high_word());
}

void HashRows(std::span<const Vector> columns, std::span<uint64_t> hashes) {
  std::ranges::fill(hashes, 0);
  const int rows = static_cast<int>(hashes.size());
  for (const Vector& column : columns) {
    const Vector flat =
        column.type().is_nested() ? SortKeysOf({&column, 1}, {}, rows) : column.Flatten();
    const uint8_t* nulls = flat.nulls();
    VisitLayout(flat.type().layout(), [&]<class T>(T) {
      const T* values = flat.data<T>();
      for (int row = 0; row < rows; ++row) {
        const uint64_t word = nulls != nullptr && nulls[row] != 0 ? kNullHash : WordOf(values[row]);
        hashes[row] = internal::HashWord(hashes[row] + word);
      }
    });
  }
}

}  // namespace minispark::sql
