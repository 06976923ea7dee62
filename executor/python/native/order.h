#pragma once

#include "objects.h"

namespace minispark::python {

// `order_of` in `_minispark.pyi`. `pairs` is a list.
Object OrderOf(PyObject* pairs, bool descending);

}  // namespace minispark::python
