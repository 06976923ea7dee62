// Turns one row's logic into a kernel. The C++ types of its signature say what the SQL types are.
#pragma once

#include <bit>

#include "executor/sql/functions/call.h"

namespace minispark::sql {

// Besides these, a row function takes and gives bool, int8_t to int64_t, float, double, and
// std::string_view for a string. It may also give a std::string, and a std::optional for NULL.
struct Binary {
  std::string_view bytes;
};
struct Date {
  int32_t days;
};
struct Timestamp {
  int64_t micros;
};
// TIMESTAMP_NTZ. As a parameter it also takes a TIMESTAMP, as seen in the session's zone.
struct LocalTime {
  int64_t micros;
};
struct Months {
  int32_t count;
};
struct Duration {
  int64_t micros;
};

namespace row_types {

template <TypeId kTypeId, class E>
struct Maps {
  static constexpr TypeId kId = kTypeId;
  static constexpr bool kOptional = false;
  using Element = E;
};

// clang-format off
template <class T> struct Of;
template <> struct Of<bool> : Maps<TypeId::kBoolean, int8_t> {};
template <> struct Of<int8_t> : Maps<TypeId::kByte, int8_t> {};
template <> struct Of<int16_t> : Maps<TypeId::kShort, int16_t> {};
template <> struct Of<int32_t> : Maps<TypeId::kInt, int32_t> {};
template <> struct Of<int64_t> : Maps<TypeId::kLong, int64_t> {};
template <> struct Of<Int128> : Maps<TypeId::kDecimal, Int128> {};
template <> struct Of<float> : Maps<TypeId::kFloat, float> {};
template <> struct Of<double> : Maps<TypeId::kDouble, double> {};
template <> struct Of<std::string_view> : Maps<TypeId::kString, Text> {};
template <> struct Of<std::string> : Maps<TypeId::kString, Text> {};
template <> struct Of<Binary> : Maps<TypeId::kBinary, Text> {};
template <> struct Of<Date> : Maps<TypeId::kDate, int32_t> {};
template <> struct Of<Timestamp> : Maps<TypeId::kTimestamp, int64_t> {};
template <> struct Of<LocalTime> : Maps<TypeId::kTimestampNtz, int64_t> {};
template <> struct Of<Months> : Maps<TypeId::kYearMonthInterval, int32_t> {};
template <> struct Of<Duration> : Maps<TypeId::kDayTimeInterval, int64_t> {};
template <class T> struct Of<std::optional<T>> : Of<T> { static constexpr bool kOptional = true; };
// clang-format on

// One loop serves flat and constant arguments: a constant's mask turns every row into 0.
template <class T>
class Reader {
 public:
  explicit Reader(const Vector& arg)
      : data_(arg.data<Element>()), mask_(arg.is_constant() ? 0 : -1) {}

  T operator[](int row) const {
    const Element& element = data_[row & mask_];
    if constexpr (std::is_same_v<Element, Text>) {
      return T{element.view()};
    } else if constexpr (std::is_same_v<T, bool>) {
      return element != 0;
    } else {
      return T{element};
    }
  }

 private:
  using Element = typename Of<T>::Element;

  const Element* data_;
  int mask_;
};

template <class T, class Element>
void Store(const T& value, Vector& result, Element* out, int row) {
  if constexpr (Of<T>::kOptional) {
    if (value) return Store(*value, result, out, row);
    result.mutable_nulls()[row] = 1;
  } else if constexpr (std::is_same_v<T, Binary>) {
    out[row] = result.CopyText(value.bytes);
  } else if constexpr (std::is_same_v<Element, Text>) {
    out[row] = result.CopyText(value);
  } else {
    out[row] = std::bit_cast<Element>(value);
  }
}

template <class Fn, class... Readers>
Vector Loop(const Call& call, const Fn& fn, Readers... readers) {
  Vector result = call.NewResult();
  auto* out = result.mutable_data<typename Of<decltype(fn(readers[0]...))>::Element>();
  const uint8_t* nulls = result.nulls();
  for (int row = 0, rows = call.rows; row < rows; ++row) {
    if (nulls == nullptr || nulls[row] == 0) Store(fn(readers[row]...), result, out, row);
  }
  return result;
}

}  // namespace row_types

// Calls `fn` for each row in which no argument is NULL. Only the layouts of the types matter.
template <class... Params, class Fn>
Vector MapRows(const Call& call, const Fn& fn) {
  return [&]<size_t... kPlaces>(std::index_sequence<kPlaces...>) {
    return row_types::Loop(call, fn, row_types::Reader<Params>(call.args[kPlaces])...);
  }(std::index_sequence_for<Params...>());
}

// One signature of a function.
struct Overload {
  static constexpr size_t kMaxParams = 8;

  Kernel kernel;
  TypeId result;
  bool may_give_null;
  size_t param_count;
  TypeId params[kMaxParams];
};

namespace row_types {

template <class Result, class... Params>
constexpr Overload OverloadFor(Kernel kernel) {
  return {kernel, Of<Result>::kId, Of<Result>::kOptional, sizeof...(Params), {Of<Params>::kId...}};
}

template <auto kFn, class Result, class... Params>
constexpr Overload Adapt(Result (*)(Params...)) {
  return OverloadFor<Result, Params...>([](Call& call) {
    return MapRows<Params...>(call, [](Params... values) { return kFn(values...); });
  });
}

template <auto kFn, class Result, class... Params>
constexpr Overload Adapt(Result (*)(Call&, Params...)) {
  return OverloadFor<Result, Params...>([](Call& call) {
    return MapRows<Params...>(call, [&](Params... values) { return kFn(call, values...); });
  });
}

}  // namespace row_types
}  // namespace minispark::sql
