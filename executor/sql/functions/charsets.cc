// Strings as bytes in other charsets, and whether they are valid UTF-8.
#include <unicode/ucnv.h>

#include "common/letters.h"
#include "executor/sql/functions/call_helpers.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"
#include "executor/sql/functions/utf8.h"
#include "executor/sql/functions/valid_utf8.h"

namespace minispark::sql {
namespace {

using View = std::string_view;

View MakeValid(Call& call, View text) { return Mended(text, call.Scratch()); }

std::optional<View> Validate(Call& call, View text) {
  if (IsValidUtf8(text)) return text;
  return FailUnlessTry(call, "INVALID_UTF8_STRING",
                       "The string " + Excerpt(MakeValid(call, text)) +
                           " is not valid UTF-8. Use make_valid_utf8 or try_validate_utf8.");
}

class Charset {
 public:
  Charset(View name, bool encodes) : name_(Lower(name)), encodes_(encodes) {
    constexpr View kNames = " iso-8859-1 us-ascii utf-8 utf-16 utf-16be utf-16le utf-32 ";
    if (name.find(' ') != View::npos || kNames.find(" " + name_ + " ") == View::npos) {
      throw SqlError("INVALID_PARAMETER_VALUE.CHARSET",
                     Excerpt(name) + " is none of the charsets" + std::string(kNames) + ".");
    }
    // Where the name leaves it open, the highest byte is written first.
    const bool lacks_order = encodes && (name_ == "utf-16" || name_ == "utf-32");
    own_ = Open(lacks_order ? name_ + "be" : name_);
    utf8_ = Open("utf-8");
  }

  // From UTF-8 or to it. The result may lie in `out`.
  View Convert(View bytes, std::string& out) const {
    if (bytes.empty() || (name_ == "utf-8" && (encodes_ || IsValidUtf8(bytes)))) return bytes;
    out = encodes_ && name_ == "utf-16" ? "\xFE\xFF" : "";
    const size_t mark = out.size();
    out.resize(mark + 4 * bytes.size());
    char* next = out.data() + mark;
    const char* source = bytes.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_convertEx((encodes_ ? own_ : utf8_).get(), (encodes_ ? utf8_ : own_).get(), &next,
                   out.data() + out.size(), &source, bytes.end(), nullptr, nullptr, nullptr,
                   nullptr, /*reset=*/true, /*flush=*/true, &status);
    if (U_SUCCESS(status)) return {out.data(), next};
    throw SqlError("MALFORMED_CHARACTER_CODING",
                   encodes_ ? "The value has a character that " + name_ + " lacks."
                            : "The bytes are not valid " + name_ + ".");
  }

 private:
  using Converter = std::shared_ptr<UConverter>;

  // It stops at what it cannot convert.
  static Converter Open(const std::string& name) {
    UErrorCode status = U_ZERO_ERROR;
    Converter converter(ucnv_open(name.c_str(), &status), ucnv_close);
    ucnv_setFromUCallBack(converter.get(), UCNV_FROM_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                          &status);
    ucnv_setToUCallBack(converter.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                        &status);
    if (U_FAILURE(status)) ThrowUnsupported("the charset " + name + " where ICU lacks it");
    return converter;
  }

  std::string name_;
  bool encodes_;
  Converter own_;
  Converter utf8_;
};

View Convert(Call& call, View bytes, View charset, bool encodes) {
  return call.Remembered(charset, [=](View name) { return Charset(name, encodes); })
      .Convert(bytes, call.scratch);
}

Binary Encode(Call& call, View text, View charset) { return {Convert(call, text, charset, true)}; }
View Decode(Call& call, Binary data, View charset) {
  return Convert(call, data.bytes, charset, false);
}

}  // namespace

void RegisterCharsetFunctions(FunctionRegistry& registry) {
  registry.AddScalar<Encode>("encode");
  registry.AddScalar<Decode>("$decode");
  registry.AddScalar<IsValidUtf8>("is_valid_utf8");
  registry.AddScalar<MakeValid>("make_valid_utf8");
  registry.AddScalar<Validate>("validate_utf8");
  registry.AddTry("try_validate_utf8", "validate_utf8");
}

}  // namespace minispark::sql
