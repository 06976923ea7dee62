// to_number and to_char, with formats such as 'S$9,990.00'.
#include <algorithm>

#include "common/letters.h"
#include "executor/sql/functions/call_helpers.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/decimal.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"

namespace minispark::sql {
namespace {

using View = std::string_view;

// [S | MI] [$] [digits and commas] [. digits] [S | MI | PR]
class NumberFormat {
 public:
  explicit NumberFormat(View format) : format_(format) {
    if (format.empty()) Refuse("EMPTY", "is empty");
    Scanner in{format};
    leading_ = TakeSign(in);
    has_dollar_ = in.Take('$');
    TakeGroups(in);
    has_point_ = in.Take('.') || in.TakeWord("d");
    if (has_point_) scale_ = static_cast<int>(TakeRun(in).size());
    trailing_ = in.TakeWord("pr") ? Sign::kBrackets : TakeSign(in);
    if (!in.done()) RefuseRest(in);
    if (leading_ == trailing_ && leading_ != Sign::kNone)
      Refuse("WRONG_NUM_TOKEN", "has two signs");
    if (whole_digits_ + scale_ == 0) Refuse("WRONG_NUM_DIGIT", "has no digit");
  }

  Type type() const {
    if (whole_digits_ + scale_ <= Type::kMaxPrecision) {
      return Type::Decimal(whole_digits_ + scale_, scale_);
    }
    throw SqlError("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
                   "The format " + Excerpt(format_) + " has more than 38 digits.");
  }

  // The digits of a value of `type()`.
  std::optional<Int128> Parse(View text) const {
    Scanner in{text};
    const bool bracketed = trailing_ == Sign::kBrackets && in.Take('<');
    bool negative = bracketed != ReadSign(leading_, in);
    if (has_dollar_ && !in.Take('$')) return std::nullopt;
    const View whole = groups_.empty() ? View() : TakeAll(in, "0123456789, \t\n\r");
    const bool has_fraction = has_point_ && in.Take('.') && scale_ > 0;
    const View fraction = has_fraction ? TakeAll(in, "0123456789 \t\n\r") : View();
    negative ^= ReadSign(trailing_, in);
    const int64_t places = CountDigits(fraction);
    if ((bracketed && !in.Take('>')) || !in.done() || !MatchesGroups(whole) || places > scale_ ||
        CountDigits(whole) + places == 0) {
      return std::nullopt;
    }
    Int128 digits = 0;
    for (const View part : {whole, fraction}) {
      for (const char letter : part) digits = IsDigit(letter) ? digits * 10 + letter - '0' : digits;
    }
    return (negative ? -digits : digits) * kPowersOfTen[scale_ - places];
  }

  // Fills `out`. A number that does not fit has '#' for each digit.
  void Print(Decimal number, std::string& out) const {
    const bool negative = number.digits < 0;
    std::string plain;
    PrintDecimal(negative ? -number.digits : number.digits, number.scale, plain);
    View whole = View(plain).substr(0, plain.find('.'));
    View fraction = View(plain).substr(std::min(whole.size() + 1, plain.size()));
    if (whole == "0") whole = {};
    fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
    const bool fits = std::ssize(whole) <= whole_digits_ && std::ssize(fraction) <= scale_;

    out = negative && trailing_ == Sign::kBrackets ? "<" : "";
    out += TextOf(leading_, negative);
    if (has_dollar_) out += '$';
    PrintWhole(whole, fits, out);
    if (has_point_) {
      if (out.ends_with(' ')) out.back() = '0';
      out += scale_ > 0 ? '.' : ' ';
      if (fits) out += fraction;
      out.append(scale_ - (fits ? fraction.size() : 0), fits ? '0' : '#');
    }
    out.insert(out.find_last_not_of(' ') + 1, TextOf(trailing_, negative));
  }

 private:
  enum class Sign { kNone, kPlusOrMinus, kMinus, kBrackets };

  // The digits between two commas. All must be there if the first is a 0.
  struct Group {
    int size;
    bool is_exact;
  };

  static View TakeAll(Scanner& in, View letters) {
    const View taken = in.rest.substr(0, in.rest.find_first_not_of(letters));
    in.rest.remove_prefix(taken.size());
    return taken;
  }
  static View TakeRun(Scanner& in) { return TakeAll(in, "09"); }
  static bool TakeComma(Scanner& in) { return in.Take(',') || in.TakeWord("g"); }
  static int64_t CountDigits(View text) { return std::ranges::count_if(text, IsDigit); }

  static Sign TakeSign(Scanner& in) {
    return in.TakeWord("s") ? Sign::kPlusOrMinus : in.TakeWord("mi") ? Sign::kMinus : Sign::kNone;
  }

  // Whether the text has a minus here.
  static bool ReadSign(Sign sign, Scanner& in) {
    return sign == Sign::kPlusOrMinus ? in.TakeSign() : sign == Sign::kMinus && in.Take('-');
  }

  static View TextOf(Sign sign, bool negative) {
    constexpr View kTexts[][2] = {{"", ""}, {"+", "-"}, {" ", "-"}, {"  ", ">"}};
    return kTexts[static_cast<int>(sign)][negative];
  }

  [[noreturn]] void Refuse(const char* subclass, const std::string& cause) const {
    throw SqlError(std::string("INVALID_FORMAT.") + subclass,
                   "The number format " + Excerpt(format_) + " " + cause + ".");
  }

