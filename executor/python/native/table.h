#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "held.h"

namespace minispark::python {

// How the values of one key are combined. `_minispark.pyi` describes them.
struct Combiner {
  PyObject* create = nullptr;
  PyObject* merge = nullptr;
  bool merge_adds = false;
  // What `merge` is if it is a number.
  std::optional<Py_ssize_t> list;
};

// A dict of combined values. It looks a key up once for each pair, and many keys side by side, so
// that their cache misses overlap.
class Table {
 public:
  // Never across two cache lines.
  struct alignas(32) Entry {
    Held key;
    Held value;
  };

  // The pair may wait for `Flush`, unless its value could change before it is merged.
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
    Held key;
    Held value;
    uint32_t hash = 0;
  };

  Slot& SlotAt(size_t place) { return slots_[place & (slots_.size() - 1)]; }
  // The entry that most likely has its key, or null.
  const Entry* Guess(const Waiting& waiting);
  void Prefetch(std::span<const Waiting> batch, const Combiner& combiner);
  bool Combine(Waiting& waiting, const Combiner& combiner);
  bool HashTextsAsPythonDoes();
  void Rehash(size_t slots);

  std::vector<Entry> entries_;
  // A power of two, and at most half full.
  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::array<Waiting, 128> waiting_;
  size_t waiting_count_ = 0;
  // Python's hash of a text is slow, but needed once a key of another class may equal one.
  bool has_own_text_hash_ = true;
};

}  // namespace minispark::python
