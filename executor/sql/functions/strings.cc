#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/stringoptions.h>

#include <algorithm>
#include <array>

#include "executor/sql/functions/call_helpers.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/letter_case.h"
#include "executor/sql/functions/nested.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"
#include "executor/sql/functions/utf8.h"
#include "executor/sql/functions/valid_utf8.h"

namespace minispark::sql {
namespace {

using View = std::string_view;
constexpr size_t kNone = View::npos;

int32_t ByteCount(Binary data) { return static_cast<int32_t>(data.bytes.size()); }
int32_t OctetLength(View text) { return ByteCount({text}); }
int32_t BitCount(Binary data) { return 8 * ByteCount(data); }
int32_t BitLength(View text) { return BitCount({text}); }

// Without a branch, so that loops over it are vectorized.
char InCase(char letter, bool upper) {
  const bool is_letter = static_cast<uint8_t>((letter | 32) - 'a') < 26;
  return static_cast<char>(!is_letter ? letter : upper ? letter & ~32 : letter | 32);
}

template <bool kUpper>
View ChangeCase(Call& call, View text) {
  std::string& out = call.Scratch();
  if (IsAscii(text)) {
    for (char& letter : out = text) letter = InCase(letter, kUpper);
    return out;
  }
  PutInCase(text, kUpper, out);
  return out;
}

// Only a space starts a word.
View InitCap(Call& call, View text) {
  if (!text.empty() && IsAscii(text)) {
    call.scratch.resize(text.size());
    char* __restrict out = call.scratch.data();
    out[0] = InCase(text[0], true);
    for (size_t at = 1; at < text.size(); ++at) out[at] = InCase(text[at], text[at - 1] == ' ');
    return call.scratch;
  }
  std::string buffer;
  text = Mended(text, buffer);
  icu::StringByteSink<std::string> sink(&call.Scratch());
  while (!text.empty()) {
    const View word = text.substr(0, std::min(text.find(' '), text.size()) + 1);
    UErrorCode status = U_ZERO_ERROR;
    icu::CaseMap::utf8ToTitle("", U_TITLECASE_WHOLE_STRING | U_TITLECASE_NO_BREAK_ADJUSTMENT,
                              nullptr, word, sink, nullptr, status);
    text.remove_prefix(word.size());
  }
  return call.scratch;
}

// Positions count from 1, or from the end if negative.
View Substring(View text, int32_t position, int32_t length) {
  const int64_t begin =
      position < 0 ? CountChars(text) + int64_t{position} : std::max(position - 1, 0);
  return FirstChars(SkipChars(text, begin), length + std::min<int64_t>(begin, 0));
}

Binary SubstringOfBytes(Binary data, int32_t position, int32_t length) {
  const int64_t size = ByteCount(data);
  const int64_t begin = position < 0 ? size + position : std::max(position - 1, 0);
  return {data.bytes.substr(std::clamp<int64_t>(begin, 0, size),
                            std::max<int64_t>(0, length + std::min<int64_t>(begin, 0)))};
}

View Left(View text, int32_t length) { return FirstChars(text, length); }
View Right(View text, int32_t length) {
  return SkipChars(text, int64_t{CountChars(text)} - length);
}

Binary LeftBytes(Binary data, int32_t length) { return SubstringOfBytes(data, 1, length); }

View SubstringIndex(View text, View delimiter, int32_t count) {
  if (delimiter.empty() || count == 0) return {};
  size_t at = count > 0 ? kNone : text.size();
  for (; count > 0; --count) {
    at = text.find(delimiter, at + 1);
    if (at == kNone) return text;
    if (count == 1) return text.substr(0, at);
  }
  for (; count < 0; ++count) {
    at = at == 0 ? kNone : text.rfind(delimiter, at - 1);
    if (at == kNone) return text;
  }
  return text.substr(at + delimiter.size());
}

template <bool kLeading, bool kTrailing>
View TrimChars(View characters, View text) {
  while (kLeading && !text.empty() && characters.find(FirstChars(text, 1)) != kNone) TakeChar(text);
  while (kTrailing && !text.empty()) {
    size_t last = text.size() - 1;
    while (last > 0 && IsContinuation(text[last])) --last;
    if (characters.find(text.substr(last)) == kNone) break;
    text = text.substr(0, last);
  }
  return text;
}

template <bool kLeading, bool kTrailing>
View TrimSpaces(View text) {
  return TrimChars<kLeading, kTrailing>(" ", text);
}

View TrimBoth(View text, View characters) { return TrimChars<true, true>(characters, text); }

// Appends that many bytes of `part` said over and over. Each step doubles them.
void AppendRepeated(View part, int64_t bytes, std::string& out) {
  if (bytes <= 0) return;
  CheckTextSize(bytes);
  const size_t begin = out.size();
  const size_t end = begin + bytes;
  out += part.substr(0, bytes);
  while (out.size() < end) out.append(out, begin, end - out.size());
}

template <bool kLeft>
View Pad(Call& call, View text, int32_t length, View padding) {
  const int64_t missing = int64_t{length} - CountChars(text);
  if (missing <= 0 || padding.empty()) return FirstChars(text, length);
  std::string& out = call.Scratch();
  if (!kLeft) out = text;
  const int32_t step = CountChars(padding);
  const int64_t rest = std::ssize(FirstChars(padding, missing % step));
  AppendRepeated(padding, missing / step * std::ssize(padding) + rest, out);
  return kLeft ? out += text : out;
}

template <bool kLeft>
Binary PadBytes(Call& call, Binary data, int32_t length, Binary padding) {
  const int64_t missing = int64_t{length} - ByteCount(data);
  if (missing <= 0 || padding.bytes.empty()) return SubstringOfBytes(data, 1, length);
  std::string& out = call.Scratch();
  AppendRepeated(padding.bytes, missing, out);
  return {out.insert(kLeft ? out.size() : 0, data.bytes)};
}

ExprPtr ResolvePad(Binding& call) {
  const ExprPtr zero = MakeLiteral(TypeId::kBinary, Value::Bytes({'\0'}));
  if (call.args.size() == 2)
    call.args.push_back(call.type(0).is(TypeId::kBinary) ? zero : StringLiteral(" "));
  if (!call.type(0).is(TypeId::kBinary) || !call.type(2).is(TypeId::kBinary)) {
    call.Expect(0, TypeId::kString);
    call.Expect(2, TypeId::kString);
  }
  return call.MakeByOverload();
}

View Repeat(Call& call, View text, int32_t times) {
  AppendRepeated(text, std::ssize(text) * times, call.Scratch());
  return call.scratch;
}

View Space(Call& call, int32_t count) { return Repeat(call, " ", count); }

View Reverse(Call& call, View text) {
  call.scratch.resize(text.size());
  char* out = call.scratch.data();
  if (IsAscii(text)) {
    std::ranges::reverse_copy(text, out);
    return call.scratch;
  }
  while (!text.empty()) {
    const View letter = TakeChar(text);
    CopyBytes(out + text.size(), letter.data(), letter.size());
  }
  return call.scratch;
}

View Replace(Call& call, View text, View old_part, View new_part) {
  if (old_part.empty()) return text;
  std::string& out = call.Scratch();
  for (size_t at = 0; (at = FindBytes(text, old_part)) != kNone;
       text.remove_prefix(at + old_part.size())) {
    CheckTextSize(std::ssize(out.append(text.substr(0, at)).append(new_part)));
  }
  return out += text;
}

// A character's bytes as one number.
uint32_t Packed(View letter) {
  uint32_t bits = 0;
  for (const uint8_t byte : letter) bits = bits << 8 | byte;
  return bits;
}

// What each character becomes.
class Translation {
 public:
  void Set(View from, View to) {
    if (from == from_ && to == to_) return;
    rules_.clear();
    rule_of_byte_ = {};
    from_ = from;
    for (to = to_ = to; !from.empty();) {
      const View letter = TakeChar(from);
      rules_.push_back({Packed(letter), to.empty() ? to : TakeChar(to)});
      uint32_t& first = rule_of_byte_[static_cast<uint8_t>(letter.back())];
      if (first == 0) first = rules_.size();
    }
  }

