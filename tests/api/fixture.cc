#include "tests/api/fixture.h"

#include <numeric>

namespace minispark::test {
namespace {

Context* context = nullptr;

}  // namespace

Context& sc() { return *context; }

std::vector<int> Iota(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace minispark::test

int main(int argc, char** argv) {
  return minispark::Run(argc, argv, [&](minispark::Context& sc, minispark::Args) {
    minispark::test::context = &sc;
    testing::InitGoogleMock(&argc, argv);
    return RUN_ALL_TESTS();
  });
}
