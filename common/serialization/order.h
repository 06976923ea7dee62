// The order of values: numbers by size with NaN last, texts by bytes, an empty optional first, and
// records and sequences part by part. A struct with its own operator< keeps it.
#pragma once

#include <algorithm>
#include <bit>

#include "common/serialization/codec.h"

namespace minispark::internal {

template <class T>
using IsSelfOrdered = std::bool_constant<Struct<T>&& requires(const T& value) { value < value; }>;

// Negative, zero or positive. Without `kOwnOrder` no operator< is asked, so that zero means equal
// keys.
template <bool kOwnOrder = true, class T>
int Compare(const T& a, const T& b) {
  static_assert(!IsUnordered<T>::value, "An unordered container has no order to sort by.");
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(a) || std::isnan(b)) return std::isnan(a) - std::isnan(b);
    return (b < a) - (a < b);
  } else if constexpr (Number<T> || (kOwnOrder && IsSelfOrdered<T>::value)) {
    return (b < a) - (a < b);
  } else if constexpr (Text<T>) {
    return a.compare(b);
  } else if constexpr (Optional<T>) {
    return a && b ? Compare<kOwnOrder>(*a, *b) : a.has_value() - b.has_value();
  } else if constexpr (Record<T>) {
    const auto left = Tie(a);
    const auto right = Tie(b);
    return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      int order = 0;
      ((order = order != 0 ? order
                           : Compare<kOwnOrder>(std::get<kIndex>(left), std::get<kIndex>(right))),
       ...);
      return order;
    }(std::make_index_sequence<std::tuple_size_v<decltype(left)>>());
  } else if constexpr (Sequence<T>) {
    auto right = b.begin();
    for (const auto& item : a) {
      if (right == b.end()) return 1;
      if (const int order = Compare<kOwnOrder, typename T::value_type>(item, *right++))
        return order;
    }
    return right == b.end() ? 0 : -1;
  } else {
    RefuseType<T>();
  }
}

// Appends a text so that no encoded text is the start of another: zero bytes are escaped, and two
// zeros end it.
inline void WriteTerminated(ByteWriter& out, std::string_view text) {
  for (size_t zero = 0; (zero = text.find('\0')) != std::string_view::npos;) {
    out.Append(text.substr(0, zero + 1));
    out.Put<uint8_t>(0xFF);
    text.remove_prefix(zero + 1);
  }
  out.Append(text);
  out.Put<uint16_t>(0);
}

// Appends bytes whose memcmp order is that of `Compare`. Not for types with their own operator<.
template <class T>
void WriteSortKey(ByteWriter& out, const T& value) {
  static_assert(!IsUnordered<T>::value, "An unordered container has no order to sort by.");
  if constexpr (std::is_enum_v<T>) {
    WriteSortKey(out, static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (Number<T>) {
    constexpr uint64_t kSign = uint64_t{1} << 63;
    constexpr size_t kSize = std::is_floating_point_v<T> ? 8 : sizeof(T);
    uint64_t bits = 0;
    if constexpr (std::is_floating_point_v<T>) {
      bits = std::bit_cast<uint64_t>(static_cast<double>(Canonical(value)));
      bits = (bits & kSign) != 0 ? ~bits : bits | kSign;
    } else {
      bits = static_cast<uint64_t>(value) << (64 - 8 * kSize) ^ (std::is_signed_v<T> ? kSign : 0);
    }
    bits = __builtin_bswap64(bits);
    std::memcpy(out.Reserve(sizeof bits), &bits, sizeof bits);
    out.Advance(kSize);
  } else if constexpr (Text<T>) {
    WriteTerminated(out, value);
  } else if constexpr (Optional<T> || Container<T>) {
    ForEachPart(value, [&](const auto& item) {
      out.Put<uint8_t>(1);
      WriteSortKey(out, item);
    });
    out.Put<uint8_t>(0);
  } else if constexpr (Record<T> || Array<T>) {
    ForEachPart(value, [&](const auto& part) { WriteSortKey(out, part); });
  } else {
    RefuseType<T>();
  }
}

}  // namespace minispark::internal
