// Finds bytes 64 at a time, with the widest vectors that this machine has. Bit i is for byte i.
#pragma once

#include <cstddef>
#include <cstdint>

namespace minispark::internal {

// One mask of line feeds and carriage returns for each whole block of 64 bytes.
void MarkLineBreaks(const char* text, size_t blocks, uint64_t* masks);

// Of the first 64 bytes of a text of at least one. Bits past its end are set.
uint64_t MarkWhitespace(const char* text, size_t size);

}  // namespace minispark::internal
