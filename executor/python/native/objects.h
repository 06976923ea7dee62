// Python's stable interface. Whatever uses it gives -1, false or null with an exception set.
#pragma once

#define Py_LIMITED_API 0x030B0000
#include <Python.h>

#include <memory>

namespace minispark::python {

struct Release {
  void operator()(PyObject* object) const { Py_DECREF(object); }
};
using Object = std::unique_ptr<PyObject, Release>;

inline Object Shared(PyObject* object) { return Object(Py_XNewRef(object)); }

}  // namespace minispark::python
