#include "executor/sql/formats/column_range.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace minispark::sql {
namespace {

// An element in a form that has an order.
template <class T>
auto KeyOf(const T& element) {
  if constexpr (std::is_same_v<T, Text>) {
    return element.view();
  } else {
    return element;
  }
}

template <class Key>
void Widen(Key least, Key most, ColumnRange& range) {
  const bool is_first = range.least.is_null();
  if constexpr (std::is_same_v<Key, std::string_view>) {
    if (is_first || least < range.least.bytes()) range.least = Value::Bytes(std::string(least));
    if (is_first || most > range.most.bytes()) range.most = Value::Bytes(std::string(most));
  } else if constexpr (std::is_floating_point_v<Key>) {
    if (is_first || least < range.least.real()) range.least = Value::Real(least);
    if (is_first || most > range.most.real()) range.most = Value::Real(most);
  } else {
    if (is_first || least < range.least.integer()) range.least = Value::Integer(least);
    if (is_first || most > range.most.integer()) range.most = Value::Integer(most);
  }
}

template <class T>
void AddFlat(const Vector& values, ColumnRange& range) {
  using Key = decltype(KeyOf(T{}));
  const T* data = values.data<T>();
  const uint8_t* nulls = values.nulls();
  std::optional<std::pair<Key, Key>> span;
  for (int row = 0; row < values.size(); ++row) {
    if (nulls != nullptr && nulls[row] != 0) {
      ++range.nulls;
      continue;
    }
    const Key key = KeyOf(data[row]);
    if constexpr (std::is_floating_point_v<T>) {
      range.has_nan |= std::isnan(key);
      if (std::isnan(key)) continue;
    }
    if (!span) span.emplace(key, key);
    span->first = std::min(span->first, key);
    span->second = std::max(span->second, key);
  }
  if (span) Widen(span->first, span->second, range);
}

}  // namespace

void ColumnRange::Add(const Vector& values) {
  if (values.type().is_nested()) return;
  VisitLayout(values.type().layout(), [&]<class T>(T) {
    if constexpr (!std::is_same_v<T, Range>) AddFlat<T>(values.Flatten(), *this);
  });
}

}  // namespace minispark::sql
