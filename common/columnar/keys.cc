#include "common/columnar/keys.h"

#include <algorithm>
#include <bit>

#include "common/serialization/hash.h"

namespace minispark::sql {
namespace {

constexpr uint64_t kNullHash = 0x6A09E667F3BCC908;

// A value's first byte is never 0, which ends an array.
constexpr char kPresent = 2;
char NullMark(SortOrder order) { return order.nulls_first ? 1 : 3; }

// An integer whose bytes in memory compare as the number does.
template <class T>
auto OrderedBytes(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    const auto bits = static_cast<int64_t>(internal::KeyWord(value));
    return OrderedBytes(bits < 0 ? bits ^ std::numeric_limits<int64_t>::max() : bits);
  } else if constexpr (sizeof(T) == 16) {
    return static_cast<__uint128_t>(__builtin_bswap64(value)) << 64 |
           OrderedBytes(static_cast<int64_t>(value >> 64));
  } else {
    using Bytes = std::make_unsigned_t<T>;
    const uint64_t reversed = __builtin_bswap64(static_cast<Bytes>(value));
    return static_cast<Bytes>(reversed >> (64 - 8 * sizeof(T)) ^ 0x80);
  }
}

void Invert(std::span<char> bytes) {
  for (char& byte : bytes) byte = static_cast<char>(~byte);
}

// Short texts are copied with their padding, which takes no branch on their size.
void PutBytes(const Text& text, ByteWriter& out) {
  if (!text.is_inline()) return out.Append(text.view());
  std::memcpy(out.Reserve(Text::kInlineBytes), text.data(), Text::kInlineBytes);
  out.Advance(text.size());
}

// A zero byte is followed by 1, and the end is two zeros.
void PutEscaped(const Text& text, ByteWriter& out) {
  if (text.view().find('\0') == std::string_view::npos) {
    PutBytes(text, out);
  } else {
    for (const char byte : text.view()) byte == 0 ? out.Append({"\0\1", 2}) : out.Put(byte);
  }
  out.Put(uint16_t{0});
}

// The keys of the fields of each struct that is not NULL, or of the items of each array or map.
Vector KeysOfParts(const Vector& flat) {
  std::vector<uint32_t> parts;
  for (int row = 0; row < flat.size(); ++row) {
    if (flat.IsNull(row)) continue;
    const Range range = flat.type().is(TypeId::kStruct) ? Range{static_cast<uint32_t>(row), 1}
                                                        : flat.data<Range>()[row];
    for (uint32_t part = range.offset; part < range.offset + range.size; ++part)
      parts.push_back(part);
  }
  std::vector<Vector> children(flat.type().children().size());
  for (size_t i = 0; i < children.size(); ++i) children[i] = flat.child(i).Take(parts);
  return SortKeysOf(children, {}, static_cast<int>(parts.size()));
}

// Of texts or nested values. Sets `ends` from its second place on.
void Encode(const Vector& flat, SortOrder order, ByteWriter& out, std::span<size_t> ends) {
  const Layout layout = flat.type().layout();
  const Vector texts = layout == Layout::kText ? flat : KeysOfParts(flat);
  const Text* next_part = texts.data<Text>();
  out.Reserve(texts.Bytes() + int64_t{3} * flat.size());
  for (int row = 0; row < flat.size(); ends[++row] = out.size()) {
    if (flat.IsNull(row)) {
      out.Put(NullMark(order));
      continue;
    }
    out.Put(kPresent);
    const size_t start = out.size();
    if (layout == Layout::kText) {
      PutEscaped(texts.data<Text>()[row], out);
    } else if (layout == Layout::kStruct) {
      PutBytes(*next_part++, out);
    } else {
      for (uint32_t left = flat.data<Range>()[row].size; left > 0; --left)
        PutBytes(*next_part++, out);
      out.Put(char{0});
    }
    if (order.descending) Invert({out.data() + start, out.size() - start});
  }
}

// One column's share of each row's key. Numbers are written straight into place, and other values
// by way of `encoded_`.
class KeyPart {
 public:
  KeyPart(const Vector& column, SortOrder order) : order_(order) {
    if (column.type().layout() < Layout::kText) {
      numbers_ = column.Flatten();
      return;
    }
    const bool is_shared = !column.is_flat() && column.entry_count() <= column.size();
    source_ = is_shared ? column : column.Flatten();
    ends_.resize(source_.entry_count() + 1);
    Encode(source_.entries(), order, encoded_, ends_);
  }

