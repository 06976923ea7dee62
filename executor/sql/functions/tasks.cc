// The functions whose results depend on the partition and on the row's place in it. A task that
// runs again gives the same results.
#include <unistd.h>

#include <cmath>

#include "executor/sql/functions/murmur.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

// Gives the numbers that Spark gives for the same seed.
class Generator {
 public:
  explicit Generator(uint64_t seed) {
    constexpr uint32_t kHashSeed = 0x3C074A61;
    const uint64_t swapped = __builtin_bswap64(seed);
    const std::string_view bytes(reinterpret_cast<const char*>(&swapped), sizeof swapped);
    const uint32_t low = Murmur3(bytes, kHashSeed);
    state_ = uint64_t{Murmur3(bytes, low)} << 32 | low;
  }

  uint64_t Bits(int count) {
    state_ ^= state_ << 21;
    state_ ^= state_ >> 35;
    state_ ^= state_ << 4;
    return state_ & ((uint64_t{1} << count) - 1);
  }

  double Uniform() {
    const uint64_t high = Bits(26);
    return static_cast<double>(high << 27 | Bits(27)) * 0x1p-53;
  }

  // The polar method, which makes two at a time.
  double Normal() {
    if (spare_) return *std::exchange(spare_, std::nullopt);
    while (true) {
      const double x = 2 * Uniform() - 1;
      const double y = 2 * Uniform() - 1;
      const double square = x * x + y * y;
      if (square >= 1 || square == 0) continue;
      const double factor = std::sqrt(-2 * std::log(square) / square);
      spare_ = y * factor;
      return x * factor;
    }
  }

 private:
  uint64_t state_;
  std::optional<double> spare_;
};

template <TypeId kResult>
ExprPtr MakeVolatile(Binding& call) {
  const auto expr = std::make_shared<Expr>(*call.Make(kResult, false));
  expr->is_volatile = true;
  return expr;
}

template <TypeId kResult>
ExprPtr ResolveSeeded(Binding& call) {
  if (call.args.empty()) {
    int64_t seed = 0;
    if (getentropy(&seed, sizeof seed) != 0)
      throw Error("The system gives no random seed. Pass one to " + call.name + ".");
    call.args.push_back(MakeLiteral(TypeId::kLong, Value::Integer(seed)));
  }
  if (call.ExpectConstant(0, TypeId::kLong).is_null())
    call.args[0] = call.Cast(IntLiteral(0), TypeId::kLong);
  return MakeVolatile<kResult>(call);
}

Generator& GeneratorOf(Call& call) {
  return call.Remembered("", [&](std::string_view) {
    return Generator(call.args[0].At<uint64_t>(0) + call.partition);
  });
}

template <double (Generator::*kDraw)()>
Vector Random(Call& call) {
  return MapRows<>(call, [&generator = GeneratorOf(call)] { return (generator.*kDraw)(); });
}

Vector Uuid(Call& call) {
  return MapRows<>(call, [&generator = GeneratorOf(call)] {
    std::string text = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx";
    for (char& letter : text) {
      if (letter == 'x') letter = "0123456789abcdef"[generator.Bits(32) >> 28];
      if (letter == 'y') letter = "89ab"[generator.Bits(32) >> 30];
    }
    return text;
  });
}

Vector IncreasingId(Call& call) {
  int64_t& next =
      call.Remembered("", [&](std::string_view) { return int64_t{call.partition} << 33; });
  return MapRows<>(call, [&] { return next++; });
}

Vector PartitionId(Call& call) {
  return Vector::Constant(call.type, Value::Integer(call.partition), call.rows);
}

// The optimizer replaces these calls wherever the rows come from files.
Vector OutsideFiles(Call& call) {
  const Value none = call.type.is(TypeId::kString) ? Value::Bytes("") : Value::Integer(-1);
  return Vector::Constant(call.type, none, call.rows);
}

}  // namespace

void RegisterTaskFunctions(FunctionRegistry& registry) {
  registry.Add("rand", 0, 1, ResolveSeeded<TypeId::kDouble>, Random<&Generator::Uniform>);
  registry.Add("randn", 0, 1, ResolveSeeded<TypeId::kDouble>, Random<&Generator::Normal>);
  registry.Add("uuid", 0, 1, ResolveSeeded<TypeId::kString>, Uuid);
  registry.Add("monotonically_increasing_id", 0, 0, MakeVolatile<TypeId::kLong>, IncreasingId);
  registry.Add("spark_partition_id", 0, 0, MakeVolatile<TypeId::kInt>, PartitionId);
  registry.Add("input_file_name", 0, 0, MakeVolatile<TypeId::kString>, OutsideFiles);
  registry.Add("input_file_block_start", 0, 0, MakeVolatile<TypeId::kLong>, OutsideFiles);
  registry.Add("input_file_block_length", 0, 0, MakeVolatile<TypeId::kLong>, OutsideFiles);
  registry.AddAlias("random", "rand");
}

}  // namespace minispark::sql
