// An object file, which is also a part of a checkpoint.

#include "executor/rdd/object_file.h"

#include "common/status.h"
#include "common/storage/file_system.h"
#include "tests/fuzz/target.h"

namespace minispark::test {
namespace {

using internal::Serialize;
using Row = std::pair<std::string, std::vector<int16_t>>;

constexpr std::string_view kFirstLine = "minispark objects 1\n";

std::vector<std::string> Seeds() {
  ByteWriter out;
  out.Append(kFirstLine);
  Frame::Encode(Serialize(internal::ObjectHeader{internal::TypeSignature<Row>(), 0, 1}), 0, out);
  Frame::Encode(Serialize(Row{"hi", {1, 2}}, Row()), 2, out);
  Frame::Encode(Serialize(Row{"there", {3}}), 1, out);
  Frame::Encode(Serialize(uint64_t{3}), 0, out);
  return {std::string(out.view())};
}

void Decode(std::string_view input) {
  const std::string path = AsFile(Resealed(std::string(input), kFirstLine.size()));
  const FileInfo file = ValueOrThrow(ListInputs(path)).at(0);
  internal::RowDecoder<Row> decoder;
  internal::ReadObjectFile({file.path, file.size, file.version}, [&](const Frame& frame) {
    decoder.Decode(frame.payload(), frame.rows(), [](auto) {});
  });
}

const bool kAdded = AddFuzzTarget("object_file", {Seeds, Decode});

}  // namespace
}  // namespace minispark::test
