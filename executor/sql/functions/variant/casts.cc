#include "executor/sql/functions/variant/casts.h"

#include <algorithm>

#include "common/columnar/builder.h"
#include "executor/sql/functions/call_helpers.h"
#include "executor/sql/functions/cast.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/nested.h"
#include "executor/sql/functions/variant/builder.h"

namespace minispark::sql {
namespace {

using View = std::string_view;

bool IsNull(const std::optional<Variant>& variant) {
  return !variant || variant->type() == TypeId::kNull;
}

void Misfit(const Variant& variant, const Type& to, const Call& settings) {
  if (settings.on_error == OnError::kNull) return;
  std::string json;
  VariantToJson(variant, settings.zone, json);
  throw SqlError("INVALID_VARIANT_CAST", "The variant " + Excerpt(json) + " cannot be cast to " +
                                             to.ToString() +
                                             ". Use try_variant_get or try_cast to get NULL.");
}

void AppendVariant(std::optional<View> made, const VariantBuilder& builder, VectorBuilder& out) {
  if (made) return out.AppendText(*made);
  throw SqlError("VARIANT_DUPLICATE_KEY",
                 "An object would have the key " + Excerpt(builder.repeated_key()) + " twice.");
}

Vector Rebuilt(const Variants& variants) {
  VariantBuilder builder;
  VectorBuilder out(TypeId::kVariant);
  for (const std::optional<Variant>& variant : variants) {
    variant ? AppendVariant(builder.FromPart(*variant), builder, out) : out.AppendNull();
  }
  return out.Finish();
}

// The values of one type, which are cast together.
struct Group {
  void Append(const Variant& variant, const TimeZone& zone) {
    const Type& type = values.type();
    if (variant.type() >= TypeId::kArray) {
      json.clear();
      VariantToJson(variant, zone, json);
      return values.AppendText(json);
    }
    if (type.layout() == Layout::kText) return values.AppendText(variant.bytes());
    if (type.is(TypeId::kDecimal)) return values.AppendElement(variant.decimal().digits);
    values.Append(type.is_floating() ? Value::Real(variant.real())
                                     : Value::Integer(variant.integer()));
  }

  VectorBuilder values;
  std::vector<uint32_t> rows;
  std::string json;
};

// Arrays and objects count as their JSON where a string is wanted.
Type SourceType(const Variant& variant, const Type& to) {
  const TypeId id = variant.type();
  if (id == TypeId::kDecimal) return Type::Decimal(Type::kMaxPrecision, variant.decimal().scale);
  return id >= TypeId::kArray && to.is(TypeId::kString) ? to : id;
}

Vector ToAtoms(const Variants& variants, const Type& to, const Call& settings) {
  std::vector<Group> groups;
  for (uint32_t row = 0; row < variants.size(); ++row) {
    if (IsNull(variants[row])) continue;
    const Type from = SourceType(*variants[row], to);
    auto group = std::ranges::find(groups, from, [](const Group& g) { return g.values.type(); });
    if (group == groups.end()) {
      if (from.is_nested() || !CanCast(from, to, CastMode::kTry, /*ansi=*/true)) {
        Misfit(*variants[row], to, settings);
        continue;
      }
      group = groups.insert(group, {VectorBuilder(from)});
    }
    group->Append(*variants[row], settings.zone);
    group->rows.push_back(row);
  }
  const Call tolerant{.on_error = OnError::kNull, .zone = settings.zone};
  std::vector<Vector> parts;
  std::vector<uint32_t> places(variants.size(), kNoRow);
  uint32_t next = 0;
  for (Group& group : groups) {
    const Vector& part = parts.emplace_back(CastVector(group.values.Finish(), to, tolerant));
    for (int i = 0; i < part.size(); ++i) {
      if (part.IsNull(i)) Misfit(*variants[group.rows[i]], to, settings);
      places[group.rows[i]] = next++;
    }
  }
  if (parts.empty()) return Vector::Nulls(to, static_cast<int>(variants.size()));
  return TakeOrNull(Concatenate(parts), places);
}

// Flat, and NULL wherever the variant is not of the kind that `to` needs.
Vector NewContainers(const Variants& variants, const Type& to, const Call& settings) {
  const TypeId wanted = to.is(TypeId::kArray) ? TypeId::kArray : TypeId::kStruct;
  Vector result = Vector::Flat(to, static_cast<int>(variants.size()));
  for (int row = 0; row < result.size(); ++row) {
    if (variants[row] && variants[row]->type() == wanted) continue;
    if (!IsNull(variants[row])) Misfit(*variants[row], to, settings);
    result.mutable_nulls()[row] = 1;
  }
  return result;
}

Vector ToStructs(const Variants& variants, const Type& to, const Call& settings) {
  Vector result = NewContainers(variants, to, settings);
  std::vector<Vector> fields;
  Variants members(variants.size());
  for (const Field& field : to.children()) {
    for (int row = 0; row < result.size(); ++row) {
      if (!result.IsNull(row)) members[row] = variants[row]->Find(field.name);
    }
    fields.push_back(CastVariants(members, field.type, settings));
  }
  result.SetChildren(std::move(fields));
  return result;
}

Vector ToLists(const Variants& variants, const Type& to, const Call& settings) {
  const bool is_map = to.is(TypeId::kMap);
  VectorBuilder keys(TypeId::kString);
  Variants items;
  ListPicker out(NewContainers(variants, to, settings));
  out.ForEachRow([&](int row) {
    const Variant& list = *variants[row];
    const uint32_t size = list.size();
    out.AddAll(items.size(), items.size() + size);
    for (uint32_t i = 0; i < size; ++i) {
      items.emplace_back(list.item(i));
      if (is_map) keys.AppendText(list.key(i));
    }
  });
  const Vector values = CastVariants(items, to.children().back().type, settings).Flatten();
  return out.FinishWith(is_map ? std::vector{keys.Finish(), values} : std::vector{values});
}

}  // namespace

bool FitsVariant(const Type& type, bool with_objects) {
  if (type.is(TypeId::kMap) && !type.children()[0].type.is(TypeId::kString)) return false;
  if (type.is_nested() && !type.is(TypeId::kArray) && !with_objects) return false;
  return !IsAnyInterval(type) && std::ranges::all_of(type.children(), [&](const Field& child) {
    return FitsVariant(child.type, with_objects);
  });
}

Variants VariantsOf(const Vector& vector) {
  Variants variants(vector.size());
  for (int row = 0; row < vector.size(); ++row) {
    if (!vector.IsNull(row)) variants[row].emplace(vector.At<Text>(row).view());
  }
  return variants;
}

Vector CastVariants(const Variants& variants, const Type& to, const Call& settings) {
  if (to.is(TypeId::kVariant)) return Rebuilt(variants);
  if (to.is(TypeId::kStruct)) return ToStructs(variants, to, settings);
  return to.is_nested() ? ToLists(variants, to, settings) : ToAtoms(variants, to, settings);
}

Vector ToVariants(Call& call) {
  VariantBuilder builder;
  VectorBuilder out(TypeId::kVariant);
  const Vector& input = call.args[0];
  for (int row = 0; row < call.rows; ++row) {
    input.IsNull(row) ? out.AppendNull()
                      : AppendVariant(builder.FromValue(input, row), builder, out);
  }
  return out.Finish();
}

}  // namespace minispark::sql
