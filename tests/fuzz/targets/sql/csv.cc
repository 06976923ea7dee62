#include "tests/fuzz/targets/sql/records.h"

namespace minispark::test {
namespace {

const bool kAdded = AddFuzzTarget(
    "csv",
    {[] {
       return std::vector<std::string>{
           "id,note,day\r\n1,\"a \"\"b\"\",\nc\",2024-01-31\r\n2,\"\\\"\",\r\n3,é,2024-02-01\r\n",
           "Title;\nx;y\n1,5;true\n1.234,5;false\n7;\n"};
     },
     [](std::string_view input) { ReadBothWays(sql::Format::kCsv, input); }});

}  // namespace
}  // namespace minispark::test
