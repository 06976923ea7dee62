#include "executor/sql/formats/schema_json.h"

#include <re2/re2.h>

#include <map>

#include "common/columnar/sql_error.h"
#include "executor/sql/formats/json/document.h"

namespace minispark::sql {
namespace {

using Kind = JsonNode::Kind;

std::string NameOf(const Type& type) {
  switch (type.id()) {
    case TypeId::kByte:
      return "byte";
    case TypeId::kShort:
      return "short";
    case TypeId::kInt:
      return "integer";
    case TypeId::kLong:
      return "long";
    default:
      return type.ToString();
  }
}

void Print(const Type& type, std::string& out) {
  if (!type.is_nested()) return PrintJsonString(NameOf(type), out);
  const Schema& children = type.children();
  const auto print_child = [&](const char* key, const Field& child, const char* nullable_key) {
    out += key;
    Print(child.type, out);
    if (nullable_key != nullptr) out.append(nullable_key) += child.nullable ? "true" : "false";
  };
  if (type.is(TypeId::kArray)) {
    print_child(R"({"type":"array","elementType":)", children[0], R"(,"containsNull":)");
  } else if (type.is(TypeId::kMap)) {
    print_child(R"({"type":"map","keyType":)", children[0], nullptr);
    print_child(R"(,"valueType":)", children[1], R"(,"valueContainsNull":)");
  } else {
    out += R"({"type":"struct","fields":[)";
    for (const Field& field : children) {
      out += &field == children.data() ? R"({"name":)" : R"(,{"name":)";
      PrintJsonString(field.name, out);
      print_child(R"(,"type":)", field, R"(,"nullable":)");
      out += R"(,"metadata":)" + (field.metadata.empty() ? "{}" : field.metadata) + "}";
    }
    out += ']';
  }
  out += '}';
}

[[noreturn]] void ThrowInvalid(const std::string& cause) {
  throw SqlError("INVALID_JSON_DATA_TYPE", "The JSON is no data type. " + cause);
}

const std::map<std::string, Type, std::less<>>& TypesByName() {
  static const auto* const kTypes = [] {
    auto* types = new std::map<std::string, Type, std::less<>>{{"null", TypeId::kNull},
                                                               {"decimal", Type::Decimal(10, 0)}};
    const auto add = [&](const Type& type) { types->emplace(NameOf(type), type); };
    for (int number = 0; number < static_cast<int>(TypeId::kArray); ++number) {
      const auto id = static_cast<TypeId>(number);
      const int units = id == TypeId::kDayTimeInterval     ? 4
                        : id == TypeId::kYearMonthInterval ? 2
                                                           : 0;
      if (id != TypeId::kDecimal) add(id);
      for (int last = 0; last < units; ++last) {
        for (int first = 0; first <= last; ++first) add(Type::Interval(id, first, last));
      }
    }
    return types;
  }();
  return *kTypes;
}

Type TypeNamed(const std::string& name) {
  if (const auto found = TypesByName().find(name); found != TypesByName().end()) {
    return found->second;
  }
  if (name.starts_with("char(") || name.starts_with("varchar(")) return TypeId::kString;
  static const RE2& kDecimal = *new RE2(R"(decimal\( *(\d+) *, *(\d+) *\))");
  int precision = 0;
  int scale = 0;
  if (!RE2::FullMatch(name, kDecimal, &precision, &scale) || precision < 1 ||
      precision > Type::kMaxPrecision || scale < 0 || scale > precision) {
    ThrowInvalid("There is no type '" + name + "'.");
  }
  return Type::Decimal(precision, scale);
}

const JsonNode& Member(const JsonNode& object, const std::string& key) {
  const JsonNode* member = object.Find(key);
  if (member == nullptr) ThrowInvalid("It lacks \"" + key + "\".");
  return *member;
}

bool IsNullable(const JsonNode& object, std::string_view key) {
  const JsonNode* flag = object.Find(key);
  return flag == nullptr || flag->text != "false";
}

Type TypeOf(const JsonNode& node) {
  if (node.kind == Kind::kString) return TypeNamed(std::string(node.text));
  const auto part = [&](const char* key) { return TypeOf(Member(node, key)); };
  const std::string kind(Member(node, "type").text);
  if (kind == "udt") return part("sqlType");
  if (kind == "array") return Type::Array(part("elementType"), IsNullable(node, "containsNull"));
  if (kind == "map") {
    return Type::Map(part("keyType"), part("valueType"), IsNullable(node, "valueContainsNull"));
  }
  if (kind != "struct") ThrowInvalid("There is no nested type '" + kind + "'.");
  Schema fields;
  for (const JsonNode& given : Member(node, "fields")) {
    fields.push_back({std::string(Member(given, "name").text), TypeOf(Member(given, "type")),
                      IsNullable(given, "nullable")});
    const JsonNode* metadata = given.Find("metadata");
    if (metadata != nullptr && metadata->size > 1) PrintJson(*metadata, fields.back().metadata);
  }
  return Type::Struct(std::move(fields));
}

}  // namespace

std::string TypeToJson(const Type& type) {
  std::string text;
  Print(type, text);
  return text;
}

Type TypeFromJson(std::string_view text) {
  JsonParser parser({});
  const JsonNode* root = parser.Parse(text);
  if (root == nullptr) ThrowInvalid(parser.error());
  return TypeOf(*root);
}

}  // namespace minispark::sql
