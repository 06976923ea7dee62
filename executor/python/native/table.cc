#include "table.h"

#include <span>
#include <utility>

namespace minispark::python {
namespace {

bool IsNumber(PyObject* value) { return PyLong_CheckExact(value) || PyFloat_CheckExact(value); }

bool IsImmutable(PyObject* value) {
  return IsNumber(value) || value == Py_None || PyUnicode_CheckExact(value);
}

Object Created(Object value, const Combiner& combiner) {
  if (combiner.merge == Py_None) return Object(Py_BuildValue("[O]", value.get()));
  if (combiner.create == Py_None) return value;
  return Object(PyObject_CallFunctionObjArgs(combiner.create, value.get(), nullptr));
}

bool Merge(Object& known, PyObject* value, const Combiner& combiner) {
  if (combiner.merge == Py_None) return PyList_Append(known.get(), value) == 0;
  Object merged(combiner.merge_adds && IsNumber(value) && IsNumber(known.get())
                    ? PyNumber_Add(known.get(), value)
                    : PyObject_CallFunctionObjArgs(combiner.merge, known.get(), value, nullptr));
  if (merged == nullptr) return false;
  known = std::move(merged);
  return true;
}

}  // namespace

bool Table::Add(PyObject* key, PyObject* value, const Combiner& combiner) {
  const Py_hash_t hash = PyObject_Hash(key);
  if (hash == -1) return false;
  // An integer is its own hash.
  const auto mixed = static_cast<uint32_t>(hash * 0x9E3779B97F4A7C15 >> 32);
  __builtin_prefetch(&SlotAt(mixed));
  waiting_[waiting_count_++] = {{Shared(key), Shared(value)}, mixed};
  return (waiting_count_ < waiting_.size() && IsImmutable(value)) || Flush(combiner);
}

bool Table::Flush(const Combiner& combiner) {
  const std::span batch(waiting_.data(), std::exchange(waiting_count_, 0));
  for (const Waiting& waiting : batch) {
    if (const Slot slot = SlotAt(waiting.hash); slot.number != 0)
      __builtin_prefetch(&entries_[slot.number - 1]);
  }
  for (const Waiting& waiting : batch) {
    if (const Slot slot = SlotAt(waiting.hash); slot.number != 0 && slot.hash == waiting.hash) {
      const Entry& entry = entries_[slot.number - 1];
      __builtin_prefetch(entry.key.get());
      __builtin_prefetch(reinterpret_cast<const char*>(entry.key.get()) + 56);
      __builtin_prefetch(entry.value.get());
    }
  }
  for (Waiting& waiting : batch) {
    if (!Combine(std::move(waiting), combiner)) return false;
  }
  return true;
}

bool Table::Combine(Waiting waiting, const Combiner& combiner) {
  auto& [key, value] = waiting.pair;
  size_t place = waiting.hash;
  for (; SlotAt(place).number != 0; ++place) {
    if (SlotAt(place).hash != waiting.hash) continue;
    Entry& entry = entries_[SlotAt(place).number - 1];
    const int is_equal = PyObject_RichCompareBool(entry.key.get(), key.get(), Py_EQ);
    if (is_equal != 0) return is_equal > 0 && Merge(entry.value, value.get(), combiner);
  }
  Object created = Created(std::move(value), combiner);
  if (created == nullptr) return false;
  entries_.push_back({std::move(key), std::move(created)});
  SlotAt(place) = {waiting.hash, static_cast<uint32_t>(entries_.size())};
  if (2 * entries_.size() > slots_.size()) Grow();
  return true;
}

void Table::Grow() {
  for (const Slot slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (slot.number == 0) continue;
    size_t place = slot.hash;
    while (SlotAt(place).number != 0) ++place;
    SlotAt(place) = slot;
  }
}

}  // namespace minispark::python
