// XPath 1.0 over strings of XML. A document's DTD is passed over, so nothing is ever fetched.
#include <pugixml.hpp>

#include "common/columnar/builder.h"
#include "executor/sql/functions/call_helpers.h"
#include "executor/sql/functions/cast.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/nested.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

using View = std::string_view;

[[noreturn]] void ThrowBadPath(View path, const std::string& cause) {
  throw SqlError("INVALID_PARAMETER_VALUE.PATTERN", "The XPath " + Excerpt(path) + cause + ".");
}

pugi::xpath_query Compile(View path) {
  try {
    return pugi::xpath_query(std::string(path).c_str());
  } catch (const pugi::xpath_exception& error) {
    ThrowBadPath(path, std::string(" is not valid: ") + error.what());
  }
}

// The call's constant path, and the document of the row at hand.
struct Search {
  static Search& Of(Call& call) {
    return call.Remembered(
        "", [&](View) { return Search{Compile(call.expr->args[1]->value.bytes())}; });
  }

  // False for the empty text.
  bool Load(View xml) {
    if (xml.empty()) return false;
    constexpr unsigned kOptions =
        pugi::parse_default | pugi::parse_ws_pcdata | pugi::parse_comments | pugi::parse_pi;
    const pugi::xml_parse_result result =
        document.load_buffer(xml.data(), xml.size(), kOptions, pugi::encoding_utf8);
    if (result) return true;
    throw SqlError("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
                   Excerpt(xml) + " is not XML. At byte " + std::to_string(result.offset) + ": " +
                       result.description() + ".");
  }

  pugi::xpath_query query;
  pugi::xml_document document;
};

template <class Result>
Vector Evaluate(Call& call) {
  Search& search = Search::Of(call);
  return MapRows<View>(call, [&](View xml) -> std::optional<Result> {
    if (!search.Load(xml)) return std::nullopt;
    if constexpr (std::is_same_v<Result, bool>) {
      return search.query.evaluate_boolean(search.document);
    } else if constexpr (std::is_same_v<Result, std::string>) {
      return search.query.evaluate_string(search.document);
    } else {
      const double number = search.query.evaluate_number(search.document);
      if constexpr (std::is_floating_point_v<Result>) {
        return static_cast<Result>(number);
      } else {
        // As in Java, a SMALLINT is the low half of an INT.
        return static_cast<Result>(Saturate<std::common_type_t<Result, int32_t>>(number));
      }
    }
  });
}

// An element has no value of its own.
Vector Values(Call& call) {
  Search& search = Search::Of(call);
  VectorBuilder values(TypeId::kString);
  ListPicker out(call.NewResult());
  out.ForEachRow([&](int row) {
    if (!search.Load(call.args[0].At<Text>(row).view())) return out.SetNull(row);
    pugi::xpath_node_set found = search.query.evaluate_node_set(search.document);
    found.sort();
    for (const pugi::xpath_node& item : found) {
      out.Add(values.size());
      const pugi::xml_node_type kind = item.node().type();
      if (kind == pugi::node_element || kind == pugi::node_document) {
        values.AppendNull();
      } else {
        values.AppendText(item.attribute().empty() ? item.node().value()
                                                   : item.attribute().value());
      }
    }
  });
  return out.FinishWith({values.Finish()});
}

template <TypeId kResult>
ExprPtr ResolveXpath(Binding& call) {
  const bool lists = kResult == TypeId::kArray;
  const Type type = lists ? Type::Array(TypeId::kString) : kResult;
  call.Expect(0, TypeId::kString);
  const std::string& path = call.ExpectConstant(1, TypeId::kString).bytes();
  if (path.empty()) return NullLiteral(type);
  if (Compile(path).return_type() != pugi::xpath_type_node_set && lists) {
    ThrowBadPath(path, " gives no nodes. Use xpath_string or xpath_double");
  }
  return call.Make(type);
}

template <class Result>
void Add(FunctionRegistry& registry, const char* name) {
  registry.Add(name, 2, 2, ResolveXpath<row_types::Of<Result>::kId>, Evaluate<Result>);
}

}  // namespace

void RegisterXpathFunctions(FunctionRegistry& registry) {
  registry.Add("xpath", 2, 2, ResolveXpath<TypeId::kArray>, Values);
  Add<bool>(registry, "xpath_boolean");
  Add<std::string>(registry, "xpath_string");
  Add<int16_t>(registry, "xpath_short");
  Add<int32_t>(registry, "xpath_int");
  Add<int64_t>(registry, "xpath_long");
  Add<float>(registry, "xpath_float");
  Add<double>(registry, "xpath_double");
  registry.AddAlias("xpath_number", "xpath_double");
}

}  // namespace minispark::sql
