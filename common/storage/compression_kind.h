#pragma once

namespace minispark {

enum class Compression { kNone, kGzip, kZstd };

}  // namespace minispark
