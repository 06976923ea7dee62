#include "common/serialization/bytes.h"

#include <algorithm>
#include <new>

#include "common/error.h"
#include "common/huge_pages.h"

namespace minispark {

void ByteWriter::Grow(size_t more) {
  const size_t used = size();
  const size_t wanted = std::max({used + more, capacity() + capacity() / 2, size_t{64}});
  auto* grown = static_cast<char*>(std::malloc(wanted));
  if (grown == nullptr) throw std::bad_alloc();
  AdviseHugePages(grown, wanted);
  std::copy_n(begin_, used, grown);
  std::free(begin_);
  begin_ = grown;
  next_ = grown + used;
  end_ = grown + wanted;
}

void ThrowRowTooLarge() {
  throw PermanentError("A row is larger than the limit of 1 GiB. Split it into several rows.");
}

void ThrowTruncated() { throw Error("Serialized data is cut short, or is of another type."); }

}  // namespace minispark
