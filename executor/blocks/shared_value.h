#pragma once

#include <mutex>
#include <string>

#include "common/serialization/codec.h"
#include "common/serialization/views.h"
#include "executor/memory/text_ranges.h"

namespace minispark::internal {

// A constant that the tasks of an executor share: a broadcast, or the arguments of `Bind`.
// Thread-safe.
class SharedValue {
 public:
  virtual ~SharedValue() = default;

  // Whether the text is part of the value.
  bool Covers(std::string_view text) const {
    std::call_once(indexed_, [this] {
      ListText(ranges_);
      ranges_.Seal();
    });
    return ranges_.Covers(text);
  }

 private:
  virtual void ListText(TextRanges& ranges) const = 0;

  mutable std::once_flag indexed_;
  mutable TextRanges ranges_;
};

template <class T>
class Shared : public SharedValue {
 public:
  explicit Shared(std::string bytes) : bytes_(std::move(bytes)), value_(Deserialize<T>(bytes_)) {
    if constexpr (!HasViews<T>) std::string().swap(bytes_);
  }

  const T& value() const { return value_; }

 private:
  void ListText(TextRanges& ranges) const override {
    ForEachText(value_, [&](std::string_view text) { ranges.Add(text); });
  }

  // What views in the value point into.
  std::string bytes_;
  const T value_;
};

}  // namespace minispark::internal
