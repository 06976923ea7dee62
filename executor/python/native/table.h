#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "objects.h"

namespace minispark::python {

// How the values of one key are combined. `_minispark.pyi` describes them.
struct Combiner {
  PyObject* create = nullptr;
  PyObject* merge = nullptr;
  bool merge_adds = false;
};

// A dict of combined values. It looks a key up once for each pair, and many keys side by side, so
// that their cache misses overlap.
class Table {
 public:
  struct Entry {
    Object key;
    Object value;
  };

  // The pair may wait for `Flush`, unless its value could change until then.
  bool Add(PyObject* key, PyObject* value, const Combiner& combiner);
  bool Flush(const Combiner& combiner);
  // In the order in which their keys first came.
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  struct Slot {
    uint32_t hash = 0;
    // Its entry's place plus one, or 0 if it is free.
    uint32_t number = 0;
  };
  struct Waiting {
    Entry pair;
    uint32_t hash = 0;
  };

  Slot& SlotAt(size_t place) { return slots_[place & (slots_.size() - 1)]; }
  bool Combine(Waiting waiting, const Combiner& combiner);
  void Grow();

  std::vector<Entry> entries_;
  // A power of two, and at most half full.
  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::array<Waiting, 32> waiting_;
  size_t waiting_count_ = 0;
};

}  // namespace minispark::python
