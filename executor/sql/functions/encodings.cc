// Hashes, digests, and the ways of writing bytes as text.
#include <openssl/evp.h>
#include <xxhash.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "absl/strings/escaping.h"
#include "executor/sql/functions/calendar_interval.h"
#include "executor/sql/functions/call_helpers.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/murmur.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"

namespace minispark::sql {
namespace {

using View = std::string_view;
using HashBytes = uint64_t (*)(View bytes, uint64_t seed);

// Each value is the seed of the next, and a NULL changes nothing.
uint64_t HashValue(const Vector& vector, int row, uint64_t seed, HashBytes hash) {
  if (vector.IsNull(row)) return seed;
  if (vector.type().is(TypeId::kStruct)) {
    for (size_t i = 0; i < vector.type().children().size(); ++i)
      seed = HashValue(vector.child(i), vector.EntryOf(row), seed, hash);
    return seed;
  }
  const auto of_number = [&](auto number) {
    return hash({reinterpret_cast<const char*>(&number), sizeof number}, seed);
  };
  if (vector.type().is(TypeId::kCalendarInterval)) {
    const CalendarInterval interval(vector.At<Int128>(row));
    seed = of_number(interval.micros);
    seed = of_number(interval.days);
    return of_number(interval.months);
  }
  return VisitLayout(vector.type().layout(), [&]<class T>(T) -> uint64_t {
    const T& value = vector.At<T>(row);
    if constexpr (std::is_same_v<T, Range>) {
      for (uint32_t i = 0; i < value.size; ++i)
        seed = HashValue(vector.child(0), value.offset + i, seed, hash);
      return seed;
    } else if constexpr (std::is_same_v<T, Text>) {
      return hash(value.view(), seed);
    } else if constexpr (std::is_same_v<T, Int128>) {
      // As few bytes as hold it, the highest first.
      auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
      std::ranges::reverse(bytes);
      View rest(bytes.data(), bytes.size());
      while (rest.size() > 1 && static_cast<int8_t>(rest[0]) == static_cast<int8_t>(rest[1]) >> 7)
        rest.remove_prefix(1);
      return hash(rest, seed);
    } else if constexpr (std::is_floating_point_v<T>) {
      return of_number(std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value + T{0});
    } else {
      return of_number(+value);
    }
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

uint64_t Murmur(View bytes, uint64_t seed) { return Murmur3(bytes, seed); }
uint64_t XxHash(View bytes, uint64_t seed) { return XXH64(bytes.data(), bytes.size(), seed); }

template <class Hash, HashBytes kHash>
Vector HashArguments(Call& call) {
  constexpr uint64_t kSeed = 42;
  Vector result = Vector::Flat(call.type, call.rows);
  for (int row = 0; row < call.rows; ++row) {
    uint64_t hash = kSeed;
    for (const Vector& arg : call.args) hash = HashValue(arg, row, hash, kHash);
    result.mutable_data<Hash>()[row] = static_cast<Hash>(hash);
  }
  return result;
}

std::string InUpperCase(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::toupper(letter));
  return text;
}

std::string LowerHex(View bytes) { return absl::BytesToHexString({bytes.data(), bytes.size()}); }

std::string Digest(View bytes, const EVP_MD* kind) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest;
  unsigned size = 0;
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), &size, kind, nullptr) != 1) {
    ThrowUnsupported("this digest where OpenSSL refuses it");
  }
  return LowerHex({reinterpret_cast<const char*>(digest.data()), size});
}

std::string Md5(Binary data) { return Digest(data.bytes, EVP_md5()); }
std::string Sha1(Binary data) { return Digest(data.bytes, EVP_sha1()); }

std::optional<std::string> Sha2(Binary data, int32_t bits) {
  if (bits == 0 || bits == 256) return Digest(data.bytes, EVP_sha256());
  if (bits != 224 && bits != 384 && bits != 512) return std::nullopt;
  return Digest(data.bytes, bits == 224 ? EVP_sha224() : bits == 384 ? EVP_sha384() : EVP_sha512());
}

int64_t Crc32(Binary data) {
  return static_cast<int64_t>(
      crc32(0, reinterpret_cast<const Bytef*>(data.bytes.data()), data.bytes.size()));
}

std::string InBase(uint64_t number, int base) {
  char digits[64];
  return InUpperCase({digits, std::to_chars(digits, std::end(digits), number, base).ptr});
}

std::string Bin(int64_t number) { return InBase(number, 2); }
std::string HexOfNumber(int64_t number) { return InBase(number, 16); }
std::string HexOfBytes(Binary data) { return InUpperCase(LowerHex(data.bytes)); }
std::string HexOfText(View text) { return HexOfBytes({text}); }

std::optional<Binary> Unhex(Call& call, View text) {
  if (text.find_first_not_of("0123456789abcdefABCDEF") != View::npos) return std::nullopt;
  return Binary{call.scratch =
                    absl::HexStringToBytes(std::string(text.size() % 2, '0').append(text))};
}

