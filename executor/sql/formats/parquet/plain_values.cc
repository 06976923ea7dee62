#include "executor/sql/formats/parquet/plain_values.h"

#include "common/columnar/sql_error.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {
namespace {

constexpr int64_t kJulianDayOf1970 = 2'440'588;

[[noreturn]] void ThrowShortPage() { throw DamagedData("A page ends before its last value."); }

template <class From, class To>
void Convert(const char* __restrict page, const RowSet& values, char* __restrict out) {
  ForEachRow(values, [=](int i, int64_t value) {
    reinterpret_cast<To*>(out)[i] = static_cast<To>(LoadAs<From>(page + value * sizeof(From)));
  });
}

void ConvertInt32(const char* page, const RowSet& values, Layout layout, char* out) {
  if (layout == Layout::kInt8) return Convert<int32_t, int8_t>(page, values, out);
  if (layout == Layout::kInt16) return Convert<int32_t, int16_t>(page, values, out);
  Convert<int32_t, int64_t>(page, values, out);
}

void ConvertBigEndian(const char* page, int width, const RowSet& values, Layout layout, char* out) {
  ForEachRow(values, [=](int i, int64_t value) {
    const char* bytes = page + value * width;
    const __uint128_t high = __builtin_bswap64(LoadAs<uint64_t>(bytes));
    const Int128 number =
        static_cast<Int128>(high << 64 | __builtin_bswap64(LoadAs<uint64_t>(bytes + 8))) >>
        (128 - 8 * width);
    if (layout == Layout::kInt64) {
      reinterpret_cast<int64_t*>(out)[i] = static_cast<int64_t>(number);
    } else {
      reinterpret_cast<Int128*>(out)[i] = number;
    }
  });
}

int64_t MicrosAt(const char* bytes, PlainForm::Kind kind) {
  const auto time = LoadAs<int64_t>(bytes);
  if (kind == PlainForm::Kind::kMillis) return ScaleUp(time, 1000);
  if (kind == PlainForm::Kind::kNanos) return ScaleDown(time, 1000);
  // Spark lets this wrap around, both when it writes and when it reads.
  const uint64_t days = LoadAs<int32_t>(bytes + sizeof time) - kJulianDayOf1970;
  return static_cast<int64_t>(days * kMicrosPerDay + time / 1000);
}

}  // namespace

int64_t ScaleUp(int64_t time, int64_t factor) {
  int64_t scaled = 0;
  if (__builtin_mul_overflow(time, factor, &scaled)) {
    throw SqlError("DATETIME_OVERFLOW", "A stored time is too large to count in microseconds.");
  }
  return scaled;
}

void PlainDecoder::Read(const RowSet& values, char* out) {
  using Kind = PlainForm::Kind;
  if (values.count == 0) return;
  if (form_.kind == Kind::kText) return ReadTexts(values, reinterpret_cast<Text*>(out));
  if ((values[values.count - 1] + 1) * form_.width > page_.size()) ThrowShortPage();
  const char* page = page_.data();
  const bool is_short = form_.width == sizeof(int32_t);
  if (form_.IsVerbatim(layout_)) {
    (is_short ? Convert<int32_t, int32_t> : Convert<int64_t, int64_t>)(page, values, out);
  } else if (form_.kind == Kind::kSigned) {
    ConvertInt32(page, values, layout_, out);
  } else if (form_.kind == Kind::kUnsigned) {
    (is_short ? Convert<uint32_t, int64_t> : Convert<uint64_t, Int128>)(page, values, out);
  } else if (form_.kind == Kind::kBigEndian) {
    ConvertBigEndian(page, form_.width, values, layout_, out);
  } else {
    ForEachRow(values, [&](int i, int64_t value) {
      reinterpret_cast<int64_t*>(out)[i] = MicrosAt(page + value * form_.width, form_.kind);
    });
  }
}

void PlainDecoder::ReadTexts(const RowSet& values, Text* out) {
  const char* next = page_.data();
  const char* const end = next + page_.size();
  int64_t position = position_;
  const auto pass = [&] {
    const auto size = LoadAs<uint32_t>(next);
    if (int64_t{size} + 4 > end - next) ThrowShortPage();
    next += size + sizeof size;
    ++position;
    return size;
  };
  ForEachRow(values, [&](int i, int64_t value) {
    while (position < value) pass();
    const uint32_t size = pass();
    out[i] = Text::OfPadded(next - size, size);
  });
  page_ = {next, end};
  position_ = position;
}

}  // namespace minispark::sql
