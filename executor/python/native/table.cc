#include "table.h"

#include <algorithm>
#include <utility>

#include "common/huge_pages.h"

namespace minispark::python {
namespace {

bool IsNumber(PyObject* value) { return PyLong_CheckExact(value) || PyFloat_CheckExact(value); }

bool IsScalar(PyObject* value) {
  return PyUnicode_CheckExact(value) || IsNumber(value) || value == Py_None;
}

bool IsImmutable(PyObject* value) {
  if (!PyTuple_CheckExact(value)) return IsScalar(value);
  for (Py_ssize_t at = PyTuple_Size(value); at-- > 0;) {
    if (!IsScalar(PyTuple_GetItem(value, at))) return false;
  }
  return true;
}

bool MayPassForText(PyObject* key) { return !IsScalar(key) && !PyTuple_CheckExact(key); }

// An integer is its own hash.
uint32_t Mixed(Py_hash_t hash) { return hash * 0x9E3779B97F4A7C15 >> 32; }

template <class T>
void ReserveHugePages(std::vector<T>& items, size_t count) {
  std::vector<T> larger;
  larger.reserve(count);
  AdviseHugePages(larger.data(), count * sizeof(T));
  std::ranges::move(items, std::back_inserter(larger));
  items.swap(larger);
}

Held HeldValue(PyObject* value, const Combiner& combiner) {
  return combiner.list ? Held(Shared(value)) : Held::OfNumber(value);
}

bool Append(PyObject* lists, Py_ssize_t at, PyObject* value) {
  PyObject* list = PyTuple_GetItem(lists, at);
  return list != nullptr && PyList_Append(list, value) == 0;
}

// Makes a combined value of a key's first.
bool Create(Held& value, const Combiner& combiner) {
  if (combiner.create == Py_None) return true;
  const Object first = value.Get();
  if (first == nullptr) return false;
  const Object created(combiner.list
                           ? PyObject_CallNoArgs(combiner.create)
                           : PyObject_CallFunctionObjArgs(combiner.create, first.get(), nullptr));
  if (created == nullptr) return false;
  value = HeldValue(created.get(), combiner);
  return !combiner.list || Append(created.get(), *combiner.list, first.get());
}

bool Merge(Held& known, const Held& value, const Combiner& combiner) {
  if (combiner.merge_adds && known.TryAdd(value)) return true;
  if (combiner.list) return Append(known.object(), *combiner.list, value.object());
  const Object left = known.Get();
  const Object right = value.Get();
  if (left == nullptr || right == nullptr) return false;
  const Object merged(
      combiner.merge_adds && IsNumber(left.get()) && IsNumber(right.get())
          ? PyNumber_Add(left.get(), right.get())
          : PyObject_CallFunctionObjArgs(combiner.merge, left.get(), right.get(), nullptr));
  if (merged == nullptr) return false;
  known = HeldValue(merged.get(), combiner);
  return true;
}

}  // namespace

bool Table::Add(PyObject* key, PyObject* value, const Combiner& combiner) {
  if (has_own_text_hash_ && MayPassForText(key) && !(Flush(combiner) && HashTextsAsPythonDoes()))
    return false;
  Waiting& waiting = waiting_[waiting_count_];
  waiting.key = Held::OfKey(key);
  const bool is_own = has_own_text_hash_ && waiting.key.is_text();
  const Py_hash_t hash = is_own ? waiting.key.HashOfText() >> 1 : PyObject_Hash(key);
  if (hash == -1) return false;
  waiting.hash = Mixed(hash);
  waiting.value = HeldValue(value, combiner);
  const bool may_wait = combiner.list || IsImmutable(value);
  return (++waiting_count_ < waiting_.size() && may_wait) || Flush(combiner);
}

bool Table::Flush(const Combiner& combiner) {
  const std::span batch(waiting_.data(), std::exchange(waiting_count_, 0));
  Prefetch(batch, combiner);
  return std::ranges::all_of(batch, [&](Waiting& waiting) { return Combine(waiting, combiner); });
}

const Table::Entry* Table::Guess(const Waiting& waiting) {
  const Slot slot = SlotAt(waiting.hash);
  return slot.number != 0 && slot.hash == waiting.hash ? &entries_[slot.number - 1] : nullptr;
}

// Each loop follows one more pointer.
void Table::Prefetch(std::span<const Waiting> batch, const Combiner& combiner) {
  for (const Waiting& waiting : batch) __builtin_prefetch(&SlotAt(waiting.hash));
  for (const Waiting& waiting : batch) {
    const Slot slot = SlotAt(waiting.hash);
    __builtin_prefetch(entries_.data() + (slot.number - (slot.number != 0)));
  }
  for (const Waiting& waiting : batch) {
    if (waiting.key.object() == nullptr && waiting.value.object() == nullptr) continue;
    if (const Entry* entry = Guess(waiting)) {
      __builtin_prefetch(entry->key.object());
      __builtin_prefetch(entry->value.object());
    }
  }
  if (!combiner.list) return;
  for (const Waiting& waiting : batch) {
    if (const Entry* entry = Guess(waiting))
      __builtin_prefetch(PyTuple_GetItem(entry->value.object(), *combiner.list));
  }
}

bool Table::Combine(Waiting& waiting, const Combiner& combiner) {
  Entry pair = {std::move(waiting.key), std::move(waiting.value)};
  size_t place = waiting.hash;
  for (; SlotAt(place).number != 0; ++place) {
    if (SlotAt(place).hash != waiting.hash) continue;
    Entry& entry = entries_[SlotAt(place).number - 1];
    const int is_equal = entry.key.Equals(pair.key);
    if (is_equal != 0) return is_equal > 0 && Merge(entry.value, pair.value, combiner);
  }
  if (!Create(pair.value, combiner)) return false;
  entries_.push_back(std::move(pair));
  SlotAt(place) = {waiting.hash, static_cast<uint32_t>(entries_.size())};
  if (2 * entries_.size() >= slots_.size()) {
    ReserveHugePages(entries_, slots_.size());
    Rehash(2 * slots_.size());
  }
  return true;
}

bool Table::HashTextsAsPythonDoes() {
  has_own_text_hash_ = false;
  for (Slot& slot : slots_) {
    if (slot.number == 0 || !entries_[slot.number - 1].key.is_text()) continue;
    const Object text = entries_[slot.number - 1].key.Get();
    if (text == nullptr) return false;
    slot.hash = Mixed(PyObject_Hash(text.get()));
  }
  Rehash(slots_.size());
  return true;
}

void Table::Rehash(size_t slots) {
  const std::vector<Slot> old = std::exchange(slots_, {});
  ReserveHugePages(slots_, slots);
  slots_.resize(slots);
  for (const Slot slot : old) {
    if (slot.number == 0) continue;
    size_t place = slot.hash;
    while (SlotAt(place).number != 0) ++place;
    SlotAt(place) = slot;
  }
}

}  // namespace minispark::python