// A negative target base asks for a signed number.
std::optional<std::string> Conv(Call& call, View text, int32_t from, int32_t to) {
  Scanner in{TrimBlanks(text)};
  if (in.done() || from < 2 || from > 36 || to < -36 || to > 36 || std::abs(to) < 2)
    return std::nullopt;
  bool negative = in.Take('-');
  uint64_t number = 0;
  if (std::from_chars(in.rest.begin(), in.rest.end(), number, from).ec ==
      std::errc::result_out_of_range) {
    call.Overflow();
    number = -1;
  }
  const bool high = number >> 63 != 0;
  if (to > 0) return InBase(!negative ? number : high ? -1 : -number, to);
  negative |= high;
  return (negative ? "-" : "") + InBase(high ? -number : number, -to);
}

// In lines of 76 characters, as MIME has it.
std::string Base64(Binary data) {
  constexpr size_t kBytesPerLine = 57;
  std::string text;
  for (size_t at = 0; at < data.bytes.size(); at += kBytesPerLine) {
    const View line = data.bytes.substr(at, kBytesPerLine);
    text += (at > 0 ? "\r\n" : "") + absl::Base64Escape({line.data(), line.size()});
  }
  return text;
}

std::optional<Binary> Unbase64(Call& call, View text) {
  std::string letters(text);
  std::erase_if(letters, [](unsigned char letter) {
    return !std::isalnum(letter) && letter != '+' && letter != '/';
  });
  if (absl::Base64Unescape(letters, &call.scratch)) return Binary{call.scratch};
  return call.Fail("CONVERSION_INVALID_INPUT", "The text is not Base64");
}

// Unlike `unhex` and `unbase64`, it passes over nothing but blanks in Base64.
std::optional<Binary> StrictBytes(Call& call, View text, View format) {
  if (format == "hex") {
    if (const std::optional<Binary> bytes = Unhex(call, text)) return bytes;
  } else if (absl::Base64Unescape({text.data(), text.size()}, &call.scratch)) {
    return Binary{call.scratch};
  }
  return FailUnlessTry(
      call, "CONVERSION_INVALID_INPUT",
      Excerpt(text) + " is not " + std::string(format) + ". Use try_to_binary to get NULL.");
}

ExprPtr ToBinary(Binding& call) {
  call.args.resize(2, StringLiteral("hex"));
  call.Expect(0, TypeId::kString);
  const Value& given = call.ExpectConstant(1, TypeId::kString);
  const std::string format = LowerName(given.bytes());
  if (format == "utf-8" || format == "utf8") return call.Cast(call.args[0], TypeId::kBinary);
  if (format == "hex" || format == "base64") {
    return call.Resolve("$strict_bytes", {call.args[0], StringLiteral(format)});
  }
  if (given.is_null() || call.on_error == OnError::kNull) return NullLiteral(TypeId::kBinary);
  call.Mismatch("INVALID_ARG_VALUE", "the format must be 'hex', 'base64' or 'utf-8'");
}

std::string UrlEncode(View text) {
  std::string out;
  for (const char& byte : text) {
    const bool plain =
        std::isalnum(static_cast<uint8_t>(byte)) || View(".-*_").find(byte) != View::npos;
    out += byte == ' ' ? "+" : plain ? std::string(1, byte) : "%" + HexOfText({&byte, 1});
  }
  return out;
}

std::optional<std::string> UrlDecode(Call& call, View text) {
  std::string out;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      out += text[at] == '+' ? ' ' : text[at];
      continue;
    }
    const std::optional<Binary> byte =
        at + 2 < text.size() ? Unhex(call, text.substr(at + 1, 2)) : std::nullopt;
    if (!byte) {
      return FailUnlessTry(call, "CANNOT_DECODE_URL",
                           "In " + Excerpt(text) + ", a '%' lacks its two hexadecimal digits.");
    }
    out += byte->bytes;
    at += 2;
  }
  return out;
}

}  // namespace

void RegisterEncodingFunctions(FunctionRegistry& registry) {
  registry.Add("hash", 1, Function::kAny, ResolveHash<int32_t>, HashArguments<int32_t, Murmur>);
  registry.Add("xxhash64", 1, Function::kAny, ResolveHash<int64_t>, HashArguments<int64_t, XxHash>);
  registry.AddScalar<Md5>("md5");
  registry.AddScalar<Sha1>("sha1");
  registry.AddScalar<Sha2>("sha2");
  registry.AddScalar<Crc32>("crc32");
  registry.AddScalar<Bin>("bin");
  registry.AddScalar<HexOfNumber>("hex");
  registry.AddScalar<HexOfBytes>("hex");
  registry.AddScalar<HexOfText>("hex");
  registry.AddScalar<Unhex>("unhex");
  registry.AddScalar<Conv>("conv");
  registry.AddScalar<Base64>("base64");
  registry.AddScalar<Unbase64>("unbase64");
  registry.AddScalar<StrictBytes>("$strict_bytes");
  registry.Add("to_binary", 1, 2, ToBinary);
  registry.AddTry("try_to_binary", "to_binary");
  registry.AddScalar<UrlEncode>("url_encode");
  registry.AddScalar<UrlDecode>("url_decode");
  registry.AddAlias("sha", "sha1");
  registry.AddTry("try_url_decode", "url_decode");
}

}  // namespace minispark::sql
