// The ways of writing bytes and whole numbers as text: in other bases, in Base64 and for URLs.
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "common/letters.h"
#include "executor/sql/functions/call_helpers.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"

namespace minispark::sql {
namespace {

using View = std::string_view;

View InBase(Call& call, uint64_t number, uint32_t base, bool negative = false) {
  constexpr size_t kLongest = 65;
  call.scratch.resize(kLongest);
  char* const end = call.scratch.data() + kLongest;
  char* first = end;
  do {
    *--first = kUpperDigits[number % base];
  } while ((number /= base) != 0);
  if (negative) *--first = '-';
  return {first, end};
}

View Bin(Call& call, int64_t number) { return InBase(call, number, 2); }
View HexOfNumber(Call& call, int64_t number) { return InBase(call, number, 16); }

View HexOfText(Call& call, View text) {
  PrintHex(text, kUpperDigits, call.Scratch());
  return call.scratch;
}

View HexOfBytes(Call& call, Binary data) { return HexOfText(call, data.bytes); }

// Appends the byte that one or two hexadecimal digits stand for. False if they are none.
bool AppendHexByte(View digits, std::string& out) {
  uint8_t byte = 0;
  const bool is_valid = std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
  out += static_cast<char>(byte);
  return is_valid;
}

std::optional<Binary> Unhex(Call& call, View text) {
  std::string& out = call.Scratch();
  for (size_t size = 2 - text.size() % 2; !text.empty(); size = 2) {
    if (!AppendHexByte(text.substr(0, size), out)) return std::nullopt;
    text.remove_prefix(size);
  }
  return Binary{out};
}

// A negative target base asks for a signed number.
std::optional<View> Conv(Call& call, View text, int32_t from, int32_t to) {
  Scanner in{TrimBlanks(text)};
  if (in.done() || from < 2 || from > 36 || to < -36 || to > 36 || std::abs(to) < 2)
    return std::nullopt;
  const bool negative = in.Take('-');
  uint64_t number = 0;
  if (std::from_chars(in.rest.begin(), in.rest.end(), number, from).ec ==
      std::errc::result_out_of_range) {
    call.Overflow();
    number = -1;
  }
  const bool high = number >> 63 != 0;
  if (to > 0) return InBase(call, !negative ? number : high ? -1 : -number, to);
  return InBase(call, high ? -number : number, -to, negative || high);
}

// In lines of 76 characters, as MIME has it.
View Base64(Call& call, Binary data) {
  constexpr size_t kBytesPerLine = 57;
  std::string& out = call.Scratch();
  for (size_t at = 0; at < data.bytes.size(); at += kBytesPerLine) {
    const View line = data.bytes.substr(at, kBytesPerLine);
    // With room for the zero that ends it.
    unsigned char letters[kBytesPerLine / 3 * 4 + 1];
    const int size = EVP_EncodeBlock(letters, reinterpret_cast<const unsigned char*>(line.data()),
                                     static_cast<int>(line.size()));
    if (at > 0) out += "\r\n";
    out.append(reinterpret_cast<const char*>(letters), size);
  }
  return out;
}

std::optional<Binary> Unbase64(Call& call, View text) {
  std::string& letters = call.State<std::string>() = text;
  std::erase_if(letters, [](unsigned char letter) {
    return !absl::ascii_isalnum(letter) && letter != '+' && letter != '/';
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
  const std::string format = Lower(given.bytes());
  if (format == "utf-8" || format == "utf8") return call.Cast(call.args[0], TypeId::kBinary);
  if (format == "hex" || format == "base64") {
    return call.Resolve("$strict_bytes", {call.args[0], StringLiteral(format)});
  }
  if (given.is_null() || call.on_error == OnError::kNull) return NullLiteral(TypeId::kBinary);
  call.Mismatch("INVALID_ARG_VALUE", "the format must be 'hex', 'base64' or 'utf-8'");
}

// What a byte becomes in a URL.
struct UrlSpelling {
  char letters[3];
  uint8_t size;
};

constexpr auto kUrlSpellings = [] {
  std::array<UrlSpelling, 256> all{};
  for (size_t byte = 0; byte < all.size(); ++byte)
    all[byte] = {{'%', kUpperDigits[byte >> 4], kUpperDigits[byte & 15]}, 3};
  for (const View plain : {kUpperDigits, kLowerDigits, View(".-*_")}) {
    for (const char letter : plain) all[letter] = {{letter}, 1};
  }
  all[' '] = {{'+'}, 1};
  return all;
}();

View UrlEncode(Call& call, View text) {
  call.scratch.resize(3 * text.size() + 1);
  char* next = call.scratch.data();
  for (const uint8_t byte : text) {
    std::memcpy(next, &kUrlSpellings[byte], sizeof(UrlSpelling));
    next += kUrlSpellings[byte].size;
  }
  return {call.scratch.data(), next};
}

std::optional<View> UrlDecode(Call& call, View text) {
  std::string& out = call.Scratch();
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      out += text[at] == '+' ? ' ' : text[at];
      continue;
    }
    if (at + 2 >= text.size() || !AppendHexByte(text.substr(at + 1, 2), out)) {
      return FailUnlessTry(call, "CANNOT_DECODE_URL",
                           "In " + Excerpt(text) + ", a '%' lacks its two hexadecimal digits.");
    }
    at += 2;
  }
  return out;
}

}  // namespace

void RegisterEncodingFunctions(FunctionRegistry& registry) {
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
  registry.AddTry("try_url_decode", "url_decode");
}

}  // namespace minispark::sql
