#include "driver/connect/types.h"

#include "driver/connect/trees.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/schema_text.h"
#include "executor/blocks/cached_block.h"
#include "executor/sql/display.h"
#include "spark/connect/expressions.pb.h"

namespace minispark::connect {
namespace {

using Literal = pb::Expression::Literal;
using sql::Int128;

// The types without parameters, by the numbers of their fields.
constexpr std::pair<TypeId, pb::DataType::KindCase> kPlainTypes[] = {
    {TypeId::kNull, pb::DataType::kNull},
    {TypeId::kBoolean, pb::DataType::kBoolean},
    {TypeId::kByte, pb::DataType::kByte},
    {TypeId::kShort, pb::DataType::kShort},
    {TypeId::kInt, pb::DataType::kInteger},
    {TypeId::kLong, pb::DataType::kLong},
    {TypeId::kFloat, pb::DataType::kFloat},
    {TypeId::kDouble, pb::DataType::kDouble},
    {TypeId::kBinary, pb::DataType::kBinary},
    {TypeId::kDate, pb::DataType::kDate},
    {TypeId::kTimestamp, pb::DataType::kTimestamp},
    {TypeId::kTimestampNtz, pb::DataType::kTimestampNtz},
    {TypeId::kCalendarInterval, pb::DataType::kCalendarInterval},
    {TypeId::kVariant, pb::DataType::kVariant},
};

template <class Interval>
Type IntervalOf(TypeId id, const Interval& units) {
  const int most = Type(id).last_unit();
  const int first = units.start_field();
  const int last = units.has_end_field()     ? units.end_field()
                   : units.has_start_field() ? first
                                             : most;
  if (first < 0 || first > last || last > most) FailInvalid("An interval has wrong units.");
  return Type::Interval(id, first, last);
}

template <class Interval>
void FillUnits(const Type& type, Interval& out) {
  out.set_start_field(type.first_unit());
  out.set_end_field(type.last_unit());
}

ast::ExprPtr Integer(const Type& type, Int128 number) {
  return ast::Literal(type, Value::Integer(number));
}

// It has the digits that its value needs, and no fewer than the client declares.
ast::ExprPtr DecimalOf(const Literal::Decimal& decimal) {
  const std::string& text = decimal.value();
  if (text.find_first_not_of("0123456789+-.eE") == std::string::npos) {
    ast::ExprPtr literal = sql::ParseExpression(text + "BD");
    if (literal->kind == ast::Expr::Kind::kLiteral) {
      const int precision = std::clamp(decimal.precision(), literal->type.precision(), Type::kMaxPrecision);
      return ast::Literal(Type::Decimal(precision, literal->type.scale()), literal->value);
    }
  }
  throw SqlError("INVALID_TYPED_LITERAL", "'" + text + "' is no \"DECIMAL\".");
}

ast::ExprPtr NestedOf(const Literal& literal) {
  ast::Exprs parts;
  const char* function = literal.has_array() ? "array" : literal.has_map() ? "map" : "struct";
  for (const Literal& each : literal.array().elements()) parts.push_back(LiteralOf(each));
  for (const Literal& each : literal.struct_().elements()) parts.push_back(LiteralOf(each));
  const Literal::Map& map = literal.map();
  if (map.keys_size() != map.values_size()) FailInvalid("A map has a key without a value.");
  for (int i = 0; i < map.keys_size(); ++i)
    parts.insert(parts.end(), {LiteralOf(map.keys(i)), LiteralOf(map.values(i))});
  ast::ExprPtr call = ast::Call(function, std::move(parts));
  if (literal.has_data_type()) return Cast(call, TypeOf(literal.data_type()));
  return literal.struct_().has_struct_type() ? Cast(call, TypeOf(literal.struct_().struct_type()))
                                             : call;
}

void FillNested(const Type& type, const std::vector<Value>& items, Literal& out) {
  const sql::Schema& parts = type.children();
  if (type.is(TypeId::kArray)) {
    Fill(parts[0].type, *out.mutable_array()->mutable_element_type());
    for (const Value& item : items) Fill(parts[0].type, item, *out.mutable_array()->add_elements());
  } else if (type.is(TypeId::kMap)) {
    Literal::Map& map = *out.mutable_map();
    Fill(parts[0].type, *map.mutable_key_type());
    Fill(parts[1].type, *map.mutable_value_type());
    for (size_t i = 0; i < items.size(); ++i)
      Fill(parts[i % 2].type, items[i], i % 2 == 0 ? *map.add_keys() : *map.add_values());
  } else {
    Fill(type, *out.mutable_struct_()->mutable_struct_type());
    for (size_t i = 0; i < items.size(); ++i)
      Fill(parts[i].type, items[i], *out.mutable_struct_()->add_elements());
  }
}

}  // namespace

Type TypeOf(const pb::DataType& type) {
  for (const auto& [id, kind] : kPlainTypes) {
    if (kind == type.kind_case()) return id;
  }
  switch (type.kind_case()) {
    case pb::DataType::kString:
      if (const std::string& name = type.string().collation();
          !name.empty() && name != "UTF8_BINARY")
        sql::ThrowUnsupported("the collation " + name);
      return TypeId::kString;
    case pb::DataType::kChar:
    case pb::DataType::kVarChar:
      return TypeId::kString;
    case pb::DataType::kDecimal: {
      const pb::DataType::Decimal& decimal = type.decimal();
      return sql::ParseType("decimal(" +
                            std::to_string(decimal.has_precision() ? decimal.precision() : 10) +
                            "," + std::to_string(decimal.scale()) + ")");
    }
    case pb::DataType::kYearMonthInterval:
      return IntervalOf(TypeId::kYearMonthInterval, type.year_month_interval());
    case pb::DataType::kDayTimeInterval:
      return IntervalOf(TypeId::kDayTimeInterval, type.day_time_interval());
    case pb::DataType::kArray:
      return Type::Array(TypeOf(type.array().element_type()), type.array().contains_null());
    case pb::DataType::kMap:
      return Type::Map(TypeOf(type.map().key_type()), TypeOf(type.map().value_type()),
                       type.map().value_contains_null());
    case pb::DataType::kStruct: {
      sql::Schema fields;
      for (const auto& field : type.struct_().fields())
        fields.push_back(
            {field.name(), TypeOf(field.data_type()), field.nullable(), field.metadata()});
      return Type::Struct(std::move(fields));
    }
    case pb::DataType::kUnparsed:
      return sql::ParseSchemaText(type.unparsed().data_type_string());
    default:
      FailUnsupported(type);
  }
}

void Fill(const Type& type, pb::DataType& out) {
  for (const auto& [id, kind] : kPlainTypes) {
    if (!type.is(id)) continue;
    out.GetReflection()->MutableMessage(&out, out.GetDescriptor()->FindFieldByNumber(kind));
    return;
  }
  const sql::Schema& parts = type.children();
  switch (type.id()) {
    case TypeId::kString:
      return out.mutable_string()->set_collation("UTF8_BINARY");
    case TypeId::kDecimal:
      out.mutable_decimal()->set_precision(type.precision());
      return out.mutable_decimal()->set_scale(type.scale());
    case TypeId::kYearMonthInterval:
      return FillUnits(type, *out.mutable_year_month_interval());
    case TypeId::kDayTimeInterval:
      return FillUnits(type, *out.mutable_day_time_interval());
    case TypeId::kArray:
      out.mutable_array()->set_contains_null(parts[0].nullable);
      return Fill(parts[0].type, *out.mutable_array()->mutable_element_type());
    case TypeId::kMap:
      out.mutable_map()->set_value_contains_null(parts[1].nullable);
      Fill(parts[0].type, *out.mutable_map()->mutable_key_type());
      return Fill(parts[1].type, *out.mutable_map()->mutable_value_type());
    default:
      pb::DataType::Struct& fields = *out.mutable_struct_();
      for (const sql::Field& part : parts) {
        pb::DataType::StructField& field = *fields.add_fields();
        field.set_name(part.name);
        field.set_nullable(part.nullable);
        if (!part.metadata.empty()) field.set_metadata(part.metadata);
        Fill(part.type, *field.mutable_data_type());
      }
  }
}

sql::Schema SchemaOfText(const std::string& text) {
  const Type type = sql::ParseSchemaText(text);
  return type.is(TypeId::kStruct) ? type.children() : sql::Schema{{"value", type}};
}

ast::ExprPtr LiteralOf(const Literal& literal) {
  switch (literal.literal_type_case()) {
    case Literal::kNull:
      return ast::Literal(TypeOf(literal.null()), {});
    case Literal::kBinary:
      return ast::Literal(TypeId::kBinary, Value::Bytes(literal.binary()));
    case Literal::kString:
      return ast::Literal(TypeId::kString, Value::Bytes(literal.string()));
    case Literal::kBoolean:
      return Integer(TypeId::kBoolean, literal.boolean());
    case Literal::kByte:
      return Integer(TypeId::kByte, static_cast<int8_t>(literal.byte()));
    case Literal::kShort:
      return Integer(TypeId::kShort, static_cast<int16_t>(literal.short_()));
    case Literal::kInteger:
      return Integer(TypeId::kInt, literal.integer());
    case Literal::kLong:
      return Integer(TypeId::kLong, literal.long_());
    case Literal::kFloat:
      return ast::Literal(TypeId::kFloat, Value::Real(literal.float_()));
    case Literal::kDouble:
      return ast::Literal(TypeId::kDouble, Value::Real(literal.double_()));
    case Literal::kDecimal:
      return DecimalOf(literal.decimal());
    case Literal::kDate:
      return Integer(TypeId::kDate, literal.date());
    case Literal::kTimestamp:
      return Integer(TypeId::kTimestamp, literal.timestamp());
    case Literal::kTimestampNtz:
      return Integer(TypeId::kTimestampNtz, literal.timestamp_ntz());
    case Literal::kYearMonthInterval:
      return Integer(TypeId::kYearMonthInterval, literal.year_month_interval());
    case Literal::kDayTimeInterval:
      return Integer(TypeId::kDayTimeInterval, literal.day_time_interval());
    case Literal::kArray:
    case Literal::kMap:
    case Literal::kStruct:
      return NestedOf(literal);
    default:
      FailUnsupported(literal);
  }
}

void Fill(const Type& type, const Value& value, Literal& out) {
  if (value.is_null()) return Fill(type, *out.mutable_null());
  if (type.is_nested()) return FillNested(type, value.items(), out);
  const auto number = static_cast<int64_t>(value.integer());
  switch (type.id()) {
    case TypeId::kBoolean:
      return out.set_boolean(number != 0);
    case TypeId::kByte:
      return out.set_byte(number);
    case TypeId::kShort:
      return out.set_short_(number);
    case TypeId::kInt:
      return out.set_integer(number);
    case TypeId::kLong:
      return out.set_long_(number);
    case TypeId::kFloat:
      return out.set_float_(value.real());
    case TypeId::kDouble:
      return out.set_double_(value.real());
    case TypeId::kDecimal:
      return out.mutable_decimal()->set_value(sql::Display(value, type));
    case TypeId::kString:
      return out.set_string(value.bytes());
    case TypeId::kBinary:
      return out.set_binary(value.bytes());
    case TypeId::kDate:
      return out.set_date(number);
    case TypeId::kTimestamp:
      return out.set_timestamp(number);
    case TypeId::kTimestampNtz:
      return out.set_timestamp_ntz(number);
    case TypeId::kDayTimeInterval:
      return out.set_day_time_interval(number);
    default:
      sql::ThrowUnsupported("an observed metric of the type " + type.ToString());
  }
}

StorageLevel LevelOf(const pb::StorageLevel& level) {
  const bool in_memory = level.use_memory() || level.use_off_heap();
  if (!level.use_disk()) return in_memory ? StorageLevel::kMemoryOnly : StorageLevel::kNone;
  return in_memory ? StorageLevel::kMemoryAndDisk : StorageLevel::kDiskOnly;
}

}  // namespace minispark::connect