  View Of(View letter) const {
    const uint32_t first = rule_of_byte_[static_cast<uint8_t>(letter.back())];
    if (first == 0) return letter;
    const auto rule =
        std::ranges::find(rules_.begin() + first - 1, rules_.end(), Packed(letter), &Rule::from);
    return rule == rules_.end() ? letter : rule->to;
  }

 private:
  struct Rule {
    uint32_t from;
    View to;
  };

  std::string from_;
  std::string to_;
  std::vector<Rule> rules_;
  // Counted from 1, the first rule for a character that ends in the byte.
  std::array<uint32_t, 256> rule_of_byte_{};
};

View Translate(Call& call, View text, View from, View to) {
  auto& translation = call.State<Translation>();
  translation.Set(from, to);
  std::string& out = call.Scratch();
  while (!text.empty()) {
    for (const char byte : translation.Of(TakeChar(text))) out += byte;
  }
  return out;
}

View Overlay(Call& call, View text, View insert, int32_t position, int32_t length) {
  const int64_t resume = int64_t{position} + (length < 0 ? CountChars(insert) : length);
  return call.Scratch()
      .append(Left(text, std::max(position, 1) - 1))
      .append(insert)
      .append(
          Substring(text, static_cast<int32_t>(std::min<int64_t>(resume, INT32_MAX)), INT32_MAX));
}

Binary OverlayBytes(Call& call, Binary data, Binary insert, int32_t position, int32_t length) {
  const int64_t resume = int64_t{position} + (length < 0 ? ByteCount(insert) : length);
  const auto rest = static_cast<int32_t>(std::min<int64_t>(resume, INT32_MAX));
  return {call.Scratch()
              .append(LeftBytes(data, std::max(position, 1) - 1).bytes)
              .append(insert.bytes)
              .append(SubstringOfBytes(data, rest, INT32_MAX).bytes)};
}

View Quote(Call& call, View text) {
  Replace(call, text, "'", "\\'");
  return call.scratch.insert(0, 1, '\'') += '\'';
}

int32_t Locate(View part, View text, int32_t start) {
  if (start < 1 || part.empty()) return start >= 1;
  const size_t skipped = FirstChars(text, start - 1).size();
  const size_t at = FindBytes(text.substr(skipped), part);
  return at == kNone ? 0 : CountChars(text.substr(0, skipped + at)) + 1;
}

int32_t Instr(View text, View part) { return Locate(part, text, 1); }
bool ContainsPart(View text, View part) { return FindBytes(text, part) != kNone; }
bool StartsWith(View text, View part) { return text.starts_with(part); }
bool EndsWith(View text, View part) { return text.ends_with(part); }

int32_t FindInSet(View item, View list) {
  for (int32_t place = 1;; ++place) {
    const size_t comma = list.find(',');
    if (list.substr(0, comma) == item) return place;
    if (comma == kNone) return 0;
    list.remove_prefix(comma + 1);
  }
}

View SplitPart(View text, View delimiter, int32_t place) {
  if (place == 0)
    throw SqlError("INVALID_INDEX_OF_ZERO", "The parts of split_part count from 1, or from -1.");
  const auto next = [&](size_t from) {
    return delimiter.empty() ? kNone : text.find(delimiter, from);
  };
  int64_t index = place - int64_t{1};
  if (place < 0) {
    index = place + 1;
    for (size_t at = next(0); at != kNone; at = next(at + delimiter.size())) ++index;
  }
  size_t begin = 0;
  for (size_t at = 0; index > 0 && (at = next(begin)) != kNone; --index)
    begin = at + delimiter.size();
  return index == 0 ? text.substr(begin, next(begin) - begin) : View();
}

int32_t Ascii(View text) {
  return text.empty() ? 0 : static_cast<int32_t>(CodePointOf(TakeChar(text)));
}

View Chr(Call& call, int64_t code) {
  std::string& out = call.Scratch();
  if (code >= 0) AppendCodePoint(code & 0xFF, out);
  return out;
}

// -1 if it is above the limit.
int32_t Levenshtein(Call& call, View a, View b, int32_t limit) {
  // For each character of `b`, the distance from what ends with it to what was read of `a`.
  struct Column {
    uint32_t letter;
    int32_t cost;
  };
  auto& columns = call.State<std::vector<Column>>();
  columns.clear();
  int32_t cost = 0;
  while (!b.empty()) columns.push_back({Packed(TakeChar(b)), ++cost});
  for (int32_t read = 0; !a.empty(); ++read) {
    const uint32_t letter = Packed(TakeChar(a));
    int32_t diagonal = read;
    cost = read + 1;
    for (Column& column : columns) {
      cost = std::min(std::min(diagonal + (column.letter != letter), column.cost + 1), cost + 1);
      diagonal = std::exchange(column.cost, cost);
    }
  }
  return cost > limit ? -1 : cost;
}

std::string Soundex(View text) {
  // For a to z. Vowels part equal digits, and h and w do not.
  constexpr View kDigits = "0123012-02245501262301-202";
  const auto digit_of = [&](char letter) {
    const auto place = static_cast<uint8_t>(LowerAscii(letter) - 'a');
    return place < kDigits.size() ? kDigits[place] : ' ';
  };
  if (text.empty() || digit_of(text[0]) == ' ') return std::string(text);
  std::string code(1, static_cast<char>(text[0] & ~32));
  char last = digit_of(text[0]);
  for (const char letter : text.substr(1)) {
    const char digit = digit_of(letter);
    if (digit > '0' && digit != last) code += digit;
    if (digit != '-') last = digit;
  }
  code.resize(4, '0');
  return code;
}

ExprPtr ResolveConcat(Binding& call) {
  const auto is = [](TypeId id) { return [=](const ExprPtr& arg) { return arg->type.is(id); }; };
  if (call.args.empty()) return StringLiteral("");
  if (std::ranges::any_of(call.args, is(TypeId::kArray)))
    return call.Resolve("flatten", {call.Resolve("array", call.args)});
  const Type type =
      std::ranges::all_of(call.args, is(TypeId::kBinary)) ? TypeId::kBinary : TypeId::kString;
  for (size_t i = 0; i < call.args.size(); ++i) call.Expect(i, type);
  return call.MakeStrict(type);
}

Vector Concat(Call& call) {
  Vector result = call.NewResult();
  char short_text[Text::kInlineBytes] = {};
  for (int row = 0; row < call.rows; ++row) {
    if (result.IsNull(row)) continue;
    size_t size = 0;
    for (const Vector& arg : call.args) size += arg.At<Text>(row).size();
    CheckTextSize(static_cast<int64_t>(size));
    char* const text = size <= Text::kInlineBytes ? short_text : result.AllocateText(size);
    char* next = text;
    for (const Vector& arg : call.args) {
      const View part = arg.At<Text>(row).view();
      CopyBytes(std::exchange(next, next + part.size()), part.data(), part.size());
    }
    result.mutable_data<Text>()[row] = Text::OfPadded(text, size);
  }
  return result;
}

ExprPtr ResolveConcatWith(Binding& call) {
  for (size_t i = 0; i < call.args.size(); ++i) {
    call.Expect(i, i > 0 && call.type(i).is(TypeId::kArray) ? Type::Array(TypeId::kString)
                                                            : TypeId::kString);
  }
  return call.Make(TypeId::kString, call.args[0]->nullable);
}

Vector ConcatWith(Call& call) {
  return WriteTexts(call, NullWherever(call, {0}), [&](int row, std::string& out) {
    View separator;
    const auto append = [&](const Vector& texts, int at) {
      if (texts.IsNull(at)) return;
      CheckTextSize(std::ssize(out.append(separator).append(texts.At<Text>(at).view())));
      separator = call.args[0].At<Text>(row).view();
    };
    for (const Vector& arg : std::span(call.args).subspan(1)) {
      if (!arg.type().is_nested()) {
        append(arg, row);
      } else if (!arg.IsNull(row)) {
        const Range range = arg.At<Range>(row);
        for (uint32_t i = 0; i < range.size; ++i) append(arg.child(0), range.offset + i);
      }
    }
  });
}

ExprPtr Elt(Binding& call) {
  call.Expect(0, TypeId::kInt);
  for (size_t i = 1; i < call.args.size(); ++i) {
    if (!call.type(i).is(TypeId::kBinary)) call.Expect(i, TypeId::kString);
  }
  const ExprPtr choices = call.Resolve("array", {call.args.begin() + 1, call.args.end()});
  return call.Resolve("get_item", {choices, call.Resolve("-", {call.args[0], IntLiteral(1)})});
}

}  // namespace

void RegisterStringFunctions(FunctionRegistry& registry) {
  registry.AddScalar<CountChars>("length");
  registry.AddScalar<ByteCount>("length");
  registry.AddScalar<OctetLength>("octet_length");
  registry.AddScalar<ByteCount>("octet_length");
  registry.AddScalar<BitLength>("bit_length");
  registry.AddScalar<BitCount>("bit_length");
  registry.AddScalar<ChangeCase<true>>("upper");
  registry.AddScalar<ChangeCase<false>>("lower");
  registry.AddScalar<InitCap>("initcap");
  registry.AddScalar<Substring>("substring").Default(IntLiteral(INT32_MAX));
  registry.AddScalar<SubstringOfBytes>("substring");
  registry.AddScalar<Left>("left");
  registry.AddScalar<LeftBytes>("left");
  registry.AddScalar<Right>("right");
  registry.AddScalar<SubstringIndex>("substring_index");
  registry.AddScalar<TrimSpaces<true, true>>("trim");
  registry.AddScalar<TrimChars<true, true>>("trim");
  registry.AddScalar<TrimSpaces<true, false>>("ltrim");
  registry.AddScalar<TrimChars<true, false>>("ltrim");
  registry.AddScalar<TrimSpaces<false, true>>("rtrim");
  registry.AddScalar<TrimChars<false, true>>("rtrim");
  registry.AddScalar<TrimBoth>("btrim").Default(StringLiteral(" "));
  registry.AddScalar<Pad<true>>("lpad");
  registry.AddScalar<PadBytes<true>>("lpad");
  registry.Add("lpad", 2, 3, ResolvePad);
  registry.AddScalar<Pad<false>>("rpad");
  registry.AddScalar<PadBytes<false>>("rpad");
  registry.Add("rpad", 2, 3, ResolvePad);
  registry.AddScalar<Repeat>("repeat");
  registry.AddScalar<Space>("space");
  registry.AddScalar<Reverse>("reverse");
  registry.AddScalar<Replace>("replace").Default(StringLiteral(""));
  registry.AddScalar<Translate>("translate");
  registry.AddScalar<Overlay>("overlay").Default(IntLiteral(-1));
  registry.AddScalar<OverlayBytes>("overlay");
  registry.AddScalar<Quote>("quote");
  registry.AddScalar<Locate>("locate").Default(IntLiteral(1));
  registry.AddScalar<Instr>("instr");
  registry.AddScalar<ContainsPart>("contains");
  registry.AddScalar<StartsWith>("startswith");
  registry.AddScalar<EndsWith>("endswith");
  registry.AddScalar<FindInSet>("find_in_set");
  registry.AddScalar<SplitPart>("split_part");
  registry.AddScalar<Ascii>("ascii");
  registry.AddScalar<Chr>("chr");
  registry.AddScalar<Levenshtein>("levenshtein").Default(IntLiteral(INT32_MAX));
  registry.AddScalar<Soundex>("soundex");
  registry.Add("concat", 0, Function::kAny, ResolveConcat, Concat);
  registry.Add("concat_ws", 1, Function::kAny, ResolveConcatWith, ConcatWith);
  registry.Add("elt", 2, Function::kAny, Elt);
  registry.AddAlias("||", "concat");
  registry.AddAlias("char", "chr");
  registry.AddAlias("char_length", "length");
  registry.AddAlias("character_length", "length");
  registry.AddAlias("len", "length");
  registry.AddAlias("lcase", "lower");
  registry.AddAlias("ucase", "upper");
  registry.AddAlias("position", "locate");
  registry.AddAlias("substr", "substring");
}

}  // namespace minispark::sql
