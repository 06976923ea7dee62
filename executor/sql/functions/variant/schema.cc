#include "executor/sql/functions/variant/schema.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/scanner.h"

namespace minispark::sql {

Type MergeSchemas(const Type& a, const Type& b) {
  if (a == b || b.is(TypeId::kNull)) return a;
  if (a.is(TypeId::kNull)) return b;
  if ((a.is_numeric() && b.is_numeric()) || (IsDatetime(a) && IsDatetime(b))) {
    return *WiderType(a, b, /*ansi=*/false);
  }
  if (!a.is_nested() || !a.is(b.id())) return TypeId::kVariant;
  if (a.is(TypeId::kArray))
    return Type::Array(MergeSchemas(a.children()[0].type, b.children()[0].type));
  Schema fields = a.children();
  for (const Field& field : b.children()) {
    const auto place = std::ranges::lower_bound(fields, field.name, {}, &Field::name);
    if (place != fields.end() && place->name == field.name) {
      place->type = MergeSchemas(place->type, field.type);
    } else {
      fields.insert(place, field);
    }
  }
  return Type::Struct(std::move(fields));
}

Type SchemaOf(const Variant& variant) {
  const TypeId id = variant.type();
  if (id == TypeId::kDecimal) {
    const Decimal number = variant.decimal();
    return Type::Decimal(std::max(DigitsOf(number.digits), number.scale), number.scale);
  }
  if (id < TypeId::kArray) return id;
  Type element;
  Schema fields;
  for (uint32_t i = 0, size = variant.size(); i < size; ++i) {
    const Type type = SchemaOf(variant.item(i));
    if (id == TypeId::kArray) element = MergeSchemas(element, type);
    if (id == TypeId::kStruct) fields.push_back({std::string(variant.key(i)), type});
  }
  return id == TypeId::kArray ? Type::Array(element) : Type::Struct(std::move(fields));
}

void PrintFieldName(std::string_view name, std::string& out) {
  const auto is_plain = [](char letter) { return absl::ascii_isalnum(letter) || letter == '_'; };
  if (!name.empty() && !IsDigit(name[0]) && std::ranges::all_of(name, is_plain)) {
    return void(out += name);
  }
  out += '`';
  for (const char letter : name) out.append(letter == '`' ? 2 : 1, letter);
  out += '`';
}

void PrintSchema(const Type& type, std::string& out) {
  if (!type.is_nested()) return void(out += absl::AsciiStrToUpper(type.ToString()));
  out += type.is(TypeId::kArray) ? "ARRAY<" : "OBJECT<";
  for (const Field& child : type.children()) {
    if (&child != type.children().data()) out += ", ";
    if (type.is(TypeId::kStruct)) {
      PrintFieldName(child.name, out);
      out += ": ";
    }
    PrintSchema(child.type, out);
  }
  out += '>';
}

}  // namespace minispark::sql