  void AddSizes(std::span<size_t> sizes) const {
    if (!ends_.empty()) {
      for (size_t row = 0; row < sizes.size(); ++row) sizes[row] += Encoded(row).size();
      return;
    }
    VisitLayout(numbers_.type().layout(), [&]<class T>(T) {
      constexpr size_t kWidth = std::is_floating_point_v<T> ? sizeof(int64_t) : sizeof(T);
      const uint8_t* nulls = numbers_.nulls();
      for (size_t row = 0; row < sizes.size(); ++row)
        sizes[row] += nulls != nullptr && nulls[row] != 0 ? 1 : 1 + kWidth;
    });
  }

  // At each row's offset, which it moves on.
  void Write(char* bytes, std::span<size_t> offsets) const {
    if (!ends_.empty()) {
      for (size_t row = 0; row < offsets.size(); ++row) {
        const std::string_view part = Encoded(row);
        CopyBytes(bytes + offsets[row], part.data(), part.size());
        offsets[row] += part.size();
      }
      return;
    }
    VisitLayout(numbers_.type().layout(), [&]<class T>(T) {
      if constexpr (IntegerElement<T> || std::is_floating_point_v<T>)
        WriteNumbers(numbers_.data<T>(), numbers_.nulls(), order_, bytes, offsets);
    });
  }

 private:
  template <class T>
  static void WriteNumbers(const T* values, const uint8_t* nulls, SortOrder order, char* bytes,
                           std::span<size_t> offsets) {
    for (size_t row = 0; row < offsets.size(); ++row) {
      char* out = bytes + offsets[row];
      if (nulls != nullptr && nulls[row] != 0) {
        ++offsets[row];
        *out = NullMark(order);
        continue;
      }
      auto ordered = OrderedBytes(values[row]);
      if (order.descending) ordered = ~ordered;
      offsets[row] += 1 + sizeof ordered;
      *out = kPresent;
      std::memcpy(out + 1, &ordered, sizeof ordered);
    }
  }

  std::string_view Encoded(size_t row) const {
    const int entry = source_.EntryOf(static_cast<int>(row));
    return {encoded_.data() + ends_[entry], ends_[entry + 1] - ends_[entry]};
  }

  SortOrder order_;
  Vector numbers_;
  Vector source_;
  ByteWriter encoded_;
  // For each of `source_`'s entries, after a first 0. Empty for numbers.
  std::vector<size_t> ends_;
};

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

Vector SortKeysOf(std::span<const Vector> columns, std::span<const SortOrder> orders, int rows) {
  std::vector<KeyPart> parts;
  parts.reserve(columns.size());
  std::vector<size_t> offsets(rows);
  for (size_t i = 0; i < columns.size(); ++i)
    parts.emplace_back(columns[i], orders.empty() ? SortOrder() : orders[i]).AddSizes(offsets);
  size_t total = 0;
  for (size_t& offset : offsets) total += std::exchange(offset, total);
  Vector keys = Vector::Flat(TypeId::kBinary, rows);
  char* bytes = keys.AllocateText(total);
  for (const KeyPart& part : parts) part.Write(bytes, offsets);
  Text* texts = keys.mutable_data<Text>();
  for (size_t row = 0, begin = 0; row < rows; begin = offsets[row++])
    texts[row] = Text::OfPadded(bytes + begin, offsets[row] - begin);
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
