// Serialized values of every shape. An input's first byte picks the type.

#include <deque>
#include <set>

#include "common/serialization/codec.h"
#include "executor/rdd/group.h"
#include "executor/shuffle/sorted_runs.h"
#include "tests/fuzz/target.h"

namespace minispark::test {
namespace {

using internal::Deserialize;
using internal::Serialize;

enum class Color : uint8_t { kRed, kGreen };

struct Tree {
  std::string name;
  std::vector<Tree> children;
};

using Flat =
    std::tuple<bool, Color, double, std::optional<int16_t>, std::array<std::string_view, 2>>;
using Nested = std::map<std::string, std::vector<std::optional<std::set<int32_t>>>>;
using Lists = std::tuple<std::vector<int64_t>, std::vector<bool>, std::deque<std::string>>;
using Wide = std::vector<std::pair<std::string, std::array<int64_t, 4096>>>;

template <class T>
void RoundTrip(std::string_view bytes) {
  const std::string written = Serialize(Deserialize<T>(bytes));
  Require(written.size() <= bytes.size(), "a value holds no more than was read");
  Require(Serialize(Deserialize<T>(written)) == written, "a value survives another round");
}

void ReadGroup(std::string_view bytes) {
  const auto group = Deserialize<Group<std::string>>(bytes);
  size_t size = 0;
  for (const std::string_view value : group) size += value.size();
  Require(size <= bytes.size(), "a group holds no more than was read");
}

constexpr std::array kDecoders = {RoundTrip<Flat>, RoundTrip<Nested>, RoundTrip<Lists>,
                                  RoundTrip<Tree>, RoundTrip<Wide>,   RoundTrip<Directory>,
                                  ReadGroup};

std::vector<std::string> Seeds() {
  return {Serialize('\0', Flat{true, Color::kGreen, 1.5, 7, {"a", "bc"}}),
          Serialize('\1', Nested{{"a", {std::nullopt, std::set{1, 2}}}, {"b", {}}}),
          Serialize('\2', Lists{{1, 2}, {true, false}, {"", std::string(200, 'x')}}),
          Serialize('\3', Tree{"root", {{"left", {{"leaf", {}}}}, {"right", {}}}}),
          Serialize('\4', Wide(1)),
          Serialize('\5', Directory{{"first", {0, 100}}, {"second", {100, 50}}}),
          Serialize('\6', std::vector<std::string>{"one", "", "three"})};
}

void Decode(std::string_view input) {
  const auto type = ByteReader(input).Get<uint8_t>();
  kDecoders[type % kDecoders.size()](input.substr(1));
}

const bool kAdded = AddFuzzTarget("values", {Seeds, Decode});

}  // namespace
}  // namespace minispark::test
