// What the tests of the public API share. They all run in the driver of one application, so a
// function given to an RDD may run in another process: assert on what comes back, not inside it.
#pragma once

#include <gmock/gmock.h>
#include <minispark.h>

#include <vector>

#include "tests/support/files.h"
#include "tests/support/matchers.h"

namespace minispark::test {

Context& sc();

// 0 to `count` - 1.
std::vector<int> Iota(int count);

}  // namespace minispark::test
