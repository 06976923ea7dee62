// A shuffle frame, plain or compressed, and its rows.

#include "executor/shuffle/frame.h"

#include <lz4.h>

#include "common/error.h"
#include "executor/rdd/batcher.h"
#include "tests/fuzz/target.h"

namespace minispark::test {
namespace {

using Row = std::pair<std::string_view, std::vector<int32_t>>;

// An input is a frame from its third field on.
std::vector<std::string> Seeds() {
  const Row row = {"a key that repeats", {1, 2, 3}};
  const std::string rows = internal::Serialize(row, Row(), row, row);
  std::string packed(rows.size(), '\0');
  packed.resize(LZ4_compress_default(rows.data(), packed.data(), rows.size(), packed.size()));
  return {internal::Serialize(0U, 4U) + rows,
          internal::Serialize(static_cast<uint32_t>(rows.size()), 4U) + packed};
}

void Decode(std::string_view input) {
  const auto stored_size = static_cast<uint32_t>(input.size() - 2 * sizeof(uint32_t));
  const std::string stored = Resealed(internal::Serialize(uint64_t{0}, stored_size).append(input));
  Frame frame;
  stored.copy(frame.Prepare(stored.size()), stored.size());
  if (!frame.Verify()) throw Error("damaged");
  internal::RowDecoder<Row>().Decode(frame.payload(), frame.rows(), [&](auto batch) {
    for (const Row& row : batch) {
      Require(
          row.first.begin() > frame.payload().begin() && row.first.end() < frame.payload().end(),
          "a view lies in its frame");
    }
  });
}

const bool kAdded = AddFuzzTarget("frame", {Seeds, Decode});

}  // namespace
}  // namespace minispark::test
