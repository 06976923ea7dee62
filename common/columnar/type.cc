#include "common/columnar/type.h"

#include <algorithm>
#include <array>

namespace minispark::sql {
namespace {

struct TypeFacts {
  const char* name;
  Layout layout;
};

constexpr std::array<TypeFacts, 21> kFacts = {
    {{"void", Layout::kInt8},       {"boolean", Layout::kInt8},
     {"tinyint", Layout::kInt8},    {"smallint", Layout::kInt16},
     {"int", Layout::kInt32},       {"bigint", Layout::kInt64},
     {"float", Layout::kFloat},     {"double", Layout::kDouble},
     {"decimal", Layout::kInt64},   {"string", Layout::kText},
     {"binary", Layout::kText},     {"date", Layout::kInt32},
     {"timestamp", Layout::kInt64}, {"timestamp_ntz", Layout::kInt64},
     {"interval", Layout::kInt32},  {"interval", Layout::kInt64},
     {"interval", Layout::kInt128}, {"variant", Layout::kText},
     {"array", Layout::kRange},     {"map", Layout::kRange},
     {"struct", Layout::kStruct}}};

const TypeFacts& FactsOf(TypeId id) { return kFacts.at(static_cast<size_t>(id)); }

std::string UnitsOf(const Type& interval) {
  constexpr std::array kUnits = {"year", "month", "day", "hour", "minute", "second"};
  const int base = interval.is(TypeId::kDayTimeInterval) ? 2 : 0;
  std::string first = kUnits.at(base + interval.first_unit());
  if (interval.first_unit() == interval.last_unit()) return first;
  return first + " to " + kUnits.at(base + interval.last_unit());
}

}  // namespace

size_t WidthOf(Layout layout) {
  constexpr std::array<size_t, 10> kWidths = {1, 2, 4, 8, 16, 4, 8, 16, 8, 0};
  return kWidths[static_cast<size_t>(layout)];
}

Type::Type(TypeId id) : id_(id), layout_(FactsOf(id).layout) {
  if (id == TypeId::kDecimal) first_ = 10;
  if (id == TypeId::kYearMonthInterval) second_ = 1;
  if (id == TypeId::kDayTimeInterval) second_ = 3;
}

Type Type::Decimal(int precision, int scale) {
  Type type = Interval(TypeId::kDecimal, precision, scale);
  if (precision > kMaxShortPrecision) type.layout_ = Layout::kInt128;
  return type;
}

Type Type::Interval(TypeId id, int first_unit, int last_unit) {
  Type type(id);
  type.first_ = first_unit;
  type.second_ = last_unit;
  return type;
}

Type Type::Array(Type element, bool contains_null) {
  return Nested(TypeId::kArray, {{"element", std::move(element), contains_null}});
}

Type Type::Map(Type key, Type value, bool value_contains_null) {
  return Nested(TypeId::kMap,
                {{"key", std::move(key), false}, {"value", std::move(value), value_contains_null}});
}

Type Type::Struct(Schema fields) { return Nested(TypeId::kStruct, std::move(fields)); }

Type Type::Nested(TypeId id, Schema children) {
  Type type(id);
  type.children_ = std::make_shared<const Schema>(std::move(children));
  return type;
}

const Schema& Type::children() const {
  static const Schema kNone;
  return children_ == nullptr ? kNone : *children_;
}

std::string Type::ToString() const {
  std::string text = FactsOf(id_).name;
  if (id_ == TypeId::kDecimal)
    return text + "(" + std::to_string(first_) + "," + std::to_string(second_) + ")";
  if (id_ == TypeId::kYearMonthInterval || id_ == TypeId::kDayTimeInterval)
    return text + " " + UnitsOf(*this);
  if (!is_nested()) return text;
  text += "<";
  for (const Field& child : children()) {
    if (&child != &children().front()) text += ",";
    if (id_ == TypeId::kStruct) text += child.name + ":";
    text += child.type.ToString();
  }
  return text + ">";
}

bool Type::operator==(const Type& other) const {
  return id_ == other.id_ && first_ == other.first_ && second_ == other.second_ &&
         std::ranges::equal(children(), other.children(), [](const Field& a, const Field& b) {
           return a.name == b.name && a.type == b.type;
         });
}

void WriteType(ByteWriter& out, const Type& type) {
  out.Put(type.id());
  if (!type.is_nested())
    return out.Put(std::array<uint8_t, 2>{static_cast<uint8_t>(type.precision()),
                                          static_cast<uint8_t>(type.scale())});
  out.PutVarint(type.children().size());
  for (const Field& child : type.children()) {
    out.PutText(child.name);
    WriteType(out, child.type);
    out.Put(child.nullable);
    out.PutText(child.metadata);
  }
}

void Read(ByteReader& in, Type& type) {
  const auto id = in.Get<TypeId>();
  if (id < TypeId::kArray) {
    const auto [first, second] = in.Get<std::array<uint8_t, 2>>();
    type =
        id == TypeId::kDecimal ? Type::Decimal(first, second) : Type::Interval(id, first, second);
    return;
  }
  Schema children(in.GetVarint());
  for (Field& child : children) {
    child.name = in.GetText();
    Read(in, child.type);
    child.nullable = in.Get<uint8_t>() != 0;
    child.metadata = in.GetText();
  }
  if (id == TypeId::kArray) {
    type = Type::Array(children.at(0).type, children.at(0).nullable);
  } else if (id == TypeId::kMap) {
    type = Type::Map(children.at(0).type, children.at(1).type, children.at(1).nullable);
  } else {
    type = Type::Struct(std::move(children));
  }
}

}  // namespace minispark::sql
