#include "tests/fuzz/targets/sql/records.h"

namespace minispark::test {
namespace {

const bool kAdded = AddFuzzTarget(
    "json", {[] {
               return std::vector<std::string>{
                   "{\"a\":[1,2.5e3],\"b\":{\"c\":\"\\u00e9\"}}\n[{'a':[NaN]},{\"d\":null}]\n{"
                   "\"d\":true}\n",
                   "[\n {\"a\": \"}\",\n  \"b\": 12345678901234567890},\n {\"b\": -1}\n]\n"};
             },
             [](std::string_view input) { ReadBothWays(sql::Format::kJson, input); }});

}  // namespace
}  // namespace minispark::test
