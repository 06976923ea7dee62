#pragma once

namespace minispark::python {

// Python takes the memory for small objects a mebibyte at a time. From now on it gets halves of
// huge pages, which are faster both to fill and to read at random. Needs the interpreter's lock.
void PutArenasOnHugePages();

}  // namespace minispark::python
