#include "executor/sql/functions/variant/variant.h"

#include <bit>
#include <cmath>

#include "absl/strings/escaping.h"
#include "common/columnar/builder.h"
#include "common/columnar/sql_error.h"
#include "common/serialization/load.h"
#include "executor/sql/formats/json/document.h"
#include "executor/sql/functions/scanner.h"
#include "executor/sql/functions/utf8.h"

namespace minispark::sql {
namespace {

using View = std::string_view;
using Primitive = VariantPrimitive;

[[noreturn]] void ThrowMalformed() {
  throw SqlError("MALFORMED_VARIANT", "The bytes of a variant are damaged.");
}

View Part(View bytes, size_t at, size_t size) {
  if (at > bytes.size() || size > bytes.size() - at) ThrowMalformed();
  return {bytes.data() + at, size};
}

View Rest(View bytes, size_t at) { return Part(bytes, at, bytes.size() - at); }

// Of up to four bytes, the lowest first.
uint32_t UnsignedAt(View bytes, size_t at, size_t size) {
  uint32_t number = 0;
  const View part = Part(bytes, at, size);
  for (size_t i = 0; i < size; ++i) number |= uint32_t{static_cast<uint8_t>(part[i])} << 8 * i;
  return number;
}

template <class T>
T NumberAt(View bytes, size_t at) {
  return LoadAs<T>(Part(bytes, at, sizeof(T)).data());
}

VariantBasic BasicOf(View value) { return static_cast<VariantBasic>(UnsignedAt(value, 0, 1) & 3); }
uint32_t DetailOf(View value) { return UnsignedAt(value, 0, 1) >> 2; }

void PrintOffset(int seconds, std::string& out) {
  out += seconds < 0 ? '-' : '+';
  PrintPadded(std::abs(seconds) / 3600, 2, out);
  PrintPadded(std::abs(seconds) / 60 % 60, 2, out += ':');
}

// What JSON has no type for.
void PrintAsString(const Variant& variant, const TimeZone& zone, std::string& out) {
  out += '"';
  if (variant.type() == TypeId::kBinary) {
    out += absl::Base64Escape({variant.bytes().data(), variant.bytes().size()});
  } else if (variant.type() == TypeId::kDate) {
    PrintDate(static_cast<int32_t>(variant.integer()), out);
  } else if (variant.type() == TypeId::kTimestampNtz) {
    PrintTimestamp(variant.integer(), out);
  } else if (variant.type() == TypeId::kTimestamp) {
    PrintTimestamp(zone.ToLocal(variant.integer()), out);
    PrintOffset(zone.OffsetSecondsAt(variant.integer()), out);
  } else {
    PrintDouble(variant.real(), out);
  }
  out += '"';
}

void PrintItems(const Variant& variant, const TimeZone& zone, std::string& out) {
  const bool is_object = variant.type() == TypeId::kStruct;
  out += is_object ? '{' : '[';
  for (uint32_t i = 0, size = variant.size(); i < size; ++i) {
    if (i > 0) out += ',';
    if (is_object) {
      PrintJsonString(variant.key(i), out);
      out += ':';
    }
    VariantToJson(variant.item(i), zone, out);
  }
  out += is_object ? '}' : ']';
}

}  // namespace

// After the first byte: the count, an object's key numbers, the offsets, and the items.
struct Variant::Container {
  explicit Container(View value) {
    const uint32_t detail = DetailOf(value);
    const bool is_object = BasicOf(value) == VariantBasic::kObject;
    const size_t count_bytes = (detail >> (is_object ? 4 : 2) & 1) != 0 ? 4 : 1;
    count = UnsignedAt(value, 1, count_bytes);
    id_bytes = is_object ? (detail >> 2 & 3) + 1 : 0;
    offset_bytes = (detail & 3) + 1;
    ids = Part(value, 1 + count_bytes, count * id_bytes);
    offsets = Part(value, ids.end() - value.begin(), (size_t{count} + 1) * offset_bytes);
    items = Part(value, offsets.end() - value.begin(), offset(count));
  }

