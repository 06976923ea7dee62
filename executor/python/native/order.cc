#include "order.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace minispark::python {
namespace {

std::optional<double> RealOf(PyObject* key) {
  const double real = PyFloat_CheckExact(key) ? PyFloat_AsDouble(key) : NAN;
  return std::isnan(real) ? std::nullopt : std::optional(real);
}

template <class Key>
Object OrderBy(std::optional<Key> (*key_of)(PyObject*), PyObject* pairs, bool descending) {
  using Placed = std::pair<Key, int64_t>;
  const Py_ssize_t size = PyList_Size(pairs);
  std::vector<Placed> keys;
  keys.reserve(size);
  for (Py_ssize_t at = 0; at < size; ++at) {
    PyObject* pair = PyList_GetItem(pairs, at);
    const bool has_key = PyTuple_CheckExact(pair) && PyTuple_Size(pair) > 0;
    const std::optional<Key> key = has_key ? key_of(PyTuple_GetItem(pair, 0)) : std::nullopt;
    if (!key) return nullptr;
    keys.emplace_back(*key, at);
  }
  if (descending) {
    std::ranges::stable_sort(keys, std::greater(), &Placed::first);
  } else {
    std::ranges::stable_sort(keys, std::less(), &Placed::first);
  }
  Object order(PyBytes_FromStringAndSize(nullptr, size * sizeof(int64_t)));
  if (order == nullptr) throw std::bad_alloc();
  std::ranges::transform(keys, reinterpret_cast<int64_t*>(PyBytes_AsString(order.get())),
                         &Placed::second);
  return order;
}

}  // namespace

Object OrderOf(PyObject* pairs, bool descending) {
  if (Object order = OrderBy(IntegerOf, pairs, descending)) return order;
  if (Object order = OrderBy(RealOf, pairs, descending)) return order;
  return Shared(Py_None);
}

}  // namespace minispark::python
