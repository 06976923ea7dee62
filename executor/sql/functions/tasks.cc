// The functions whose results depend on the partition and on the row's place in it. A task that
// runs again gives the same results.
#include <array>
#include <cmath>
#include <random>

#include "executor/sql/functions/call_helpers.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/murmur.h"
#include "executor/sql/functions/nested.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"
#include "executor/sql/functions/seeds.h"
#include "executor/sql/functions/strict_math.h"
#include "executor/sql/functions/utf8.h"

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
      const double factor = std::sqrt(-2 * StrictLog(square) / square);
      spare_ = y * factor;
      return x * factor;
    }
  }

 private:
  uint64_t state_;
  std::optional<double> spare_;
};

// What Spark draws UUIDs and shuffles from: the Mersenne Twister of Apache Commons Math.
class Twister {
 public:
  explicit Twister(uint64_t seed) : engine_(EngineFor({seed})) {}

  uint32_t Next() { return static_cast<uint32_t>(engine_()); }

  uint32_t Below(uint32_t limit) {
    uint32_t bits = Next() >> 1;
    if (std::has_single_bit(limit)) return static_cast<uint32_t>(uint64_t{limit} * bits >> 31);
    while (bits - bits % limit + (limit - 1) > INT32_MAX) bits = Next() >> 1;
    return bits % limit;
  }

 private:
  // The reference way to fill the state from a key of two words, which std::seed_seq is not.
  struct Key {
    using result_type = uint32_t;

    void generate(uint32_t* state, const uint32_t* end) const {
      const auto size = static_cast<uint32_t>(end - state);
      const auto mixed = [&](uint32_t at) { return state[at - 1] ^ state[at - 1] >> 30; };
      state[0] = 19'650'218;
      for (uint32_t i = 1; i < size; ++i) state[i] = 1'812'433'253 * mixed(i) + i;
      for (uint32_t step = 0, i = 1; step < 2 * size - 1; ++step) {
        const auto word = static_cast<uint32_t>(step % 2 == 0 ? seed >> 32 : seed);
        state[i] = step < size ? (state[i] ^ mixed(i) * 1'664'525) + word + step % 2
                               : (state[i] ^ mixed(i) * 1'566'083'941) - i;
        if (++i < size) continue;
        state[0] = state[size - 1];
        i = 1;
      }
      state[0] = uint32_t{1} << 31;
    }

    uint64_t seed;
  };

  static std::mt19937 EngineFor(Key key) { return std::mt19937(key); }

