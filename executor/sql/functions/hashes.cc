// Hashes, digests and checksums.
#include <openssl/evp.h>
#include <xxhash.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "executor/sql/functions/calendar_interval.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/murmur.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"

namespace minispark::sql {
namespace {

using View = std::string_view;

// `Hash` is the type of the result: that of `hash` or of `xxhash64`.
template <class Hash>
Hash HashBytes(View bytes, Hash seed) {
  if constexpr (std::is_same_v<Hash, int32_t>) {
    return static_cast<Hash>(Murmur3(bytes, seed));
  } else {
    return static_cast<Hash>(XXH64(bytes.data(), bytes.size(), seed));
  }
}

template <class Hash, class T>
Hash HashNumber(T number, Hash seed) {
  return HashBytes({reinterpret_cast<const char*>(&number), sizeof number}, seed);
}

template <class Hash>
void HashValues(const Vector& vector, uint32_t begin, uint32_t count, Hash* hashes, size_t stride);

template <class Hash, class T>
Hash HashElement(const Vector& vector, const T& value, Hash seed) {
  if constexpr (std::is_same_v<T, Range>) {
    HashValues(vector.child(0), value.offset, value.size, &seed, 0);
    return seed;
  } else if constexpr (std::is_same_v<T, Text>) {
    return HashBytes(value.view(), seed);
  } else if constexpr (std::is_same_v<T, Int128>) {
    if (vector.type().is(TypeId::kCalendarInterval)) {
      const CalendarInterval parts(value);
      return HashNumber(parts.months, HashNumber(parts.days, HashNumber(parts.micros, seed)));
    }
    // As few bytes as hold it, the highest first.
    auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
    std::ranges::reverse(bytes);
    View rest(bytes.data(), bytes.size());
    while (rest.size() > 1 && static_cast<int8_t>(rest[0]) == static_cast<int8_t>(rest[1]) >> 7)
      rest.remove_prefix(1);
    return HashBytes(rest, seed);
  } else if constexpr (std::is_floating_point_v<T>) {
    return HashNumber(std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value + T{0}, seed);
  } else {
    return HashNumber(+value, seed);
  }
}

// Each value's seed is the hash so far, and a NULL changes nothing. With a stride of 1 each of the
// rows has its own hash, and with 0 they share one.
template <class Hash>
void HashValues(const Vector& vector, uint32_t begin, uint32_t count, Hash* hashes, size_t stride) {
  const auto for_each_value = [&](const auto& mix) {
    for (uint32_t row = begin; row < begin + count; ++row, hashes += stride) {
      if (!vector.IsNull(row)) mix(row, *hashes);
    }
  };
  if (vector.type().is(TypeId::kStruct)) {
    return for_each_value([&](int row, Hash& hash) {
      for (size_t i = 0; i < vector.type().children().size(); ++i)
        HashValues(vector.child(i), vector.EntryOf(row), 1, &hash, 0);
    });
  }
  VisitLayout(vector.type().layout(), [&]<class T>(T) {
    for_each_value(
        [&](int row, Hash& hash) { hash = HashElement(vector, vector.At<T>(row), hash); });
  });
}

template <class Hash>
ExprPtr ResolveHash(Binding& call) {
  for (const ExprPtr& arg : call.args) {
    if (Contains(arg->type, TypeId::kMap))
      call.Mismatch("HASH_MAP_TYPE", "equal maps could have different hashes");
    if (Contains(arg->type, TypeId::kVariant))
      call.Mismatch("HASH_VARIANT_TYPE", "equal variants could have different hashes");
  }
  return call.Make(row_types::Of<Hash>::kId, false);
}

template <class Hash>
Vector HashArguments(Call& call) {
  constexpr Hash kSeed = 42;
  Vector result = Vector::Flat(call.type, call.rows);
  Hash* hashes = result.mutable_data<Hash>();
  std::fill_n(hashes, call.rows, kSeed);
  for (const Vector& arg : call.args) HashValues(arg, 0, call.rows, hashes, 1);
  return result;
}

View Digest(Call& call, Binary data, const EVP_MD* kind) {
  struct State {
    std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context{EVP_MD_CTX_new(),
                                                                    EVP_MD_CTX_free};
    const EVP_MD* kind = nullptr;
  };
  auto& state = call.State<State>();
  EVP_MD_CTX* context = state.context.get();
  // Naming the digest again would make OpenSSL look it up again.
  const EVP_MD* changed = std::exchange(state.kind, kind) == kind ? nullptr : kind;
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest;
  unsigned size = 0;
  if (EVP_DigestInit_ex(context, changed, nullptr) != 1 ||
      EVP_DigestUpdate(context, data.bytes.data(), data.bytes.size()) != 1 ||
      EVP_DigestFinal_ex(context, digest.data(), &size) != 1) {
    ThrowUnsupported("this digest where OpenSSL refuses it");
  }
  PrintHex({reinterpret_cast<const char*>(digest.data()), size}, kLowerDigits, call.Scratch());
  return call.scratch;
}

View Md5(Call& call, Binary data) { return Digest(call, data, EVP_md5()); }
View Sha1(Call& call, Binary data) { return Digest(call, data, EVP_sha1()); }

std::optional<View> Sha2(Call& call, Binary data, int32_t bits) {
  if (bits == 0 || bits == 256) return Digest(call, data, EVP_sha256());
  if (bits != 224 && bits != 384 && bits != 512) return std::nullopt;
  return Digest(call, data, bits == 224 ? EVP_sha224() : bits == 384 ? EVP_sha384() : EVP_sha512());
}

int64_t Crc32(Binary data) {
  return static_cast<int64_t>(
      crc32(0, reinterpret_cast<const Bytef*>(data.bytes.data()), data.bytes.size()));
}

}  // namespace

void RegisterHashFunctions(FunctionRegistry& registry) {
  registry.Add("hash", 1, Function::kAny, ResolveHash<int32_t>, HashArguments<int32_t>);
  registry.Add("xxhash64", 1, Function::kAny, ResolveHash<int64_t>, HashArguments<int64_t>);
  registry.AddScalar<Md5>("md5");
  registry.AddScalar<Sha1>("sha1");
  registry.AddScalar<Sha2>("sha2");
  registry.AddScalar<Crc32>("crc32");
  registry.AddAlias("sha", "sha1");
}

}  // namespace minispark::sql
