#include "executor/sql/formats/conform.h"

#include <absl/strings/match.h>

#include "common/columnar/copies.h"
#include "common/letters.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/text_conversion.h"
#include "executor/sql/functions/variant/variant.h"

namespace minispark::sql {
namespace {

bool IsTimestamp(const Type& type) {
  return type.is(TypeId::kTimestamp) || type.is(TypeId::kTimestampNtz);
}

int ScaleOf(const Type& type) { return type.is(TypeId::kDecimal) ? type.scale() : 0; }

bool CanConformNested(const Type& stored, const Type& wanted) {
  for (size_t i = 0; i < wanted.children().size(); ++i) {
    const Field& child = wanted.children()[i];
    const std::optional<int> source =
        wanted.is(TypeId::kStruct) ? FindField(stored.children(), child.name) : i;
    if (source && !CanConform(stored.children()[*source].type, child.type)) return false;
  }
  return true;
}

void ConvertNumbers(const Vector& from, Vector& to) {
  Int128 factor = from.type().is(TypeId::kDate) ? kMicrosPerDay : 1;
  for (int scale = ScaleOf(from.type()); scale < ScaleOf(to.type()); ++scale) factor *= 10;
  VisitLayout(from.type().layout(), [&]<class From>(From) {
    VisitLayout(to.type().layout(), [&]<class To>(To) {
      if constexpr (!std::is_class_v<From> && !std::is_class_v<To>) {
        for (int row = 0; row < from.size(); ++row) {
          // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number.
          const To value = from.IsNull(row) ? 0 : static_cast<To>(from.data<From>()[row]);
          to.mutable_data<To>()[row] = value * static_cast<To>(factor);
        }
      }
    });
  });
}

bool IsStoredVariant(const Type& type) {
  const Schema& parts = type.children();
  return type.is(TypeId::kStruct) && parts.size() == 2 && FindField(parts, "value") &&
         FindField(parts, "metadata") && parts[0].type.is(TypeId::kBinary) &&
         parts[1].type.is(TypeId::kBinary);
}

}  // namespace

Type ConvertLeaves(const Type& type, const std::function<Type(const Type&)>& convert) {
  if (!type.is_nested()) return convert(type);
  Schema children = type.children();
  for (Field& child : children) {
    child.type = ConvertLeaves(child.type, convert);
    child.nullable = true;
  }
  return WithChildren(type, std::move(children));
}

Vector ConvertLeaves(const Vector& values, const Type& wanted,
                     const std::function<Vector(const Vector&, const Type&)>& convert) {
  if (!values.type().is_nested()) return convert(values, wanted);
  const Vector from = values.Flatten();
  std::vector<Vector> children;
  for (const Field& child : wanted.children()) {
    children.push_back(ConvertLeaves(from.child(children.size()), child.type, convert));
  }
  Vector to = CopyAs(from, wanted);
  to.SetChildren(std::move(children));
  return to;
}

std::optional<int> FindField(const Schema& fields, std::string_view name) {
  std::optional<int> found;
  for (int i = 0; i < fields.size(); ++i) {
    if (fields[i].name == name) return i;
    if (!found && SameLetters(fields[i].name, name)) found = i;
  }
  return found;
}

int WholeDigits(const Type& type) {
  if (type.is(TypeId::kDecimal)) return type.precision() - type.scale();
  return type.is(TypeId::kLong) ? 20 : 10;
}

bool CanConform(const Type& stored, const Type& wanted) {
  if (stored == wanted || stored.is(TypeId::kNull)) return true;
  if (wanted.is(TypeId::kNull)) return stored.is(TypeId::kInt);
  if (wanted.is(TypeId::kVariant)) return IsStoredVariant(stored);
  const bool is_small_integer = stored.is_integral() && !stored.is(TypeId::kLong);
  if (wanted.is_nested()) return stored.id() == wanted.id() && CanConformNested(stored, wanted);
  if (wanted.is_integral()) return stored.is_integral() && stored.id() < wanted.id();
  if (wanted.layout() == Layout::kText) return stored.layout() == Layout::kText;
  switch (wanted.id()) {
    case TypeId::kDouble:
      return is_small_integer || stored.is(TypeId::kFloat);
    case TypeId::kDecimal:
      return (stored.is_integral() || stored.is(TypeId::kDecimal)) &&
             WholeDigits(stored) <= WholeDigits(wanted) && ScaleOf(stored) <= ScaleOf(wanted);
    case TypeId::kTimestamp:
      return IsTimestamp(stored);
    case TypeId::kTimestampNtz:
      return IsTimestamp(stored) || stored.is(TypeId::kDate);
    case TypeId::kYearMonthInterval:
      return stored.is(TypeId::kInt) || stored.id() == wanted.id();
    case TypeId::kDayTimeInterval:
      return stored.is(TypeId::kLong) || stored.id() == wanted.id();
    default:
      return false;
  }
}

Vector Conform(const Vector& stored, const Type& wanted) {
  if (stored.type() == wanted) return stored;
  // Parquet stores the type void as an int.
  if (stored.type().is(TypeId::kNull) || wanted.is(TypeId::kNull)) {
    return Vector::Nulls(wanted, stored.size()).Flatten();
  }
  const Vector from = stored.Flatten();
  if (wanted.is(TypeId::kVariant)) return JoinVariants(from);
  if (!wanted.is_nested() && wanted.layout() != Layout::kText) {
    Vector to = FlatLike(from, wanted);
    ConvertNumbers(from, to);
    return to;
  }
  Vector to = CopyAs(from, wanted);
  if (!wanted.is_nested()) return to;
  std::vector<Vector> children;
  for (const Field& child : wanted.children()) {
    const std::optional<int> source = wanted.is(TypeId::kStruct)
                                          ? FindField(from.type().children(), child.name)
                                          : children.size();
    children.push_back(source ? Conform(from.child(*source), child.type)
                              : Vector::Nulls(child.type, from.size()).Flatten());
  }
  to.SetChildren(std::move(children));
  return to;
}

}  // namespace minispark::sql