  [[noreturn]] void RefuseRest(Scanner in) const {
    if (in.Take('$') && !has_dollar_) Refuse("CUR_MUST_BEFORE_DIGIT", "has its $ after a digit");
    if (has_point_ && TakeComma(in)) {
      Refuse("THOUSANDS_SEPS_MUST_BEFORE_DEC", "has a comma after its point");
    }
    if (has_point_ && (in.Take('.') || in.TakeWord("d")))
      Refuse("WRONG_NUM_TOKEN", "has two points");
    Refuse("UNEXPECTED_TOKEN",
           "must have, in this order, any of: S or MI; $; 0, 9 and commas; a point and digits; "
           "S, MI or PR");
  }

  void TakeGroups(Scanner& in) {
    for (bool more = true; more;) {
      const View run = TakeRun(in);
      more = TakeComma(in);
      if (run.empty() && (more || !groups_.empty())) {
        Refuse("CONT_THOUSANDS_SEPS", "needs digits on both sides of each comma");
      }
      if (!run.empty()) groups_.push_back({static_cast<int>(run.size()), run[0] == '0'});
      whole_digits_ += static_cast<int>(run.size());
    }
  }

  bool MatchesGroups(View whole) const {
    if (!groups_.empty() && std::ranges::count(whole, ',') >= std::ssize(groups_)) return false;
    for (size_t i = groups_.size(); i-- > 0;) {
      const size_t start = whole.rfind(',') + 1;
      const int64_t count = CountDigits(whole.substr(start));
      if (groups_[i].is_exact ? count != groups_[i].size : count > groups_[i].size) return false;
      whole = whole.substr(0, start == 0 ? 0 : start - 1);
    }
    return true;
  }

  void PrintWhole(View whole, bool fits, std::string& out) const {
    // A sign moves right, to stay beside the first digit.
    const auto add_blank = [&] { out.insert(out.find_last_not_of("+-<") + 1, 1, ' '); };
    int64_t place = std::ssize(whole) - whole_digits_;
    for (const Group& group : groups_) {
      if (&group != groups_.data()) IsDigit(out.back()) ? out.push_back(',') : add_blank();
      for (int i = 0; i < group.size; ++i, ++place) {
        if (fits && place < 0 && !group.is_exact) {
          add_blank();
        } else {
          out += !fits ? '#' : place < 0 ? '0' : whole[place];
        }
      }
    }
  }

  std::string format_;
  Sign leading_ = Sign::kNone;
  bool has_dollar_ = false;
  std::vector<Group> groups_;
  int whole_digits_ = 0;
  bool has_point_ = false;
  int scale_ = 0;
  Sign trailing_ = Sign::kNone;
};

// The format is constant.
const NumberFormat& FormatOf(Call& call) {
  return call.Remembered(call.args[1].At<Text>(0).view(),
                         [](View text) { return NumberFormat(text); });
}

ExprPtr ResolveToNumber(Binding& call) {
  call.Expect(0, TypeId::kString);
  const Value& format = call.ExpectConstant(1, TypeId::kString);
  if (format.is_null()) return NullLiteral(TypeId::kDecimal);
  return call.MakeStrict(NumberFormat(format.bytes()).type());
}

Vector ToNumber(Call& call) {
  const NumberFormat& format = FormatOf(call);
  return VisitDecimal(call.type.layout(), [&]<class Out>(Out) {
    return MapRows<View, View>(call, [&](View text, View pattern) -> std::optional<Out> {
      if (const std::optional<Int128> digits = format.Parse(text)) return static_cast<Out>(*digits);
      if (call.on_error == OnError::kNull) return std::nullopt;
      throw SqlError("INVALID_FORMAT.MISMATCH_INPUT",
                     Excerpt(text) + " does not match the number format " + Excerpt(pattern) +
                         ". Use try_to_number to get NULL.");
    });
  });
}

ExprPtr BytesToChar(Binding& call) {
  const std::string format = Lower(call.ExpectConstant(1, TypeId::kString).bytes());
  if (format == "base64" || format == "hex") return call.Resolve(format, {call.args[0]});
  if (format == "utf-8") return call.Resolve("decode", call.args);
  throw SqlError(
      "INVALID_PARAMETER_VALUE.BINARY_FORMAT",
      "to_char writes bytes as 'base64', 'hex' or 'utf-8', not " + Excerpt(format) + ".");
}

ExprPtr ResolveToChar(Binding& call) {
  const Type type = call.type(0);
  if (IsDatetime(type)) return call.Resolve("date_format", call.args);
  if (type.is(TypeId::kBinary)) return BytesToChar(call);
  const int scale = type.is(TypeId::kDouble)  ? 15
                    : type.is(TypeId::kFloat) ? 7
                    : type.is_numeric()       ? type.scale()
                                              : 18;
  call.Expect(0, Type::Decimal(Type::kMaxPrecision, scale));
  const Value& format = call.ExpectConstant(1, TypeId::kString);
  if (format.is_null()) return NullLiteral(TypeId::kString);
  [[maybe_unused]] const NumberFormat checked(format.bytes());
  return call.MakeStrict(TypeId::kString);
}

Vector ToChar(Call& call) {
  const NumberFormat& format = FormatOf(call);
  return MapRows<Int128>(call, [&, scale = call.args[0].type().scale()](Int128 digits) {
    format.Print({digits, scale}, call.scratch);
    return View(call.scratch);
  });
}

}  // namespace

void RegisterNumberFormatFunctions(FunctionRegistry& registry) {
  registry.Add("to_number", 2, 2, ResolveToNumber, ToNumber);
  registry.AddTry("try_to_number", "to_number");
  registry.Add("to_char", 2, 2, ResolveToChar, ToChar);
  registry.AddAlias("to_varchar", "to_char");
}

}  // namespace minispark::sql
