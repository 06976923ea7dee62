#include "executor/sql/functions/variant/builder.h"

#include <algorithm>

#include "executor/sql/formats/json/document.h"
#include "executor/sql/functions/call.h"
#include "executor/sql/functions/utf8.h"

namespace minispark::sql {
namespace {

using View = std::string_view;
using Primitive = VariantPrimitive;

char HeadOf(VariantBasic basic, size_t detail) {
  return static_cast<char>(detail << 2 | static_cast<size_t>(basic));
}

size_t BytesFor(size_t number) {
  return number < 1 << 8 ? 1 : number < 1 << 16 ? 2 : number < 1 << 24 ? 3 : 4;
}

void AppendUnsigned(size_t number, size_t bytes, std::string& out) {
  out.append(reinterpret_cast<const char*>(&number), bytes);
}

}  // namespace

std::optional<View> VariantBuilder::FromJson(const JsonNode& node) {
  Start();
  Add(node);
  return Finish();
}

std::optional<View> VariantBuilder::FromValue(const Vector& vector, int row) {
  Start();
  Add(vector, row);
  return Finish();
}

std::optional<View> VariantBuilder::FromPart(const Variant& part) {
  Start();
  Add(part);
  return Finish();
}

void VariantBuilder::Start() {
  constexpr size_t kMostKeptKeys = 4096;
  if (key_uses_.size() > kMostKeptKeys) key_uses_.clear();
  ++variant_;
  value_.clear();
  items_.clear();
  keys_.clear();
  has_repeated_key_ = false;
}

std::optional<View> VariantBuilder::Finish() {
  if (has_repeated_key_) return std::nullopt;
  size_t key_bytes = 0;
  for (const View key : keys_) key_bytes += key.size();
  const size_t width = BytesFor(std::max(key_bytes, keys_.size()));
  scratch_.clear();
  AppendUnsigned(1 + (keys_.size() + 2) * width + key_bytes, sizeof(uint32_t), scratch_);
  constexpr size_t kVersion = 1;
  scratch_ += static_cast<char>(kVersion | (width - 1) << 6);
  AppendUnsigned(keys_.size(), width, scratch_);
  size_t offset = 0;
  AppendUnsigned(offset, width, scratch_);
  for (const View key : keys_) AppendUnsigned(offset += key.size(), width, scratch_);
  for (const View key : keys_) scratch_ += key;
  return scratch_ += value_;
}

void VariantBuilder::Add(const JsonNode& node) {
  using Kind = JsonNode::Kind;
  if (node.kind == Kind::kNull) return AddPrimitive(Primitive::kNull);
  if (node.kind == Kind::kBoolean) return AddInteger(TypeId::kBoolean, node.text == "true");
  if (node.kind == Kind::kNumber) return AddNumber(node.text);
  if (node.kind == Kind::kString) return AddBytes(TypeId::kString, node.text);
  const size_t first = items_.size();
  for (const JsonNode* child = node.first_child(); child != node.next(); child = child->next()) {
    node.kind == Kind::kObject ? StartMember(child->key) : StartElement();
    Add(*child);
  }
  EndContainer(node.kind == Kind::kObject, first);
}

void VariantBuilder::Add(const Vector& vector, int row) {
  const Type& type = vector.type();
  if (vector.IsNull(row)) return AddPrimitive(Primitive::kNull);
  if (type.is_nested()) return AddNested(vector, row);
  if (type.is(TypeId::kVariant)) return Add(Variant(vector.At<Text>(row).view()));
  if (type.layout() == Layout::kText) return AddBytes(type.id(), vector.At<Text>(row).view());
  if (type.is(TypeId::kFloat)) return AddReal(type.id(), vector.At<float>(row));
  if (type.is(TypeId::kDouble)) return AddReal(type.id(), vector.At<double>(row));
  if (type.layout() == Layout::kInt128) return AddDecimal({vector.At<Int128>(row), type.scale()});
  const int64_t number =
      VisitInteger(type.layout(), [&]<class T>(T) -> int64_t { return vector.At<T>(row); });
  type.is(TypeId::kDecimal) ? AddDecimal({number, type.scale()}) : AddInteger(type.id(), number);
}

void VariantBuilder::AddNested(const Vector& vector, int row) {
  const Type& type = vector.type();
  const size_t first = items_.size();
  if (type.is(TypeId::kStruct)) {
    for (size_t i = 0; i < type.children().size(); ++i) {
      StartMember(type.children()[i].name);
      Add(vector.child(i), vector.EntryOf(row));
    }
  } else {
    const bool is_map = type.is(TypeId::kMap);
    const Range range = vector.At<Range>(row);
    for (uint32_t item = range.offset; item < range.offset + range.size; ++item) {
      is_map ? StartMember(vector.child(0).At<Text>(item).view()) : StartElement();
      Add(vector.child(is_map ? 1 : 0), item);
    }
  }
  EndContainer(!type.is(TypeId::kArray), first);
}

void VariantBuilder::Add(const Variant& variant) {
  const Type type = variant.type();
  if (type.is(TypeId::kNull)) return AddPrimitive(Primitive::kNull);
  if (type.is(TypeId::kDecimal)) return AddDecimal(variant.decimal());
  if (type.is_floating()) return AddReal(type.id(), variant.real());
  if (type.layout() == Layout::kText) return AddBytes(type.id(), variant.bytes());
  if (!type.is_nested()) return AddInteger(type.id(), variant.integer());
  const size_t first = items_.size();
  for (uint32_t i = 0, size = variant.size(); i < size; ++i) {
    type.is(TypeId::kStruct) ? StartMember(variant.key(i)) : StartElement();
    Add(variant.item(i));
  }
  EndContainer(type.is(TypeId::kStruct), first);
}

// A number without an exponent stays exact if 38 digits hold it.
void VariantBuilder::AddNumber(View text) {
  if (const std::optional<int64_t> whole = ParseInteger(text)) {
    return AddInteger(TypeId::kLong, *whole);
  }
  const size_t point = text.find('.');
  const size_t scale = point == View::npos ? 0 : text.size() - point - 1;
  if (scale <= Type::kMaxPrecision && text.find_first_of("eE") == View::npos) {
    if (const auto digits = ParseDecimal(text, Type::kMaxPrecision, static_cast<int>(scale))) {
      return AddDecimal({*digits, static_cast<int>(scale)});
    }
  }
  AddReal(TypeId::kDouble, ParseDouble(text).value_or(std::numeric_limits<double>::quiet_NaN()));
}

void VariantBuilder::AddPrimitive(Primitive kind, const void* bytes, size_t size) {
  value_ += HeadOf(VariantBasic::kPrimitive, static_cast<size_t>(kind));
  value_ += View(static_cast<const char*>(bytes), size);
}

void VariantBuilder::AddInteger(TypeId type, int64_t number) {
  if (type == TypeId::kBoolean) {
    return AddPrimitive(number != 0 ? Primitive::kTrue : Primitive::kFalse);
  }
  if (type == TypeId::kDate) return AddPrimitive(Primitive::kDate, &number, 4);
  if (type == TypeId::kTimestamp) return AddPrimitive(Primitive::kTimestamp, &number, 8);
  if (type == TypeId::kTimestampNtz) return AddPrimitive(Primitive::kTimestampNtz, &number, 8);
  if (number == static_cast<int8_t>(number)) return AddPrimitive(Primitive::kInt8, &number, 1);
  if (number == static_cast<int16_t>(number)) return AddPrimitive(Primitive::kInt16, &number, 2);
  if (number == static_cast<int32_t>(number)) return AddPrimitive(Primitive::kInt32, &number, 4);
  AddPrimitive(Primitive::kInt64, &number, 8);
}

void VariantBuilder::AddReal(TypeId type, double number) {
  if (type == TypeId::kDouble) return AddPrimitive(Primitive::kDouble, &number, sizeof number);
  const auto narrow = static_cast<float>(number);
  AddPrimitive(Primitive::kFloat, &narrow, sizeof narrow);
}

void VariantBuilder::AddDecimal(Decimal number) {
  const int precision = std::max(DigitsOf(number.digits), number.scale);
  const int step = precision <= 9 ? 0 : precision <= 18 ? 1 : 2;
  AddPrimitive(static_cast<Primitive>(static_cast<int>(Primitive::kDecimal4) + step), &number.scale,
               1);
  value_.append(reinterpret_cast<const char*>(&number.digits), 4 << step);
}

void VariantBuilder::AddBytes(TypeId type, View bytes) {
  constexpr size_t kLongestShortString = 63;
  const size_t size = bytes.size();
  if (type == TypeId::kString && size <= kLongestShortString) {
    value_ += HeadOf(VariantBasic::kShortString, size);
  } else {
    AddPrimitive(type == TypeId::kString ? Primitive::kLongString : Primitive::kBinary, &size, 4);
  }
  value_ += bytes;
}

void VariantBuilder::StartElement() {
  CheckTextSize(std::ssize(value_));
  items_.push_back({{}, 0, static_cast<uint32_t>(value_.size())});
}

void VariantBuilder::StartMember(View key) {
  auto& [kept, use] = *key_uses_.try_emplace(scratch_ = key).first;
  if (use.variant != variant_) {
    use = {variant_, static_cast<uint32_t>(keys_.size())};
    keys_.emplace_back(kept);
  }
  StartElement();
  items_.back().key = kept;
  items_.back().key_id = use.id;
}

// Puts the count, the key numbers and the offsets before the items.
void VariantBuilder::EndContainer(bool is_object, size_t first) {
  const std::span<Item> items = std::span(items_).subspan(first);
  const size_t start = items.empty() ? value_.size() : items[0].start;
  const size_t offset_bytes = BytesFor(value_.size() - start);
  const size_t is_large = items.size() > UINT8_MAX;
  size_t id_bytes = 0;
  if (is_object) {
    std::ranges::sort(items, {}, &Item::key);
    if (const auto twice = std::ranges::adjacent_find(items, {}, &Item::key_id);
        twice != items.end()) {
      has_repeated_key_ = true;
      repeated_key_ = twice->key;
    }
    id_bytes = BytesFor(items.empty() ? 0 : std::ranges::max(items, {}, &Item::key_id).key_id);
  }
  scratch_ = is_object ? HeadOf(VariantBasic::kObject,
                                is_large << 4 | (id_bytes - 1) << 2 | (offset_bytes - 1))
                       : HeadOf(VariantBasic::kArray, is_large << 2 | (offset_bytes - 1));
  AppendUnsigned(items.size(), is_large != 0 ? 4 : 1, scratch_);
  for (const Item& item : items) AppendUnsigned(item.key_id, id_bytes, scratch_);
  for (const Item& item : items) AppendUnsigned(item.start - start, offset_bytes, scratch_);
  AppendUnsigned(value_.size() - start, offset_bytes, scratch_);
  value_.insert(start, scratch_);
  items_.resize(first);
}

}  // namespace minispark::sql
