#pragma once

#include <utility>

#include "common/serialization/hash.h"
#include "objects.h"

namespace minispark::python {

// An object that a table keeps. A short `str` or an `int` of 64 bits may be kept by value, so that
// neither comparing nor adding it touches other memory.
class Held {
 public:
  Held() = default;
  explicit Held(Object object) : words_{reinterpret_cast<uintptr_t>(object.release()), 0} {}
  Held(Held&& other) noexcept : words_(std::exchange(other.words_, {})) {}
  Held& operator=(Held&& other) noexcept {
    std::swap(words_, other.words_);
    return *this;
  }
  ~Held() { Py_XDECREF(object()); }

  // By value if it is such an `int`.
  static Held OfNumber(PyObject* value) {
    const std::optional<int64_t> number = IntegerOf(value);
    return number ? Held(Words{static_cast<uint64_t>(*number), kInteger}) : Held(Shared(value));
  }

  // By value if it can be.
  static Held OfKey(PyObject* key) {
    if (!PyUnicode_CheckExact(key)) return OfNumber(key);
    if (PyUnicode_GetLength(key) <= Words::kMaxSize) {
      Py_ssize_t size = 0;
      const char* text = PyUnicode_AsUTF8AndSize(key, &size);
      // A lone surrogate has no UTF-8.
      if (text == nullptr) PyErr_Clear();
      if (text != nullptr && size <= Words::kMaxSize) return Held(Words::Of({text, text + size}));
    }
    return Held(Shared(key));
  }

  // Null if it is kept by value.
  PyObject* object() const {
    return words_.high == 0 ? std::bit_cast<PyObject*>(words_.low) : nullptr;
  }
  bool is_integer() const { return words_.high == kInteger; }
  bool is_text() const { return words_.high != 0 && !is_integer(); }
  uint64_t HashOfText() const { return words_.Hash(); }

  Object Get() const {
    if (is_integer()) return Object(PyLong_FromLongLong(static_cast<int64_t>(words_.low)));
    if (!is_text()) return Shared(object());
    return Object(PyUnicode_FromStringAndSize(words_.view().data(), std::ssize(words_.view())));
  }

  // As `==` in a dict: 1, 0, or -1 for an error.
  int Equals(const Held& other) const {
    if (words_.low == other.words_.low && words_.high == other.words_.high) return 1;
    if (words_.high != 0 && other.words_.high != 0) return 0;
    const Object left = Get();
    const Object right = other.Get();
    return left && right ? PyObject_RichCompareBool(left.get(), right.get(), Py_EQ) : -1;
  }

  // False, and unchanged, unless both and their sum are integers of 64 bits.
  bool TryAdd(const Held& other) {
    int64_t sum = 0;
    if (!is_integer() || !other.is_integer() ||
        __builtin_add_overflow(static_cast<int64_t>(words_.low),
                               static_cast<int64_t>(other.words_.low), &sum))
      return false;
    words_.low = sum;
    return true;
  }

 private:
  using Words = internal::ShortText;
  // No text has this, nor 0, as its second word.
  static constexpr uint64_t kInteger = 1;

  explicit Held(Words words) : words_(words) {}

  Words words_;
};

}  // namespace minispark::python
