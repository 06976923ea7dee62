// How the engine sees a user's type: as a number, a text, an optional, a record of fields or a
// container. Serializing, hashing, ordering and the care of views all follow that shape.
#pragma once

#include <algorithm>
#include <array>
#include <boost/pfr/core.hpp>
#include <concepts>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace minispark {

// Specialize this for a default-constructible type that is not a plain struct:
//
//   template <>
//   struct minispark::Fields<Money> {
//     static auto Of(auto& money) { return std::tie(money.currency, money.cents); }
//   };
template <class T>
struct Fields;

template <class T>
class Group;

// What reading a Group<std::string> gives: a view that is valid for as long as the group is, and
// that turns into a std::string where one is wanted.
struct GroupText : std::string_view {
  // NOLINTBEGIN(google-explicit-constructor)
  GroupText(std::string_view text = {}) : std::string_view(text) {}
  operator std::string() const { return {data(), size()}; }
  // NOLINTEND(google-explicit-constructor)
};

namespace internal {

template <class T, template <class...> class Template>
inline constexpr bool kIsInstance = false;
template <template <class...> class Template, class... Args>
inline constexpr bool kIsInstance<Template<Args...>, Template> = true;

template <class T>
inline constexpr bool kIsArray = false;
template <class T, size_t N>
inline constexpr bool kIsArray<std::array<T, N>> = true;

template <class T>
inline constexpr bool kAlwaysFalse = false;

template <class T>
concept HasFields = requires(T& value) { Fields<T>::Of(value); };
// With GNU extensions `__int128` is arithmetic too, but it would not fit in a key's word.
template <class T>
concept Number = ((std::is_arithmetic_v<T> || std::is_enum_v<T>) && sizeof(T) <= 8) ||
                 std::same_as<T, long double>;
template <class T>
concept TextView = std::same_as<T, std::string_view> || std::same_as<T, GroupText>;
template <class T>
concept Text = std::same_as<T, std::string> || TextView<T>;
template <class T>
concept Optional = kIsInstance<T, std::optional>;
template <class T>
concept Array = kIsArray<T>;
// Serialized values that lie elsewhere. It is a view, and is stored as a std::vector is.
template <class T>
concept GroupView = kIsInstance<T, Group>;
template <class T>
concept Tuple = kIsInstance<T, std::pair> || kIsInstance<T, std::tuple>;
template <class T>
concept Struct = HasFields<T> || (std::is_class_v<T> && std::is_aggregate_v<T> && !Array<T>);
template <class T>
concept Record = Tuple<T> || Struct<T>;
template <class T>
concept Container = !Text<T> && !Record<T> && requires(T& items, typename T::value_type item) {
  items.size();
  items.insert(items.end(), item);
};
template <class T>
concept Sequence = Array<T> || Container<T>;

template <class T>
constexpr void RefuseType() {
  static_assert(kAlwaysFalse<T>,
                "minispark cannot serialize this type. Use numbers, std::string, "
                "std::string_view, pairs, tuples, optionals, standard containers and plain structs "
                "of these, or specialize minispark::Fields<T>.");
}

// A tuple of references to a record's fields.
template <class T>
constexpr auto Tie(T& record) {
  using Plain = std::remove_const_t<T>;
  if constexpr (HasFields<Plain>) {
    return Fields<Plain>::Of(record);
  } else if constexpr (Tuple<Plain>) {
    return std::apply([](auto&... fields) { return std::tie(fields...); }, record);
  } else {
    return boost::pfr::structure_tie(record);
  }
}

// A container's element, without the const of a map's key.
template <class T>
struct ElementOf {
  using type = typename T::value_type;
};
template <class T>
  requires requires { typename T::mapped_type; }
struct ElementOf<T> {
  using type = std::pair<typename T::key_type, typename T::mapped_type>;
};
template <class T>
using Element = typename ElementOf<T>::type;

// Calls `visit` on each value directly inside a record, a sequence or an optional.
template <class T, class Visit>
[[gnu::always_inline]] inline void ForEachPart(T& value, Visit&& visit) {
  using Plain = std::remove_const_t<T>;
  if constexpr (Record<Plain>) {
    std::apply([&](auto&... fields) { (visit(fields), ...); }, Tie(value));
  } else if constexpr (Sequence<Plain> || GroupView<Plain>) {
    for (auto&& item : value) visit(item);
  } else if constexpr (Optional<Plain>) {
    if (value) visit(*value);
  }
}

// Whether `Test<U>::value` holds for T or any type within it. The depth ends recursive types.
template <template <class> class Test, class T, int kDepth = 12>
constexpr bool AnyWithin() {
  if constexpr (Test<T>::value) {
    return true;
  } else if constexpr (kDepth == 0) {
    return false;
  } else if constexpr (Record<T>) {
    return []<class... Parts>(std::tuple<Parts...>*) {
      return (AnyWithin<Test, std::remove_cvref_t<Parts>, kDepth - 1>() || ...);
    }(static_cast<decltype(Tie(std::declval<T&>()))*>(nullptr));
  } else if constexpr (Sequence<T> || Optional<T>) {
    return AnyWithin<Test, Element<T>, kDepth - 1>();
  } else {
    return false;
  }
}

template <class T>
using IsView = std::bool_constant<TextView<T> || GroupView<T>>;

template <class T>
using IsStruct = std::bool_constant<Struct<T>>;
template <class T>
using IsContainer = std::bool_constant<Container<T>>;
template <class T>
using IsHeapOwner = std::bool_constant<Container<T> || std::same_as<T, std::string>>;

template <class T>
concept HasViews = AnyWithin<IsView, T>();
template <class T>
concept OwnsHeap = AnyWithin<IsHeapOwner, T>();

// The heap memory that a value owns. Unless `kExact`, it takes constant time, with a few of a large
// container's elements standing for all.
template <bool kExact = true, class T>
size_t HeapBytes(const T& value) {
  constexpr size_t kAllocationOverhead = 16;
  if constexpr (!OwnsHeap<T>) {
    return 0;
  } else if constexpr (std::same_as<T, std::string>) {
    return value.capacity() < sizeof(std::string) / 2 ? 0 : value.capacity() + kAllocationOverhead;
  } else if constexpr (Container<T>) {
    if (value.empty()) return 0;
    size_t inner = 0;
    if constexpr (OwnsHeap<Element<T>>) {
      const size_t count = kExact ? value.size() : std::min<size_t>(value.size(), 8);
      // Odd, so that it does not fall into step with fields that alternate.
      const size_t stride = std::random_access_iterator<typename T::const_iterator>
                                ? (value.size() / count - 1) | 1
                                : 1;
      auto item = value.begin();
      for (size_t i = 0; i < count; std::advance(item, ++i < count ? stride : 0))
        inner += HeapBytes<kExact>(*item);
      inner = inner * value.size() / count;
    }
    if constexpr (requires { value.capacity(); }) {
      return inner + value.capacity() * sizeof(Element<T>) + kAllocationOverhead;
    } else {
      return inner + value.size() * (sizeof(Element<T>) + 2 * kAllocationOverhead);
    }
  } else {
    size_t bytes = 0;
    ForEachPart(value, [&](const auto& part) { bytes += HeapBytes<kExact>(part); });
    return bytes;
  }
}

}  // namespace internal
}  // namespace minispark
