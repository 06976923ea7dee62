// The string functions that tell letters, digits and words apart: mask, sentences and luhn_check.
#include <unicode/brkiter.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

#include "common/columnar/builder.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/nested.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"
#include "executor/sql/functions/utf8.h"

namespace minispark::sql {
namespace {

using View = std::string_view;

UChar32 FirstCode(View text) { return static_cast<UChar32>(CodePointOf(TakeChar(text))); }

// After the text come the masks of capitals, small letters, digits and the rest. NULL keeps them.
ExprPtr ResolveMask(Binding& call) {
  const Exprs defaults = {StringLiteral("X"), StringLiteral("x"), StringLiteral("n"),
                          NullLiteral()};
  call.args.insert(call.args.end(), defaults.begin() + std::ssize(call.args) - 1, defaults.end());
  call.Expect(0, TypeId::kString);
  for (size_t place = 1; place < call.args.size(); ++place) {
    const Value& mask = call.ExpectConstant(place, TypeId::kString);
    if (!mask.is_null() && CountChars(mask.bytes()) != 1) {
      call.Mismatch("INPUT_SIZE_NOT_ONE",
                    "argument " + std::to_string(place + 1) + " must be one character");
    }
  }
  return call.Make(TypeId::kString);
}

Vector Mask(Call& call) {
  View masks[4];
  for (size_t i = 0; i < std::size(masks); ++i) masks[i] = call.expr->args[i + 1]->value.bytes();
  call.args.resize(1);
  return MapRows<View>(call, [&](View text) {
    std::string& out = call.Scratch();
    while (!text.empty()) {
      const View letter = TakeChar(text);
      const int8_t kind = u_charType(FirstCode(letter));
      const View mask = masks[kind == U_UPPERCASE_LETTER       ? 0
                              : kind == U_LOWERCASE_LETTER     ? 1
                              : kind == U_DECIMAL_DIGIT_NUMBER ? 2
                                                               : 3];
      out += mask.empty() ? letter : mask;
    }
    return View(out);
  });
}

bool PassesLuhn(View digits) {
  int sum = 0;
  for (size_t place = 0; place < digits.size(); ++place) {
    const char letter = digits[digits.size() - 1 - place];
    if (!IsDigit(letter)) return false;
    const int weighted = (letter - '0') << place % 2;
    sum = (sum + weighted / 10 + weighted) % 10;
  }
  return !digits.empty() && sum == 0;
}

// Cuts a text at Unicode's boundaries of sentences or of words.
class Cutter {
 public:
  explicit Cutter(icu::BreakIterator* (*make)(const icu::Locale&, UErrorCode&)) {
    UErrorCode status = U_ZERO_ERROR;
    boundaries_.reset(make(icu::Locale::getUS(), status));
    if (U_FAILURE(status)) ThrowUnsupported("`sentences` where ICU lacks its rules");
  }

  void Start(View text) {
    UErrorCode status = U_ZERO_ERROR;
    UText source = UTEXT_INITIALIZER;
    boundaries_->setText(utext_openUTF8(&source, text.data(), std::ssize(text), &status), status);
    utext_close(&source);
    text_ = text;
  }

  // Empty at the end.
  View Next() {
    const int32_t begin = boundaries_->current();
    const int32_t end = boundaries_->next();
    return end == icu::BreakIterator::DONE ? View() : text_.substr(begin, end - begin);
  }

 private:
  std::unique_ptr<icu::BreakIterator> boundaries_;
  View text_;
};

struct Cutters {
  Cutter sentences{icu::BreakIterator::createSentenceInstance};
  Cutter words{icu::BreakIterator::createWordInstance};
};

// Unlike Unicode, Java keeps words together that a hyphen joins.
void AppendWords(Cutter& cutter, VectorBuilder& out) {
  const auto is_word = [](View piece) { return !piece.empty() && u_isalnum(FirstCode(piece)); };
  for (View piece = cutter.Next(); !piece.empty();) {
    View word = std::exchange(piece, cutter.Next());
    if (!is_word(word)) continue;
    while (piece == "-" && is_word(piece = cutter.Next())) {
      word = {word.begin(), piece.end()};
      piece = cutter.Next();
    }
    out.AppendText(word);
  }
}

// The language and the country change nothing.
ExprPtr ResolveSentences(Binding& call) {
  for (size_t place = 0; place < call.args.size(); ++place) call.Expect(place, TypeId::kString);
  call.args.resize(1);
  return call.Make(Type::Array(Type::Array(TypeId::kString, false), false));
}

Vector Sentences(Call& call) {
  Cutters& cutters = call.State<Cutters>();
  VectorBuilder sentences(call.type.children()[0].type);
  ListPicker out(call.NewResult());
  out.ForEachRow([&](int row) {
    cutters.sentences.Start(call.args[0].At<Text>(row).view());
    for (View sentence; !(sentence = cutters.sentences.Next()).empty(); sentences.EndNested()) {
      out.Add(sentences.size());
      cutters.words.Start(sentence);
      AppendWords(cutters.words, sentences.child(0));
    }
  });
  return out.FinishWith({sentences.Finish()});
}

}  // namespace

void RegisterWordFunctions(FunctionRegistry& registry) {
  registry.Add("mask", 1, 5, ResolveMask, Mask);
  registry.AddScalar<PassesLuhn>("luhn_check");
  registry.Add("sentences", 1, 3, ResolveSentences, Sentences);
}

}  // namespace minispark::sql
