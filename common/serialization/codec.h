// Values as bytes. Numbers are stored as in memory, texts and containers after their length, and
// records field by field, so padding is never stored.
#pragma once

#include <cmath>
#include <limits>
#include <string>

#include "common/serialization/bytes.h"
#include "common/serialization/shape.h"

namespace minispark::internal {

// Whether a value's memory is exactly its serialized form.
template <class T>
constexpr bool IsPacked() {
  if constexpr (Number<T>) {
    return !std::same_as<T, long double> && !std::same_as<T, bool>;
  } else if constexpr (Array<T>) {
    return std::tuple_size_v<T> > 0 && IsPacked<typename T::value_type>();
  } else if constexpr (Struct<T> && !HasFields<T> && std::is_trivially_copyable_v<T>) {
    return []<class... Parts>(std::tuple<Parts...>*) {
      return (IsPacked<std::remove_cvref_t<Parts>>() && ...) &&
             (sizeof(Parts) + ... + 0) == sizeof(T);
    }(static_cast<decltype(Tie(std::declval<T&>()))*>(nullptr));
  } else {
    return false;
  }
}

template <class T>
concept PackedVector = Container<T> && std::contiguous_iterator<typename T::iterator> &&
                       IsPacked<typename T::value_type>();

template <class T>
using IsFloat = std::is_floating_point<T>;
template <class T>
using IsUnordered = std::bool_constant<requires { typename T::hasher; }>;

// One zero and one NaN, so that keys that count as equal have equal bytes.
template <Number T>
T Canonical(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return std::numeric_limits<T>::quiet_NaN();
    return value == 0 ? T{0} : value;
  } else {
    return value;
  }
}

// With `kAsKey`, equal keys give equal bytes.
template <bool kAsKey = false, class T>
void Write(ByteWriter& out, const T& value) {
  constexpr bool kVerbatim = !(kAsKey && AnyWithin<IsFloat, T>());
  static_assert(!(kAsKey && AnyWithin<IsUnordered, T>()),
                "An unordered container cannot be a key. Use std::set, std::map or std::vector.");
  static_assert(!std::same_as<T, long double>, "long double is not supported. Use double.");
  if constexpr (Number<T>) {
    out.Put(kAsKey ? Canonical(value) : value);
  } else if constexpr (Text<T>) {
    out.PutText(value);
  } else if constexpr (GroupView<T>) {
    out.PutVarint(value.size());
    out.Append(value.bytes());
  } else if constexpr (kVerbatim && IsPacked<T>()) {
    out.Put(value);
  } else if constexpr (kVerbatim && PackedVector<T>) {
    out.PutVarint(value.size());
    out.Append({reinterpret_cast<const char*>(value.data()), value.size() * sizeof(value[0])});
  } else if constexpr (Record<T> || Sequence<T> || Optional<T>) {
    if constexpr (Container<T>) out.PutVarint(value.size());
    if constexpr (Optional<T>) out.Put(value.has_value());
    ForEachPart(value, [&](const auto& part) { Write<kAsKey>(out, part); });
  } else {
    RefuseType<T>();
  }
}

// Overwrites `value`, reusing its memory where it can. Views point into the reader's bytes.
template <class T>
void Read(ByteReader& in, T& value) {
  if constexpr (std::same_as<T, bool>) {
    value = in.Get<uint8_t>() != 0;
  } else if constexpr (IsPacked<T>()) {
    std::memcpy(&value, in.Take(sizeof value).data(), sizeof value);
  } else if constexpr (Text<T>) {
    value = in.GetText();
  } else if constexpr (GroupView<T>) {
    const size_t count = in.GetVarint();
    const char* begin = in.position();
    typename T::iterator::reference item{};
    for (size_t i = 0; i < count; ++i) Read(in, item);
    value = T(count, {begin, in.position()});
  } else if constexpr (Optional<T>) {
    if (in.Get<uint8_t>() != 0) {
      Read(in, value.emplace());
    } else {
      value.reset();
    }
  } else if constexpr (PackedVector<T>) {
    const size_t count = in.GetVarint();
    if (count > in.remaining() / sizeof(value[0])) ThrowTruncated();
    const std::string_view bytes = in.Take(count * sizeof(value[0]));
    value.resize(count);
    CopyBytes(reinterpret_cast<char*>(value.data()), bytes.data(), bytes.size());
  } else if constexpr (Container<T>) {
    const size_t count = in.GetVarint();
    value.clear();
    // A false count must not claim much more memory than there are bytes.
    if constexpr (requires { value.reserve(count); })
      value.reserve(std::min(count, in.remaining() * 32 / sizeof(Element<T>)));
    for (size_t i = 0; i < count; ++i) {
      Element<T> item{};
      Read(in, item);
      value.insert(value.end(), std::move(item));
    }
  } else if constexpr (Record<T> || Array<T>) {
    ForEachPart(value, [&](auto& part) { Read(in, part); });
  } else {
    RefuseType<T>();
  }
}

template <class T>
T Read(ByteReader& in) {
  T value{};
  Read(in, value);
  return value;
}

// The values, one after another.
template <class... T>
std::string Serialize(const T&... values) {
  ByteWriter out;
  (Write(out, values), ...);
  return std::string(out.view());
}

template <class T>
T Deserialize(std::string_view bytes) {
  ByteReader in(bytes);
  return Read<T>(in);
}

}  // namespace minispark::internal
