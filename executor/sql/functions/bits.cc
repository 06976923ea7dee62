#include <bit>

#include "executor/sql/functions/families.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

ExprPtr ResolveBitwise(Binding& call) {
  const Type type = call.UnifyAll();
  if (type.is(TypeId::kNull)) return NullLiteral(TypeId::kInt);
  if (!type.is_integral())
    call.Mismatch(call.args.size() == 1 ? "UNEXPECTED_INPUT_TYPE" : "BINARY_OP_WRONG_TYPE",
                  "it takes integers");
  return call.MakeStrict(type);
}

// The width of the type does not matter, so it works on bytes.
template <char kOperator>
Vector Bitwise(Call& call) {
  Vector result = call.NewResult();
  const Vector left = call.args.front().Flatten();
  const Vector right = call.args.back().Flatten();
  const uint8_t* a = left.data<uint8_t>();
  const uint8_t* b = right.data<uint8_t>();
  uint8_t* __restrict out = result.mutable_data<uint8_t>();
  for (size_t i = 0, bytes = call.rows * WidthOf(call.type.layout()); i < bytes; ++i) {
    out[i] = kOperator == '&'   ? a[i] & b[i]
             : kOperator == '|' ? a[i] | b[i]
             : kOperator == '^' ? a[i] ^ b[i]
                                : ~a[i];
  }
  return result;
}

// As in Java, the distance is taken modulo the width.
template <class T>
T ShiftLeft(T number, int32_t distance) {
  return static_cast<T>(static_cast<std::make_unsigned_t<T>>(number)
                        << (distance & (8 * sizeof(T) - 1)));
}

template <class T, class Shifted>
T ShiftRight(T number, int32_t distance) {
  return static_cast<T>(static_cast<Shifted>(number) >> (distance & (8 * sizeof(T) - 1)));
}

int32_t CountBits(int64_t number) { return std::popcount(static_cast<uint64_t>(number)); }
int32_t CountTruth(bool truth) { return truth; }

template <class T>
int8_t GetBit(T number, int32_t place) {
  if (place >= 0 && place < 8 * sizeof(T)) return static_cast<int8_t>(number >> place & 1);
  throw SqlError("INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE",
                 "A number of " + std::to_string(8 * sizeof(T)) + " bits has no bit " +
                     std::to_string(place) + ".");
}

// A bitmap has room for this many numbers, and the buckets of positive ones count from 1.
constexpr int64_t kBitmapBits = 32'768;

int64_t BitmapBucket(int64_t number) {
  return number > 0 ? 1 + (number - 1) / kBitmapBits : number / kBitmapBits;
}

int64_t BitmapPosition(int64_t number) {
  return number > 0 ? (number - 1) % kBitmapBits : -(number % kBitmapBits);
}

int64_t CountBitmap(Binary bitmap) {
  int64_t count = 0;
  for (const uint8_t byte : bitmap.bytes) count += std::popcount(byte);
  return count;
}

}  // namespace

void RegisterBitFunctions(FunctionRegistry& registry) {
  registry.Add("&", 2, 2, ResolveBitwise, Bitwise<'&'>);
  registry.Add("|", 2, 2, ResolveBitwise, Bitwise<'|'>);
  registry.Add("^", 2, 2, ResolveBitwise, Bitwise<'^'>);
  registry.Add("~", 1, 1, ResolveBitwise, Bitwise<'~'>);
  registry.AddScalar<ShiftLeft<int32_t>>("shiftleft");
  registry.AddScalar<ShiftLeft<int64_t>>("shiftleft");
  registry.AddScalar<ShiftRight<int32_t, int32_t>>("shiftright");
  registry.AddScalar<ShiftRight<int64_t, int64_t>>("shiftright");
  registry.AddScalar<ShiftRight<int32_t, uint32_t>>("shiftrightunsigned");
  registry.AddScalar<ShiftRight<int64_t, uint64_t>>("shiftrightunsigned");
  registry.AddScalar<CountBits>("bit_count");
  registry.AddScalar<CountTruth>("bit_count");
  registry.AddScalar<GetBit<int32_t>>("bit_get");
  registry.AddScalar<GetBit<int64_t>>("bit_get");
  registry.AddScalar<BitmapBucket>("bitmap_bucket_number");
  registry.AddScalar<BitmapPosition>("bitmap_bit_position");
  registry.AddScalar<CountBitmap>("bitmap_count");
  registry.AddAlias("getbit", "bit_get");
  registry.AddAlias("<<", "shiftleft");
  registry.AddAlias(">>", "shiftright");
  registry.AddAlias(">>>", "shiftrightunsigned");
}

}  // namespace minispark::sql