  std::mt19937 engine_;
};

template <TypeId kResult>
ExprPtr MakeVolatile(Binding& call) {
  return AsVolatile(call.Make(kResult, false));
}

// The seed is the last argument, at `place`. It is drawn here if the call has none.
void ExpectSeed(Binding& call, size_t place) {
  if (call.args.size() == place)
    call.args.push_back(MakeLiteral(TypeId::kLong, Value::Integer(DrawSeed())));
  if (call.ExpectConstant(place, TypeId::kLong).is_null())
    call.args[place] = call.Cast(IntLiteral(0), TypeId::kLong);
}

template <TypeId kResult>
ExprPtr ResolveSeeded(Binding& call) {
  ExpectSeed(call, 0);
  return MakeVolatile<kResult>(call);
}

template <class Source>
Source& SourceOf(Call& call) {
  return call.Remembered("", [&](std::string_view) {
    return Source(call.args.back().At<uint64_t>(0) + call.partition);
  });
}

template <double (Generator::*kDraw)()>
Vector Random(Call& call) {
  return MapRows<>(call, [&generator = SourceOf<Generator>(call)] { return (generator.*kDraw)(); });
}

ExprPtr Uniform(Binding& call) {
  ExpectSeed(call, 2);
  for (size_t i = 0; i < 2; ++i) call.ExpectConstant(i, Type(call.ExpectNumber(i)));
  const bool real = call.type(0).is_floating() || call.type(1).is_floating();
  const bool wide = call.type(0).is(TypeId::kDouble) || call.type(1).is(TypeId::kDouble);
  const Type type = !real  ? *OperandType(*call.args[0], *call.args[1], call.ansi())
                    : wide ? TypeId::kDouble
                           : TypeId::kFloat;
  const ExprPtr least = call.Cast(call.args[0], TypeId::kDouble);
  const ExprPtr width = Fold(call.Resolve("-", {call.Cast(call.args[1], TypeId::kDouble), least}));
  const ExprPtr above = call.Resolve("*", {width, call.Resolve("rand", {call.args[2]})});
  return call.Cast(call.Resolve("+", {least, above}), type);
}

ExprPtr ResolveRandomText(Binding& call) {
  ExpectSeed(call, 1);
  const Int128 length = call.ExpectConstant(0, TypeId::kInt).integer();
  if (length < 0) {
    throw SqlError("INVALID_PARAMETER_VALUE.LENGTH", "`randstr` cannot have a negative length.");
  }
  CheckTextSize(static_cast<int64_t>(length));
  call.args[0] = IntLiteral(static_cast<int32_t>(length));
  return MakeVolatile<TypeId::kString>(call);
}

Vector RandomText(Call& call) {
  constexpr std::string_view kLetters =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  auto& generator = SourceOf<Generator>(call);
  call.scratch.resize(call.args[0].At<int32_t>(0));
  return MapRows<>(call, [&] {
    for (char& letter : call.scratch) {
      const int64_t number = static_cast<int32_t>(generator.Bits(32));
      letter = kLetters[std::abs(number) % kLetters.size()];
    }
    return std::string_view(call.scratch);
  });
}

Vector Uuid(Call& call) {
  auto& twister = SourceOf<Twister>(call);
  return MapRows<>(call, [&] {
    std::array<uint32_t, 4> words{};
    for (uint32_t& word : words) word = twister.Next();
    int place = 0;
    for (char& letter : call.scratch = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx") {
      if (letter == '-') continue;
      const uint32_t digit = words[place / 8] >> (28 - place % 8 * 4) & 15;
      if (letter != '4') letter = kLowerDigits[letter == 'y' ? 8 + digit % 4 : digit];
      ++place;
    }
    return std::string_view(call.scratch);
  });
}

ExprPtr ResolveShuffle(Binding& call) {
  call.ExpectNested(0, TypeId::kArray);
  ExpectSeed(call, 1);
  return AsVolatile(call.Make(call.type(0), call.args[0]->nullable));
}

Vector Shuffle(Call& call) {
  auto& twister = SourceOf<Twister>(call);
  const Lists lists(call.args[0]);
  std::vector<uint32_t> order = Ascending(lists.items().size());
  for (int row = 0; row < call.rows; ++row) {
    const std::span items = std::span(order).subspan(lists.begin(row), lists.size(row));
    for (uint32_t i = 0; i < items.size(); ++i) std::swap(items[i], items[twister.Below(i + 1)]);
  }
  return WithItems(call.type, lists.vector, {lists.items().Take(order)});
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
  registry.Add("uniform", 2, 3, Uniform);
  registry.Add("randstr", 1, 2, ResolveRandomText, RandomText);
  registry.Add("shuffle", 1, 2, ResolveShuffle, Shuffle);
  registry.Add("monotonically_increasing_id", 0, 0, MakeVolatile<TypeId::kLong>, IncreasingId);
  registry.Add("spark_partition_id", 0, 0, MakeVolatile<TypeId::kInt>, PartitionId);
  registry.Add("input_file_name", 0, 0, MakeVolatile<TypeId::kString>, OutsideFiles);
  registry.Add("input_file_block_start", 0, 0, MakeVolatile<TypeId::kLong>, OutsideFiles);
  registry.Add("input_file_block_length", 0, 0, MakeVolatile<TypeId::kLong>, OutsideFiles);
  registry.AddAlias("random", "rand");
}

}  // namespace minispark::sql
