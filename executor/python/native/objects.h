// Python's stable interface. Whatever uses it gives -1, false or null with an exception set.
#pragma once

#define Py_LIMITED_API 0x030B0000
#include <Python.h>

#include <memory>
#include <optional>

namespace minispark::python {

struct Release {
  void operator()(PyObject* object) const { Py_DECREF(object); }
};
using Object = std::unique_ptr<PyObject, Release>;

inline Object Shared(PyObject* object) { return Object(Py_XNewRef(object)); }

// Only of an `int` itself, that fits.
inline std::optional<int64_t> IntegerOf(PyObject* object) {
  if (!PyLong_CheckExact(object)) return std::nullopt;
  int overflow = 0;
  const int64_t number = PyLong_AsLongLongAndOverflow(object, &overflow);
  return overflow == 0 ? std::optional(number) : std::nullopt;
}

}  // namespace minispark::python
