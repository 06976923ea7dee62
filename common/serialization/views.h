// The std::string_views inside a value, and the type that owns its text instead.
#pragma once

#include <cstdint>
#include <functional>
#include <iterator>
#include <vector>

#include "common/serialization/shape.h"

namespace minispark {
namespace internal {

// Calls `visit(std::string_view&)` on each view. It may repoint a view at an equal text, which
// leaves sets and maps in order.
template <class T, class Visit>
[[gnu::always_inline]] inline void ForEachView(const T& value, Visit&& visit) {
  if constexpr (TextView<T>) {
    visit(static_cast<std::string_view&>(const_cast<T&>(value)));
  } else if constexpr (GroupView<T>) {
    visit(const_cast<std::string_view&>(value.bytes()));
  } else if constexpr (HasViews<T>) {
    ForEachPart(value, [&](const auto& part) { ForEachView(part, visit); });
  }
}

template <class T>
concept CharBuffer =
    Sequence<T> && std::same_as<Element<T>, char> && std::contiguous_iterator<typename T::iterator>;
template <class T>
using IsTextOrBuffer = std::bool_constant<Text<T> || CharBuffer<T> || GroupView<T>>;

// Calls `visit(std::string_view)` on all the text that is valid for as long as `value` is.
template <class T, class Visit>
[[gnu::always_inline]] inline void ForEachText(const T& value, Visit&& visit) {
  if constexpr (GroupView<T>) {
    visit(value.bytes());
  } else if constexpr (IsTextOrBuffer<T>::value) {
    visit(std::string_view(value.data(), value.size()));
  } else if constexpr (AnyWithin<IsTextOrBuffer, T>()) {
    ForEachPart(value, [&](const auto& part) { ForEachText(part, visit); });
  }
}

inline bool Encloses(std::string_view outer, std::string_view inner) {
  const uintptr_t offset =
      reinterpret_cast<uintptr_t>(inner.data()) - reinterpret_cast<uintptr_t>(outer.data());
  return offset <= outer.size() && inner.size() <= outer.size() - offset;
}

template <class T>
struct OwnedOf {
  static_assert(!HasViews<T>,
                "This type keeps a std::string_view, whose text does not outlive the task. Give "
                "the struct a std::string instead, or map it to a pair or tuple first.");
  using type = T;
};

}  // namespace internal

// T with std::string wherever it has std::string_view, and std::vector for Group.
template <class T>
using Owned = typename internal::OwnedOf<T>::type;

namespace internal {

template <TextView T>
struct OwnedOf<T> {
  using type = std::string;
};
template <class T>
struct OwnedOf<Group<T>> {
  using type = std::vector<Owned<T>>;
};
template <HasViews T, size_t N>
struct OwnedOf<std::array<T, N>> {
  using type = std::array<Owned<T>, N>;
};
template <template <class...> class Template, class... Parts>
  requires HasViews<Template<Parts...>> &&
           (Tuple<Template<Parts...>> || Optional<Template<Parts...>>)
struct OwnedOf<Template<Parts...>> {
  using type = Template<Owned<Parts>...>;
};
template <template <class...> class Template, class First, class... Rest>
  requires HasViews<Template<First, Rest...>> && Container<Template<First, Rest...>>
struct OwnedOf<Template<First, Rest...>> {
  static auto* Rebind() {
    using Original = Template<First, Rest...>;
    constexpr bool kOwnOrder =
        requires { requires !std::same_as<typename Original::key_compare, std::less<First>>; };
    if constexpr (requires { typename Original::mapped_type; }) {
      using Value = Owned<typename Original::mapped_type>;
      if constexpr (kOwnOrder) {
        return static_cast<Template<Owned<First>, Value, typename Original::key_compare>*>(nullptr);
      } else {
        return static_cast<Template<Owned<First>, Value>*>(nullptr);
      }
    } else if constexpr (kOwnOrder) {
      return static_cast<Template<Owned<First>, typename Original::key_compare>*>(nullptr);
    } else {
      return static_cast<Template<Owned<First>>*>(nullptr);
    }
  }
  using type = std::remove_pointer_t<decltype(Rebind())>;
};

}  // namespace internal
}  // namespace minispark