  uint32_t id(uint32_t index) const { return UnsignedAt(ids, index * id_bytes, id_bytes); }
  uint32_t offset(uint32_t index) const {
    return UnsignedAt(offsets, index * offset_bytes, offset_bytes);
  }

  uint32_t count;
  size_t id_bytes;
  size_t offset_bytes;
  View ids;
  View offsets;
  View items;
};

Variant::Variant(View bytes)
    : metadata_(Part(bytes, sizeof(uint32_t), NumberAt<uint32_t>(bytes, 0))),
      value_(metadata_.end(), bytes.end()) {
  constexpr uint32_t kVersion = 1;
  if ((UnsignedAt(metadata_, 0, 1) & 15) != kVersion) ThrowMalformed();
}

Primitive Variant::primitive() const { return static_cast<Primitive>(DetailOf(value_)); }

TypeId Variant::type() const {
  using enum TypeId;
  constexpr TypeId kOfBasic[] = {kNull, kString, kStruct, kArray};
  constexpr TypeId kOfPrimitive[] = {kNull,      kBoolean,      kBoolean, kLong,    kLong,    kLong,
                                     kLong,      kDouble,       kDecimal, kDecimal, kDecimal, kDate,
                                     kTimestamp, kTimestampNtz, kFloat,   kBinary,  kString};
  const VariantBasic basic = BasicOf(value_);
  if (basic != VariantBasic::kPrimitive) return kOfBasic[static_cast<int>(basic)];
  if (DetailOf(value_) < std::size(kOfPrimitive)) return kOfPrimitive[DetailOf(value_)];
  throw SqlError("UNKNOWN_PRIMITIVE_TYPE_IN_VARIANT", "A variant has a value of the type number " +
                                                          std::to_string(DetailOf(value_)) +
                                                          ", which minispark does not support.");
}

int64_t Variant::integer() const {
  switch (primitive()) {
    case Primitive::kTrue:
    case Primitive::kFalse:
      return primitive() == Primitive::kTrue;
    case Primitive::kInt8:
      return NumberAt<int8_t>(value_, 1);
    case Primitive::kInt16:
      return NumberAt<int16_t>(value_, 1);
    case Primitive::kInt32:
    case Primitive::kDate:
      return NumberAt<int32_t>(value_, 1);
    default:
      return NumberAt<int64_t>(value_, 1);
  }
}

double Variant::real() const {
  return primitive() == Primitive::kFloat ? NumberAt<float>(value_, 1)
                                          : NumberAt<double>(value_, 1);
}

Decimal Variant::decimal() const {
  Decimal number{primitive() == Primitive::kDecimal4   ? NumberAt<int32_t>(value_, 2)
                 : primitive() == Primitive::kDecimal8 ? NumberAt<int64_t>(value_, 2)
                                                       : NumberAt<Int128>(value_, 2),
                 NumberAt<uint8_t>(value_, 1)};
  if (number.scale > Type::kMaxPrecision || !FitsPrecision(number.digits, Type::kMaxPrecision)) {
    ThrowMalformed();
  }
  for (; number.scale > 0 && number.digits % 10 == 0; --number.scale) number.digits /= 10;
  return number;
}

View Variant::bytes() const {
  if (BasicOf(value_) == VariantBasic::kShortString) return Part(value_, 1, DetailOf(value_));
  return Part(value_, 1 + sizeof(uint32_t), NumberAt<uint32_t>(value_, 1));
}

uint32_t Variant::size() const { return Container(value_).count; }

Variant Variant::item(uint32_t index) const {
  if (depth_ == kMaxDepth) ThrowUnsupported("variants nested more than 500 deep");
  const Container container(value_);
  Variant inner = *this;
  inner.value_ = Rest(container.items, container.offset(index));
  ++inner.depth_;
  return inner;
}

// After the first byte, the metadata has the count of keys, their offsets, and their bytes.
View Variant::KeyNumbered(uint32_t id) const {
  const size_t width = (UnsignedAt(metadata_, 0, 1) >> 6) + 1;
  const auto number = [&](size_t place) { return UnsignedAt(metadata_, 1 + place * width, width); };
  const size_t count = number(0);
  if (id >= count) ThrowMalformed();
  const size_t begin = number(id + size_t{1});
  return Part(metadata_, 1 + (count + 2) * width + begin, number(id + size_t{2}) - begin);
}

View Variant::key(uint32_t index) const { return KeyNumbered(Container(value_).id(index)); }

// Writers disagree on the order of keys beyond U+FFFF, so it does not rely on that.
std::optional<Variant> Variant::Find(View key) const {
  const Container container(value_);
  for (uint32_t i = 0; i < container.count; ++i) {
    if (KeyNumbered(container.id(i)) == key) return item(i);
  }
  return std::nullopt;
}

void VariantToJson(const Variant& variant, const TimeZone& zone, std::string& out) {
  const TypeId type = variant.type();
  switch (type) {
    case TypeId::kNull:
      return void(out += "null");
    case TypeId::kBoolean:
      return void(out += variant.integer() != 0 ? "true" : "false");
    case TypeId::kLong:
      return PrintInteger(variant.integer(), out);
    case TypeId::kDecimal: {
      const Decimal number = variant.decimal();
      return PrintDecimal(number.digits, number.scale, out);
    }
    case TypeId::kFloat:
    case TypeId::kDouble:
      if (!std::isfinite(variant.real())) return PrintAsString(variant, zone, out);
      return type == TypeId::kFloat ? PrintFloat(static_cast<float>(variant.real()), out)
                                    : PrintDouble(variant.real(), out);
    case TypeId::kString:
      return PrintJsonString(variant.bytes(), out);
    case TypeId::kArray:
    case TypeId::kStruct: {
      const size_t start = out.size();
      PrintItems(variant, zone, out);
      return CheckTextSize(static_cast<int64_t>(out.size() - start));
    }
    default:
      return PrintAsString(variant, zone, out);
  }
}

const Type& VariantPartsType() {
  static const Type kType =
      Type::Struct({{"value", TypeId::kBinary, false}, {"metadata", TypeId::kBinary, false}});
  return kType;
}

Vector SplitVariants(const Vector& variants) {
  VectorBuilder parts(VariantPartsType());
  for (int row = 0; row < variants.size(); ++row) {
    const bool is_null = variants.IsNull(row);
    const std::optional<Variant> variant =
        is_null ? std::nullopt : std::optional(Variant(variants.At<Text>(row).view()));
    // The fields may not be NULL, even where the whole is.
    parts.child(0).AppendText(variant ? variant->value() : View());
    parts.child(1).AppendText(variant ? variant->metadata() : View());
    parts.EndNested();
  }
  Vector result = parts.Finish();
  for (int row = 0; row < variants.size(); ++row) {
    if (variants.IsNull(row)) result.mutable_nulls()[row] = 1;
  }
  return result;
}

Vector JoinVariants(const Vector& parts) {
  const bool is_swapped = parts.type().children()[0].name == "metadata";
  const Vector& values = parts.child(is_swapped ? 1 : 0);
  const Vector& metadata = parts.child(is_swapped ? 0 : 1);
  VectorBuilder variants(TypeId::kVariant);
  ByteWriter bytes;
  for (int row = 0; row < parts.size(); ++row) {
    const int entry = parts.EntryOf(row);
    if (parts.IsNull(row) || values.IsNull(entry) || metadata.IsNull(entry)) {
      variants.AppendNull();
      continue;
    }
    bytes.Clear();
    bytes.Put(metadata.At<Text>(entry).size());
    bytes.Append(metadata.At<Text>(entry).view());
    bytes.Append(values.At<Text>(entry).view());
    variants.AppendText(bytes.view());
  }
  return variants.Finish();
}

}  // namespace minispark::sql
