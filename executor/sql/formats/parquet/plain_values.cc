#include "executor/sql/formats/parquet/plain_values.h"

#include "common/columnar/sql_error.h"
#include "executor/sql/functions/calendar.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {
namespace {

constexpr int64_t kJulianDayOf1970 = 2'440'588;

// A page larger than this has left the cache by the time that it is decompressed.
constexpr size_t kLargestCachedPage = 2 << 20;
constexpr int kPrefetchDistance = 4 << 10;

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

void SetDecimal(const char* bytes, size_t size, Layout layout, char* out, int index) {
  if (size == 0) throw DamagedData("A decimal has no digits.");
  // Any more bytes repeat the sign.
  const size_t width = std::min(size, sizeof(Int128));
  bytes += size - width;
  const __uint128_t high = __builtin_bswap64(LoadAs<uint64_t>(bytes));
  const Int128 number =
      static_cast<Int128>(high << 64 | __builtin_bswap64(LoadAs<uint64_t>(bytes + 8))) >>
      (128 - 8 * width);
  if (layout == Layout::kInt64) {
    reinterpret_cast<int64_t*>(out)[index] = static_cast<int64_t>(number);
  } else {
    reinterpret_cast<Int128*>(out)[index] = number;
  }
}

int64_t MicrosAt(const char* bytes, PlainForm::Kind kind) {
  const auto time = LoadAs<int64_t>(bytes);
  if (kind == PlainForm::Kind::kMillis) return ScaleUp(time, 1000);
  if (kind == PlainForm::Kind::kNanos) return FloorDiv(time, 1000);
  // Spark lets this wrap around, both when it writes and when it reads.
  const uint64_t days = LoadAs<int32_t>(bytes + sizeof time) - kJulianDayOf1970;
  return static_cast<int64_t>(days * kMicrosPerDay + time / 1000);
}

}  // namespace

void ThrowShortPage() { throw DamagedData("A page ends before its last value."); }

template <class Visit>
void PlainDecoder::ReadSized(const RowSet& values, Visit visit) {
  const char* next = page_.data();
  const char* const end = next + page_.size();
  int64_t position = position_;
  const bool is_cold = page_.size() > kLargestCachedPage;
  const auto pass = [&] {
    // Each length leads to the next, so the processor cannot run ahead by itself.
    if (is_cold) {
      for (int line = 0; line < 4; ++line) __builtin_prefetch(next + kPrefetchDistance + 64 * line);
    }
    const auto size = LoadAs<uint32_t>(next);
    if (int64_t{size} + 4 > end - next) ThrowShortPage();
    next += size + sizeof size;
    ++position;
    return size;
  };
  ForEachRow(values, [&](int i, int64_t value) {
    for (int64_t skipped = value - position; skipped > 0; --skipped) pass();
    const uint32_t size = pass();
    visit(i, next - size, size);
  });
  page_ = {next, end};
  position_ = position;
}

void PlainDecoder::Read(const RowSet& values, char* out) {
  using Kind = PlainForm::Kind;
  if (values.count == 0) return;
  const auto set_text = [out](int i, const char* bytes, uint32_t size) {
    reinterpret_cast<Text*>(out)[i] = Text::OfPadded(bytes, size);
  };
  const auto set_decimal = [out, layout = layout_](int i, const char* bytes, uint32_t size) {
    SetDecimal(bytes, size, layout, out, i);
  };
  if (form_.kind == Kind::kText) return ReadSized(values, set_text);
  if (form_.kind == Kind::kSizedBigEndian) return ReadSized(values, set_decimal);
  const int width = form_.width;
  if ((values[values.count - 1] + 1) * width > page_.size()) ThrowShortPage();
  const char* page = page_.data();
  const bool is_short = width == sizeof(int32_t);
  if (form_.IsVerbatim(layout_)) {
    (width == 1 ? Convert<int8_t, int8_t>
     : is_short ? Convert<int32_t, int32_t>
                : Convert<int64_t, int64_t>)(page, values, out);
  } else if (form_.kind == Kind::kSigned) {
    ConvertInt32(page, values, layout_, out);
  } else if (form_.kind == Kind::kUnsigned) {
    (is_short ? Convert<uint32_t, int64_t> : Convert<uint64_t, Int128>)(page, values, out);
  } else if (form_.kind == Kind::kBigEndian) {
    ForEachRow(values, [=](int i, int64_t value) { set_decimal(i, page + value * width, width); });
  } else if (form_.kind == Kind::kFixedText) {
    ForEachRow(values, [=](int i, int64_t value) { set_text(i, page + value * width, width); });
  } else {
    ForEachRow(values, [&](int i, int64_t value) {
      reinterpret_cast<int64_t*>(out)[i] = MicrosAt(page + value * width, form_.kind);
    });
  }
}

}  // namespace minispark::sql
