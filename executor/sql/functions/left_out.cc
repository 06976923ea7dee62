#include <string_view>

#include "common/columnar/sql_error.h"
#include "executor/sql/functions/families.h"

namespace minispark::sql {
namespace {

struct LeftOut {
  // Each stands between spaces. One that ends in '_' is the start of several names.
  std::string_view names;
  const char* because;
};

constexpr LeftOut kLeftOut[] = {
    {" java_method reflect try_reflect ", "calls into the JVM"},
    {" current_time make_time time time_diff time_trunc to_time try_to_time ",
     "needs the type TIME"},
    {" st_ ", "needs the types GEOMETRY and GEOGRAPHY"},
    {" approx_top_k approx_top_k_accumulate "
     "approx_top_k_combine approx_top_k_estimate ",
     "needs a sketch of frequent items"},
    {" from_avro to_avro schema_of_avro from_protobuf to_protobuf ",
     "needs a format other than JSON, CSV and XML"},
    {" unwrap_udt ", "works on user-defined types"}};

}  // namespace

void RefuseIfLeftOut(const std::string& name) {
  for (const auto& [names, because] : kLeftOut) {
    for (const std::string& part : {name, name.substr(0, name.find('_') + 1)}) {
      if (names.find(" " + part + " ") != std::string_view::npos) {
        ThrowUnsupported("the function " + name + ", which " + because);
      }
    }
  }
}

}  // namespace minispark::sql
