#pragma once

namespace minispark {

enum class Compression { kNone, kGzip, kZstd };

// Whether what is written must survive a power failure once it is closed or published.
enum class Durability { kCached, kSynced };

}  // namespace minispark
