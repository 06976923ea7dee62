// `_minispark`: the loops that a Python worker runs for each row of a shuffle. `_minispark.pyi`
// says what each does.
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <new>

#include "order.h"
#include "table.h"

namespace minispark::python {
namespace {

Py_hash_t HashOf(PyObject* key, PyObject* of_others) {
  if (PyUnicode_CheckExact(key) || PyLong_CheckExact(key)) return PyObject_Hash(key);
  // Python hashes these two by their addresses.
  if (key == Py_None || (PyFloat_Check(key) && std::isnan(PyFloat_AsDouble(key)))) return 0;
  if (PyFloat_CheckExact(key) || PyBytes_CheckExact(key)) return PyObject_Hash(key);
  if (!PyTuple_Check(key)) {
    const Object hash(PyObject_CallFunctionObjArgs(of_others, key, nullptr));
    return hash == nullptr ? -1 : PyLong_AsSsize_t(hash.get());
  }
  if (Py_EnterRecursiveCall(" in a key") != 0) return -1;
  uint64_t mixed = PyTuple_Size(key);
  Py_hash_t part = 0;
  for (Py_ssize_t at = 0; at < PyTuple_Size(key) && part != -1; ++at) {
    part = HashOf(PyTuple_GetItem(key, at), of_others);
    mixed = (mixed ^ part) * 0x9E3779B97F4A7C15;
    mixed ^= mixed >> 32;
  }
  Py_LeaveRecursiveCall();
  // Never -1.
  return part == -1 ? -1 : static_cast<Py_hash_t>(mixed >> 4);
}

// Calls `use(pair, key, value)` on at most `most` pairs, and gives how many there were.
template <class Use>
PyObject* ForEachPair(PyObject* pairs, Py_ssize_t most, bool may_be_longer, const Use& use) {
  Py_ssize_t count = 0;
  for (; count < most; ++count) {
    Object pair(PyIter_Next(pairs));
    if (pair == nullptr) break;
    const Object both(PyTuple_CheckExact(pair.get()) ? Py_NewRef(pair.get())
                                                     : PySequence_Tuple(pair.get()));
    const Py_ssize_t size = both == nullptr ? 0 : PyTuple_Size(both.get());
    if (size < 2 || (size > 2 && !may_be_longer)) {
      PyErr_Clear();
      return PyErr_Format(PyExc_ValueError, "expected a pair of key and value, not %.200R",
                          pair.get());
    }
    if (!use(both.get(), PyTuple_GetItem(both.get(), 0), PyTuple_GetItem(both.get(), 1)))
      return nullptr;
  }
  return PyErr_Occurred() != nullptr ? nullptr : PyLong_FromSsize_t(count);
}

PyObject* StableHash(PyObject* /*module*/, PyObject* args) {
  PyObject* key = nullptr;
  PyObject* of_others = nullptr;
  if (PyArg_ParseTuple(args, "OO", &key, &of_others) == 0) return nullptr;
  const Py_hash_t hash = HashOf(key, of_others);
  return hash == -1 ? nullptr : PyLong_FromSsize_t(hash);
}

Table* TableIn(PyObject* capsule) {
  return static_cast<Table*>(PyCapsule_GetPointer(capsule, "table"));
}

PyObject* NewTable(PyObject* /*module*/, PyObject* /*args*/) {
  return PyCapsule_New(new Table, "table", [](PyObject* capsule) { delete TableIn(capsule); });
}

PyObject* Combine(PyObject* /*module*/, PyObject* args) try {
  PyObject* capsule = nullptr;
  PyObject* pairs = nullptr;
  Py_ssize_t most = 0;
  Combiner combiner;
  int merge_adds = 0;
  if (PyArg_ParseTuple(args, "OOnOOp", &capsule, &pairs, &most, &combiner.create, &combiner.merge,
                       &merge_adds) == 0)
    return nullptr;
  combiner.merge_adds = merge_adds != 0;
  if (PyLong_CheckExact(combiner.merge)) combiner.list = PyLong_AsSsize_t(combiner.merge);
  Table* table = TableIn(capsule);
  if (table == nullptr) return nullptr;
  Object count(ForEachPair(pairs, most, /*may_be_longer=*/combiner.list.has_value(),
                           [&](PyObject* /*pair*/, PyObject* key, PyObject* value) {
                             return table->Add(key, value, combiner);
                           }));
  return count != nullptr && table->Flush(combiner) ? count.release() : nullptr;
} catch (const std::bad_alloc&) {
  return PyErr_NoMemory();
}

PyObject* Items(PyObject* /*module*/, PyObject* args) {
  PyObject* capsule = nullptr;
  Py_ssize_t start = 0;
  Py_ssize_t most = 0;
  if (PyArg_ParseTuple(args, "Onn", &capsule, &start, &most) == 0) return nullptr;
  const Table* table = TableIn(capsule);
  if (table == nullptr) return nullptr;
  const Py_ssize_t left = start < 0 ? 0 : std::ssize(table->entries()) - start;
  const Py_ssize_t count = std::max<Py_ssize_t>(0, std::min(most, left));
  Object items(PyList_New(count));
  for (Py_ssize_t at = 0; items != nullptr && at < count; ++at) {
    const auto& [key, value] = table->entries()[start + at];
    const Object first = key.Get();
    const Object second = value.Get();
    PyObject* pair = first && second ? PyTuple_Pack(2, first.get(), second.get()) : nullptr;
    if (pair == nullptr) return nullptr;
    PyList_SetItem(items.get(), at, pair);
  }
  return items.release();
}

// Gives -1 for an error.
Py_ssize_t BucketOf(PyObject* key, Py_ssize_t count, PyObject* function, PyObject* of_others) {
  if (function == Py_None) {
    const Py_hash_t hash = HashOf(key, of_others);
    return hash == -1 ? -1 : (hash % count + count) % count;
  }
  const Object number(PyObject_CallFunctionObjArgs(function, key, nullptr));
  const Object divisor(number ? PyLong_FromSsize_t(count) : nullptr);
  const Object place(divisor ? PyNumber_Remainder(number.get(), divisor.get()) : nullptr);
  const Py_ssize_t at = place ? PyNumber_AsSsize_t(place.get(), nullptr) : -1;
  if (at >= 0 && at < count) return at;
  if (PyErr_Occurred() == nullptr)
    PyErr_Format(PyExc_ValueError, "%.200R is no partition", number.get());
  return -1;
}

PyObject* Scatter(PyObject* /*module*/, PyObject* args) {
  PyObject* buckets = nullptr;
  PyObject* pairs = nullptr;
  PyObject* of_others = nullptr;
  Py_ssize_t most = 0;
  PyObject* function = nullptr;
  if (PyArg_ParseTuple(args, "O!OnOO", &PyList_Type, &buckets, &pairs, &most, &function,
                       &of_others) == 0)
    return nullptr;
  const Py_ssize_t count = PyList_Size(buckets);
  if (count == 0) return PyErr_Format(PyExc_ValueError, "there must be a bucket");
  // As in Spark, a join ignores what follows the value.
  return ForEachPair(
      pairs, most, /*may_be_longer=*/true, [&](PyObject* pair, PyObject* key, PyObject* /*value*/) {
        const Py_ssize_t place = BucketOf(key, count, function, of_others);
        return place >= 0 && PyList_Append(PyList_GetItem(buckets, place), pair) == 0;
      });
}

// Counts `values` down for each one within it.
bool IsSmallAndPlain(PyObject* value, int& values) {
  constexpr Py_ssize_t kMostCharacters = 64;
  if (--values < 0) return false;
  if (PyUnicode_CheckExact(value)) return PyUnicode_GetLength(value) <= kMostCharacters;
  if (!PyTuple_CheckExact(value))
    return PyLong_CheckExact(value) || PyFloat_CheckExact(value) || value == Py_None ||
           PyBool_Check(value);
  for (Py_ssize_t at = 0, size = PyTuple_Size(value); at < size; ++at) {
    if (!IsSmallAndPlain(PyTuple_GetItem(value, at), values)) return false;
  }
  return true;
}

PyObject* ArePlain(PyObject* /*module*/, PyObject* rows) {
  constexpr int kMostValues = 16;
  if (!PyList_CheckExact(rows)) Py_RETURN_FALSE;
  for (Py_ssize_t at = 0, size = PyList_Size(rows); at < size; ++at) {
    if (int values = kMostValues; !IsSmallAndPlain(PyList_GetItem(rows, at), values))
      Py_RETURN_FALSE;
  }
  Py_RETURN_TRUE;
}

PyObject* Order(PyObject* /*module*/, PyObject* args) try {
  PyObject* pairs = nullptr;
  int descending = 0;
  if (PyArg_ParseTuple(args, "O!p", &PyList_Type, &pairs, &descending) == 0) return nullptr;
  return OrderOf(pairs, descending != 0).release();
} catch (const std::bad_alloc&) {
  return PyErr_NoMemory();
}

PyObject* KeepFreedMemory(PyObject* /*module*/, PyObject* /*args*/) {
  constexpr int kBytes = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kBytes);
  mallopt(M_TRIM_THRESHOLD, kBytes);
  Py_RETURN_NONE;
}

PyObject* ReturnFreedMemory(PyObject* /*module*/, PyObject* /*args*/) {
  // That also empties Python's lists of spare objects, each of which may hold on to an arena.
  PyGC_Collect();
  malloc_trim(0);
  Py_RETURN_NONE;
}

PyMethodDef methods[] = {{"stable_hash", StableHash, METH_VARARGS},
                         {"new_table", NewTable, METH_NOARGS},
                         {"combine", Combine, METH_VARARGS},
                         {"items", Items, METH_VARARGS},
                         {"scatter", Scatter, METH_VARARGS},
                         {"are_plain", ArePlain, METH_O},
                         {"order_of", Order, METH_VARARGS},
                         {"return_freed_memory", ReturnFreedMemory, METH_NOARGS},
                         {"keep_freed_memory", KeepFreedMemory, METH_NOARGS},
                         {}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_minispark", nullptr, -1, methods};

}  // namespace
}  // namespace minispark::python

PyMODINIT_FUNC PyInit__minispark() { return PyModule_Create(&minispark::python::definition); }
