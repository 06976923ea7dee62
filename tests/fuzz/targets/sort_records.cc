// The payload of a frame of a sort's shuffle, and the sorter behind it.

#include <algorithm>

#include "executor/shuffle/record_sorter.h"
#include "tests/fuzz/target.h"

namespace minispark::test {
namespace {

std::vector<std::string> Seeds() {
  const std::string_view row = "a row with a long key in front";
  const std::string apart = "key";
  ByteWriter out;
  for (uint32_t i = 0; i < 12; ++i) {
    SortRecord{i % 4 == 3 ? apart.data() : row.data() + i % 4, row.data(), i % 4 == 3 ? 3 : 2 * i,
               static_cast<uint32_t>(row.size())}
        .WriteTo(out);
  }
  return {std::string(out.view())};
}

void Decode(std::string_view input) {
  // With the padding that a frame has.
  const std::string padded = std::string(input) + std::string(16, '\0');
  std::vector<SortRecord> records;
  for (ByteReader in({padded.data(), input.size()}); !in.empty();) {
    const SortRecord& record = records.emplace_back(SortRecord::ReadFrom(in));
    Require(record.key().end() <= in.position(), "a key lies in its record");
  }
  if (records.empty()) return;
  RecordSorter sorter({});
  Require(std::ranges::is_sorted(sorter.Sort(records), {},
                                 [&](uint64_t i) { return std::pair(records[i].key(), i); }),
          "the sort is stable");
}

const bool kAdded = AddFuzzTarget("sort_records", {Seeds, Decode});

}  // namespace
}  // namespace minispark::test
