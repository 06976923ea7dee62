#include "executor/sql/formats/arrow_conversion.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/extension_type.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/binary_view_util.h>
#include <arrow/util/key_value_metadata.h>

#include <limits>

#include "common/columnar/sql_error.h"
#include "executor/sql/formats/stored_values.h"
#include "executor/sql/functions/calendar.h"
#include "executor/sql/functions/calendar_interval.h"
#include "executor/sql/functions/variant/variant.h"

namespace minispark::sql {
namespace {

using Arrow = arrow::Type;
using BufferPtr = std::shared_ptr<arrow::Buffer>;

using MonthDayNanos = arrow::MonthDayNanoIntervalType::MonthDayNanos;

// Spark marks the field `metadata` of a variant's struct with this key.
constexpr const char* kVariantMark = "variant";

bool BitAt(const BufferPtr& bits, int64_t index) {
  return (bits->data()[index / 8] >> index % 8 & 1) != 0;
}

template <class From, class To>
void CopyNumbers(const arrow::ArrayData& array, Vector& out) {
  const auto* from = array.GetValues<char>(1, array.offset * sizeof(From));
  To* to = out.mutable_data<To>();
  for (int row = 0; row < out.size(); ++row) {
    to[row] = static_cast<To>(LoadAs<From>(from + row * sizeof(From)));
  }
}

void CopyTimes(const arrow::ArrayData& array, arrow::TimeUnit::type unit, Vector& out) {
  const auto* from = array.GetValues<int64_t>(1);
  for (int row = 0; row < out.size(); ++row) {
    const int64_t time = out.IsNull(row) ? 0 : from[row];
    out.mutable_data<int64_t>()[row] = unit == arrow::TimeUnit::SECOND  ? ScaleUp(time, 1'000'000)
                                       : unit == arrow::TimeUnit::MILLI ? ScaleUp(time, 1000)
                                       : unit == arrow::TimeUnit::NANO  ? FloorDiv(time, 1000)
                                                                        : time;
  }
}

template <class TextAt>
void CopyTexts(Vector& out, TextAt text_at) {
  for (int row = 0; row < out.size(); ++row) {
    out.mutable_data<Text>()[row] = out.IsNull(row) ? Text{} : out.CopyText(text_at(row));
  }
}

template <class Offset>
void CopyTextsAtOffsets(const arrow::ArrayData& array, Vector& out) {
  const auto* offsets = array.GetValues<Offset>(1);
  const auto* bytes = array.GetValues<char>(2, 0);
  CopyTexts(out, [&](int row) {
    return std::string_view(bytes + offsets[row], offsets[row + 1] - offsets[row]);
  });
}

// `start_of(row)` is where the row's elements start, also for the row after the last.
template <class StartOf>
void CopyLists(const arrow::ArrayData& array, Vector& out, StartOf start_of) {
  const int64_t begin = out.size() > 0 ? start_of(0) : 0;
  const int64_t end = out.size() > 0 ? start_of(out.size()) : 0;
  for (int row = 0; row < out.size(); ++row) {
    out.mutable_data<Range>()[row] = {static_cast<uint32_t>(start_of(row) - begin),
                                      static_cast<uint32_t>(start_of(row + 1) - start_of(row))};
  }
  const Vector elements = VectorFromArrow(*array.child_data[0]->Slice(begin, end - begin));
  out.SetChildren(out.type().is(TypeId::kMap) ? std::vector{elements.child(0), elements.child(1)}
                                              : std::vector{elements});
}

Vector DecodeDictionary(const arrow::ArrayData& array) {
  arrow::ArrayData indexes = array;
  indexes.type = static_cast<const arrow::DictionaryType&>(*array.type).index_type();
  const Vector codes = VectorFromArrow(indexes);
  const Vector entries = VectorFromArrow(*array.dictionary);
  if (entries.size() == 0) return Vector::Nulls(entries.type(), codes.size()).Flatten();
  std::vector<uint32_t> rows(codes.size());
  for (int row = 0; row < codes.size(); ++row) {
    const Int128 code = codes.ValueAt(row).integer();
    if (code < 0 || code >= entries.size()) throw Error("An Arrow dictionary lacks an entry.");
    rows[row] = static_cast<uint32_t>(code);
  }
  Vector out = entries.Take(rows);
  for (int row = 0; row < codes.size(); ++row) {
    if (codes.IsNull(row)) out.mutable_nulls()[row] = 1;
  }
  return out;
}

void CopyDecimals(const arrow::ArrayData& array, Vector& out) {
  const int width = array.type->byte_width();
  const auto* from = array.GetValues<char>(1, array.offset * width);
  for (int row = 0; row < out.size(); ++row, from += width) {
    const Int128 number = width == 4   ? LoadAs<int32_t>(from)
                          : width == 8 ? LoadAs<int64_t>(from)
                                       : LoadAs<Int128>(from);
    if (out.type().layout() == Layout::kInt64) {
      out.mutable_data<int64_t>()[row] = static_cast<int64_t>(number);
    } else {
      out.mutable_data<Int128>()[row] = number;
    }
  }
}

void CopyCalendarIntervals(const arrow::ArrayData& array, Vector& out) {
  for (int row = 0; row < out.size(); ++row) {
    const MonthDayNanos& from = array.GetValues<MonthDayNanos>(1)[row];
    out.mutable_data<Int128>()[row] =
        std::bit_cast<Int128>(CalendarInterval(from.months, from.days, from.nanoseconds / 1000));
  }
}

void CopyValues(const arrow::ArrayData& array, Vector& out) {
  const arrow::DataType& type = *array.type;
  if (out.type().is(TypeId::kDecimal) && type.id() != Arrow::UINT64)
    return CopyDecimals(array, out);
  switch (type.id()) {
    case Arrow::BOOL:
      for (int row = 0; row < out.size(); ++row) {
        out.mutable_data<int8_t>()[row] = BitAt(array.buffers[1], array.offset + row);
      }
      return;
    case Arrow::UINT8:
      return CopyNumbers<uint8_t, int16_t>(array, out);
    case Arrow::UINT16:
      return CopyNumbers<uint16_t, int32_t>(array, out);
    case Arrow::UINT32:
      return CopyNumbers<uint32_t, int64_t>(array, out);
    case Arrow::UINT64:
      return CopyNumbers<uint64_t, Int128>(array, out);
    case Arrow::DATE64:
      for (int row = 0; row < out.size(); ++row) {
        out.mutable_data<int32_t>()[row] = FloorDiv(array.GetValues<int64_t>(1)[row], 86'400'000);
      }
      return;
    case Arrow::TIMESTAMP:
      return CopyTimes(array, static_cast<const arrow::TimestampType&>(type).unit(), out);
    case Arrow::DURATION:
      return CopyTimes(array, static_cast<const arrow::DurationType&>(type).unit(), out);
    case Arrow::INTERVAL_MONTH_DAY_NANO:
      return CopyCalendarIntervals(array, out);
    case Arrow::STRING:
    case Arrow::BINARY:
      return CopyTextsAtOffsets<int32_t>(array, out);
    case Arrow::LARGE_STRING:
    case Arrow::LARGE_BINARY:
      return CopyTextsAtOffsets<int64_t>(array, out);
    case Arrow::STRING_VIEW:
    case Arrow::BINARY_VIEW:
      return CopyTexts(out, [&](int row) {
        return arrow::util::FromBinaryView(array.GetValues<arrow::BinaryViewType::c_type>(1)[row],
                                           array.buffers.data() + 2);
      });
    case Arrow::FIXED_SIZE_BINARY:
      return CopyTexts(out, [&, width = type.byte_width()](int row) {
        return std::string_view(array.GetValues<char>(1, (array.offset + row) * width), width);
      });
    case Arrow::LIST:
    case Arrow::MAP:
      return CopyLists(array, out, [&](int row) { return array.GetValues<int32_t>(1)[row]; });
    case Arrow::LARGE_LIST:
      return CopyLists(array, out, [&](int row) { return array.GetValues<int64_t>(1)[row]; });
    case Arrow::FIXED_SIZE_LIST:
      return CopyLists(array, out, [&](int row) {
        return (array.offset + row) *
               static_cast<const arrow::FixedSizeListType&>(type).list_size();
      });
    case Arrow::STRUCT: {
      std::vector<Vector> fields;
      fields.reserve(array.child_data.size());
      for (const auto& child : array.child_data) {
        fields.push_back(VectorFromArrow(*child->Slice(array.offset, array.length)));
      }
      return out.SetChildren(std::move(fields));
    }
    default:
      const size_t width = WidthOf(out.type().layout());
      CopyBytes(out.mutable_data<char>(), array.GetValues<char>(1, array.offset * width),
                width * out.size());
  }
}

BufferPtr Allocate(int64_t bytes) {
  auto buffer = arrow::AllocateBuffer(bytes);
  if (!buffer.ok()) throw Error(buffer.status().message());
  return *std::move(buffer);
}

template <class IsSet>
BufferPtr PackBits(int count, IsSet is_set) {
  BufferPtr bits = Allocate((count + 7) / 8);
  uint8_t* bytes = bits->mutable_data();
  std::memset(bytes, 0, bits->size());
  for (int i = 0; i < count; ++i) bytes[i / 8] |= (is_set(i) ? 1 : 0) << i % 8;
  return bits;
}

// Adds the buffer of offsets, and gives the last.
template <class SizeOf>
int32_t AddOffsets(const Vector& flat, arrow::ArrayData& out, SizeOf size_of) {
  auto* offsets = out.buffers.emplace_back(Allocate((flat.size() + 1) * sizeof(int32_t)))
                      ->mutable_data_as<int32_t>();
  int64_t total = offsets[0] = 0;
  for (int row = 0; row < flat.size(); ++row) {
    total += flat.IsNull(row) ? 0 : size_of(row);
    if (total > std::numeric_limits<int32_t>::max()) ThrowRowTooLarge();
    offsets[row + 1] = static_cast<int32_t>(total);
  }
  return static_cast<int32_t>(total);
}

void AddTexts(const Vector& flat, arrow::ArrayData& out) {
  const Text* texts = flat.data<Text>();
  const int32_t total = AddOffsets(flat, out, [&](int row) { return texts[row].size(); });
  char* next = out.buffers.emplace_back(Allocate(total))->mutable_data_as<char>();
  for (int row = 0; row < flat.size(); ++row) {
    if (flat.IsNull(row)) continue;
    CopyBytes(next, texts[row].data(), texts[row].size());
    next += texts[row].size();
  }
}

void AddLists(const Vector& flat, arrow::ArrayData& out) {
  std::vector<uint32_t> elements;
  AddOffsets(flat, out, [&](int row) {
    const Range range = flat.data<Range>()[row];
    for (uint32_t i = 0; i < range.size; ++i) elements.push_back(range.offset + i);
    return range.size;
  });
  Vector child = flat.child(0).Take(elements);
  if (flat.type().is(TypeId::kMap)) {
    Vector pairs = Vector::Flat(Type::Struct(flat.type().children()), child.size());
    pairs.SetChildren({child, flat.child(1).Take(elements)});
    child = pairs;
  }
  out.child_data.push_back(VectorToArrow(child, out.type->field(0)->type()));
}

void AddNumbers(const Vector& flat, arrow::ArrayData& out) {
  const int64_t width = out.type->byte_width();
  char* to = out.buffers.emplace_back(Allocate(width * flat.size()))->mutable_data_as<char>();
  if (width == WidthOf(flat.type().layout())) {
    return CopyBytes(to, flat.data<char>(), width * flat.size());
  }
  for (int row = 0; row < flat.size(); ++row) {
    const Int128 wide = flat.data<int64_t>()[row];
    std::memcpy(to + row * width, &wide, sizeof wide);
  }
}

void AddCalendarIntervals(const Vector& flat, arrow::ArrayData& out) {
  auto* to = out.buffers.emplace_back(Allocate(sizeof(MonthDayNanos) * flat.size()))
                 ->mutable_data_as<MonthDayNanos>();
  for (int row = 0; row < flat.size(); ++row) {
    const CalendarInterval from(flat.IsNull(row) ? 0 : flat.data<Int128>()[row]);
    to[row] = {from.months, from.days, ScaleUp(from.micros, 1000)};
  }
}

bool IsVariant(const arrow::StructType& type) {
  const auto value = type.GetFieldByName("value");
  const auto metadata = type.GetFieldByName("metadata");
  return type.num_fields() == 2 && value && metadata && metadata->HasMetadata() &&
         metadata->metadata()->Contains(kVariantMark) &&
         TypeFromArrow(*value->type()).is(TypeId::kBinary) &&
         TypeFromArrow(*metadata->type()).is(TypeId::kBinary);
}

Type StructFromArrow(const arrow::DataType& type) {
  Schema fields;
  for (const auto& field : type.fields()) {
    fields.push_back({field->name(), TypeFromArrow(*field->type()), field->nullable()});
  }
  return Type::Struct(std::move(fields));
}

arrow::FieldVector FieldsToArrow(const Schema& schema) {
  arrow::FieldVector fields;
  for (const Field& field : schema) {
    fields.push_back(arrow::field(field.name, TypeToArrow(field.type),
                                  field.nullable || field.type.is(TypeId::kNull)));
  }
  return fields;
}

}  // namespace

Type TypeFromArrow(const arrow::DataType& type) {
  if (arrow::is_string(type.id()) || type.id() == Arrow::STRING_VIEW) return TypeId::kString;
  switch (type.id()) {
    case Arrow::NA:
      return TypeId::kNull;
    case Arrow::BOOL:
      return TypeId::kBoolean;
    case Arrow::INT8:
      return TypeId::kByte;
    case Arrow::INT16:
    case Arrow::UINT8:
      return TypeId::kShort;
    case Arrow::INT32:
    case Arrow::UINT16:
      return TypeId::kInt;
    case Arrow::INT64:
    case Arrow::UINT32:
      return TypeId::kLong;
    case Arrow::UINT64:
      return Type::Decimal(20, 0);
    case Arrow::FLOAT:
      return TypeId::kFloat;
    case Arrow::DOUBLE:
      return TypeId::kDouble;
    case Arrow::BINARY:
    case Arrow::LARGE_BINARY:
    case Arrow::BINARY_VIEW:
    case Arrow::FIXED_SIZE_BINARY:
      return TypeId::kBinary;
    case Arrow::DATE32:
    case Arrow::DATE64:
      return TypeId::kDate;
    case Arrow::TIMESTAMP:
      return static_cast<const arrow::TimestampType&>(type).timezone().empty()
                 ? TypeId::kTimestampNtz
                 : TypeId::kTimestamp;
    case Arrow::DURATION:
      return TypeId::kDayTimeInterval;
    case Arrow::INTERVAL_MONTHS:
      return TypeId::kYearMonthInterval;
    case Arrow::INTERVAL_MONTH_DAY_NANO:
      return TypeId::kCalendarInterval;
    case Arrow::DECIMAL32:
    case Arrow::DECIMAL64:
    case Arrow::DECIMAL128: {
      const auto& decimal = static_cast<const arrow::DecimalType&>(type);
      if (decimal.scale() < 0 || decimal.scale() > decimal.precision()) break;
      return Type::Decimal(decimal.precision(), decimal.scale());
    }
    case Arrow::LIST:
    case Arrow::LARGE_LIST:
    case Arrow::FIXED_SIZE_LIST:
      return Type::Array(TypeFromArrow(*type.field(0)->type()), type.field(0)->nullable());
    case Arrow::MAP: {
      const auto& map = static_cast<const arrow::MapType&>(type);
      return Type::Map(TypeFromArrow(*map.key_type()), TypeFromArrow(*map.item_type()),
                       map.item_field()->nullable());
    }
    case Arrow::STRUCT:
      return IsVariant(static_cast<const arrow::StructType&>(type)) ? TypeId::kVariant
                                                                    : StructFromArrow(type);
    case Arrow::DICTIONARY:
      return TypeFromArrow(*static_cast<const arrow::DictionaryType&>(type).value_type());
    case Arrow::EXTENSION:
      return TypeFromArrow(*static_cast<const arrow::ExtensionType&>(type).storage_type());
    default:
      break;
  }
  ThrowUnsupported("the Arrow type " + type.ToString());
}

Vector VectorFromArrow(const arrow::ArrayData& array) {
  if (array.type->id() == Arrow::DICTIONARY) return DecodeDictionary(array);
  if (array.type->id() == Arrow::EXTENSION) {
    arrow::ArrayData storage = array;
    storage.type = static_cast<const arrow::ExtensionType&>(*array.type).storage_type();
    return VectorFromArrow(storage);
  }
  if (array.length > std::numeric_limits<int>::max()) ThrowRowTooLarge();
  const int size = static_cast<int>(array.length);
  if (array.type->id() == Arrow::NA) return Vector::Nulls(TypeId::kNull, size).Flatten();
  const Type type = TypeFromArrow(*array.type);
  const bool is_variant = type.is(TypeId::kVariant);
  Vector out = Vector::Flat(is_variant ? StructFromArrow(*array.type) : type, size);
  if (array.GetNullCount() > 0) {
    uint8_t* nulls = out.mutable_nulls();
    for (int row = 0; row < size; ++row) nulls[row] = !BitAt(array.buffers[0], array.offset + row);
  }
  CopyValues(array, out);
  return is_variant ? JoinVariants(out) : out;
}

std::shared_ptr<arrow::DataType> TypeToArrow(const Type& type) {
  switch (type.id()) {
    case TypeId::kNull:
      return arrow::null();
    case TypeId::kBoolean:
      return arrow::boolean();
    case TypeId::kByte:
      return arrow::int8();
    case TypeId::kShort:
      return arrow::int16();
    case TypeId::kInt:
      return arrow::int32();
    case TypeId::kLong:
      return arrow::int64();
    case TypeId::kFloat:
      return arrow::float32();
    case TypeId::kDouble:
      return arrow::float64();
    case TypeId::kDecimal:
      return arrow::decimal128(type.precision(), type.scale());
    case TypeId::kString:
      return arrow::utf8();
    case TypeId::kBinary:
      return arrow::binary();
    case TypeId::kDate:
      return arrow::date32();
    case TypeId::kTimestamp:
      return arrow::timestamp(arrow::TimeUnit::MICRO, "UTC");
    case TypeId::kTimestampNtz:
      return arrow::timestamp(arrow::TimeUnit::MICRO);
    case TypeId::kYearMonthInterval:
      return arrow::month_interval();
    case TypeId::kDayTimeInterval:
      return arrow::duration(arrow::TimeUnit::MICRO);
    case TypeId::kCalendarInterval:
      return arrow::month_day_nano_interval();
    case TypeId::kVariant: {
      const arrow::FieldVector parts = FieldsToArrow(VariantPartsType().children());
      return arrow::struct_(
          {parts[0], parts[1]->WithMetadata(arrow::key_value_metadata({kVariantMark}, {"true"}))});
    }
    case TypeId::kArray:
      return arrow::list(FieldsToArrow(type.children())[0]->WithName("element"));
    case TypeId::kMap: {
      const arrow::FieldVector parts = FieldsToArrow(type.children());
      return arrow::map(parts[0]->type(), parts[1]->WithName("value"));
    }
    default:
      return arrow::struct_(FieldsToArrow(type.children()));
  }
}

std::shared_ptr<arrow::Schema> SchemaToArrow(const Schema& schema) {
  return arrow::schema(FieldsToArrow(schema));
}

std::shared_ptr<arrow::ArrayData> VectorToArrow(const Vector& vector,
                                                const std::shared_ptr<arrow::DataType>& type) {
  const Vector flat = vector.type().is(TypeId::kVariant) ? SplitVariants(vector) : vector.Flatten();
  const int size = flat.size();
  const auto out = arrow::ArrayData::Make(type, size, {nullptr}, /*null_count=*/0);
  if (flat.type().is(TypeId::kNull)) {
    out->null_count = size;
    return out;
  }
  if (flat.nulls() != nullptr) {
    out->null_count = size - std::count(flat.nulls(), flat.nulls() + size, 0);
    out->buffers[0] = PackBits(size, [&](int row) { return flat.nulls()[row] == 0; });
  }
  if (flat.type().is(TypeId::kBoolean)) {
    out->buffers.push_back(PackBits(size, [&](int row) { return flat.data<int8_t>()[row] != 0; }));
  } else if (flat.type().is(TypeId::kStruct)) {
    for (int i = 0; i < type->num_fields(); ++i) {
      out->child_data.push_back(VectorToArrow(flat.child(i), type->field(i)->type()));
    }
  } else if (flat.type().layout() == Layout::kText) {
    AddTexts(flat, *out);
  } else if (flat.type().layout() == Layout::kRange) {
    AddLists(flat, *out);
  } else if (flat.type().is(TypeId::kCalendarInterval)) {
    AddCalendarIntervals(flat, *out);
  } else {
    AddNumbers(flat, *out);
  }
  return out;
}

std::shared_ptr<arrow::RecordBatch> BatchToArrow(const Batch& batch,
                                                 const std::shared_ptr<arrow::Schema>& schema) {
  arrow::ArrayDataVector columns;
  for (int i = 0; i < schema->num_fields(); ++i) {
    columns.push_back(VectorToArrow(batch.columns[i], schema->field(i)->type()));
  }
  return arrow::RecordBatch::Make(schema, batch.rows, std::move(columns));
}

}  // namespace minispark::sql
