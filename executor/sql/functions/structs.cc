#include "common/config.h"
#include "common/letters.h"
#include "common/sql_settings.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/nested.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

ExprPtr ResolveNamedStruct(Binding& call) {
  if (call.args.size() % 2 != 0) {
    throw SqlError("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
                   "`named_struct` takes pairs of a name and a value.");
  }
  Schema fields;
  Exprs values;
  for (size_t i = 0; i < call.args.size(); i += 2) {
    const ExprPtr name = Fold(call.args[i]);
    if (!name->type.is(TypeId::kString) || name->kind != Expr::Kind::kLiteral ||
        name->value.is_null()) {
      call.Mismatch("CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING",
                    "the names must be constant strings");
    }
    values.push_back(call.args[i + 1]);
    fields.push_back({name->value.bytes(), values.back()->type, values.back()->nullable});
  }
  call.args = std::move(values);
  return call.Make(Type::Struct(std::move(fields)), false);
}

Vector NamedStruct(Call& call) { return MakeStructs(call.type, call.args, call.rows); }

bool IsNamed(const Field& field, const std::string& name, const Binding& call) {
  return call.config.Flag(settings::kCaseSensitive) ? field.name == name
                                                    : Lower(field.name) == Lower(name);
}

// The second argument becomes the field's own spelling, and a third its place.
ExprPtr ResolveGetField(Binding& call) {
  const Type type = call.type(0);
  if (type.is(TypeId::kMap)) return call.Resolve("get_item", call.args);
  const bool of_array = type.is(TypeId::kArray);
  const Type& owner = of_array ? type.children()[0].type : type;
  const std::string name = call.ExpectConstant(1, TypeId::kString).bytes();
  if (!owner.is(TypeId::kStruct)) {
    throw SqlError(
        "INVALID_EXTRACT_BASE_FIELD_TYPE",
        "Cannot take the field `" + name + "` from a value of the type " + type.ToString() + ".");
  }
  const Field* found = nullptr;
  std::string names;
  for (const Field& field : owner.children()) {
    names += (names.empty() ? "`" : ", `") + field.name + "`";
    if (!IsNamed(field, name, call)) continue;
    if (found != nullptr) {
      throw SqlError("AMBIGUOUS_REFERENCE_TO_FIELDS",
                     "The struct has several fields named `" + name + "`.");
    }
    found = &field;
  }
  if (found == nullptr)
    throw SqlError("FIELD_NOT_FOUND", "No such struct field `" + name + "` in " + names + ".");
  call.args = {call.args[0], StringLiteral(found->name),
               IntLiteral(static_cast<int32_t>(found - owner.children().data()))};
  if (!of_array) return call.Make(found->type, found->nullable || call.args[0]->nullable);
  return call.Make(Type::Array(found->type, found->nullable || type.children()[0].nullable),
                   call.args[0]->nullable);
}

Vector GetField(Call& call) {
  const Vector& owner = call.args[0];
  const int32_t place = call.args[2].At<int32_t>(0);
  if (owner.type().is(TypeId::kStruct)) return FieldOf(owner, place);
  const Lists lists(owner);
  return WithItems(call.type, lists.vector, {FieldOf(lists.items(), place)});
}

// Stands for the third argument among the places of fields.
constexpr int kNewValue = -1;

// For "with_field", which has a value, and "drop_field". The second argument becomes an array with
// the place that each field of the result comes from.
ExprPtr ResolveEditField(Binding& call) {
  const Schema old_fields = call.ExpectNested(0, TypeId::kStruct).children();
  const std::string name = call.ExpectConstant(1, TypeId::kString).bytes();
  Schema fields;
  std::vector<Value> sources;
  const auto add_value = [&] {
    if (call.args.size() < 3) return;
    fields.push_back({name, call.type(2), call.args[2]->nullable});
    sources.push_back(Value::Integer(kNewValue));
  };
  bool found = false;
  for (size_t i = 0; i < old_fields.size(); ++i) {
    if (IsNamed(old_fields[i], name, call)) {
      found = true;
      add_value();
    } else {
      fields.push_back(old_fields[i]);
      sources.push_back(Value::Integer(i));
    }
  }
  if (!found) add_value();
  if (fields.empty()) call.Mismatch("CANNOT_DROP_ALL_FIELDS", "a struct must keep a field");
  call.args[1] = MakeLiteral(Type::Array(TypeId::kInt), Value::Items(std::move(sources)));
  return call.Make(Type::Struct(std::move(fields)), call.args[0]->nullable);
}

Vector EditField(Call& call) {
  const Vector structs = call.args[0].Flatten();
  std::vector<Vector> fields;
  for (const Value& source : call.expr->args[1]->value.items()) {
    fields.push_back(source.integer() == kNewValue
                         ? call.args[2]
                         : structs.child(static_cast<size_t>(source.integer())));
  }
  Vector result = MakeStructs(call.type, std::move(fields), call.rows);
  AddNullsOf(structs, result);
  return result;
}

// Gives the type of the second argument, whose structs have the first's fields in any order.
ExprPtr ResolveFieldsByName(Binding& call) {
  return call.Make(call.type(1), call.args[0]->nullable);
}

Vector FieldsByName(Call& call) {
  // A vector's own type may have other names.
  const Vector named = ConvertLeaves(call.args[0], call.expr->args[0]->type,
                                     [](const Vector& leaf, const Type&) { return leaf; });
  return Conform(named, call.type);
}

}  // namespace

void RegisterStructFunctions(FunctionRegistry& registry) {
  registry.Add("named_struct", 0, Function::kAny, ResolveNamedStruct, NamedStruct);
  registry.Add("get_field", 2, 2, ResolveGetField, GetField);
  registry.Add("with_field", 3, 3, ResolveEditField, EditField);
  registry.Add("drop_field", 2, 2, ResolveEditField, EditField);
  registry.Add("$fields_by_name", 2, 2, ResolveFieldsByName, FieldsByName);
}

}  // namespace minispark::sql
